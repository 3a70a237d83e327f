#include "tests/import/support.h"

#include "sim/study/measure/csv.h"

imported_rows import(const char *arguments) {
  outcome done = tilerank("import %s", arguments);
  cr_assert_eq(done.status, 0, "%s", done.err);
  tr_csv table;
  tr_error error;
  cr_assert(
      tr_parse_csv(test_arena(), "out", done.out, (const char *[]){"op", NULL}, &table, &error),
      "%s", error.message);
  imported_rows all = {(int)table.rows.count,
                       TR_ARRAY(test_arena(), const char *, table.rows.count), done.err};
  for (int r = 0; r < all.count; r++) {
    tr_string row = {test_arena()};
    for (int c = 0; c < table.column_count; c++)
      if (*table.rows.items[r].cells[c])
        tr_concat(&row, " %s=%s", table.names[c], table.rows.items[r].cells[c]);
    tr_concat(&row, " ");
    all.rows[r] = row.bytes;
  }
  return all;
}

const char *import_row(const char *name, const char *text, const char *arguments) {
  scratch_file(name, text);
  imported_rows all = import(tr_format(test_arena(), "%s %s", name, arguments));
  cr_assert_eq(all.count, 1);
  return all.rows[0];
}

void assert_cells(const char *row, const char *cells) {
  char *rest, *copy = tr_format(test_arena(), "%s", cells);
  for (char *cell = strtok_r(copy, " ", &rest); cell; cell = strtok_r(NULL, " ", &rest)) {
    bool is_blank = cell[strlen(cell) - 1] == '=';
    bool is_there = strstr(row, tr_format(test_arena(), is_blank ? " %s" : " %s ", cell));
    cr_assert(is_there != is_blank, "not %s in:%s", cell, row);
  }
}

const tr_node *sim_row(const char *row, const tr_node *set, const char *more) {
  char *rest, *cells = tr_format(test_arena(), "%s", row);
  tr_string flags = {test_arena()};
  for (char *cell = strtok_r(cells, " ", &rest); cell; cell = strtok_r(NULL, " ", &rest)) {
    const char *name = tr_copy_text(test_arena(), cell, strcspn(cell, "="));
    if (!tr_node_get(set, name) && tr_find_name((const char *[]){"op", "time_us", NULL}, name) < 0)
      tr_concat(&flags, " --%s", cell);
  }
  for (int i = 0; set && i < set->children.count; i++)
    if (*set->children.items[i]->text)
      tr_concat(&flags, " --%s=%s", set->children.items[i]->key, set->children.items[i]->text);
  return tilerank_json("sim step %s%s", more, flags.bytes);
}

const char *argument_list(const char *settings) {
  static const char dots[] = "................................................";
  tr_string log = {test_arena()};
  tr_concat(&log, "------------------------ arguments ------------------------\n");
  char *rest, *copy = tr_format(test_arena(), "%s", settings);
  for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
    int length = (int)strcspn(name, "=");
    for (char *gap = name; (gap = strstr(gap, ",_"));)
      gap[1] = ' ';
    tr_concat(&log, "  %.*s %s %s\n", length, name, dots + (length < 48 ? length : 48),
              name + length + 1);
  }
  tr_concat(&log, "-------------------- end of arguments ---------------------\n");
  return log.bytes;
}

const char *iteration_line(int step, double time_ms, int batch) {
  return tr_format(
      test_arena(),
      " [2030-01-01 00:00:00] iteration %8d/    1000 | consumed samples: 99 | elapsed time per "
      "iteration (ms): %.1f | global batch size: %5d | number of nan iterations:   0 |\n",
      step, time_ms, batch);
}

/* Since 1970, so that a double could not hold the nanoseconds. */
static void add_event(trace *t, const char *category, const char *name, int thread, double start,
                      double duration, const char *arguments) {
  long long start_ns = 1900000000000000000 + llround(1000 * start);
  *TR_PUSH(test_arena(), &t->events) =
      tr_format(test_arena(),
                "{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": 0, \"tid\": %d, "
                "\"ts\": %lld.%03lld, "
                "\"dur\": %.3f, \"args\": {%s}}",
                category, name, thread, start_ns / 1000, start_ns % 1000, duration, arguments);
}

void add_operator(trace *t, const char *name, double start, double duration,
                  const char *arguments) {
  add_event(t, "cpu_op", name, t->thread, start, duration, arguments);
}

void add_kernel(trace *t, const char *name, double launched, double start, double duration,
                const char *arguments) {
  const char *link = tr_format(test_arena(), "\"correlation\": %d", ++t->launches);
  if (launched >= 0)
    add_event(t, "cuda_runtime", "cudaLaunchKernel", t->thread, launched, 0.1, link);
  add_event(t, "kernel", name, 7, start, duration,
            tr_format(test_arena(), "%s%s%s", link, *arguments ? ", " : "", arguments));
}

void add_call(trace *t, const char *name, const char *arguments, const char *kernel, double start,
              double duration) {
  add_operator(t, name, start, 1, arguments);
  add_kernel(t, kernel, start, start, duration, "");
}

const char *shapes(const char *dims, const char *type, const char *more) {
  tr_string text = {test_arena()};
  tr_concat(&text, "\"Input Dims\": [%s], \"Input type\": [\"%s\"", dims, type);
  for (int i = 0; i < 12; i++)
    tr_concat(&text, ", \"%s\"", type);
  tr_concat(&text, "]%s%s", *more ? ", " : "", more);
  return text.bytes;
}

const char *collective(const char *name, int in, int out, int size, const char *ranks) {
  return tr_format(
      test_arena(),
      "\"Collective name\": \"%s\", \"In msg nelems\": %d, \"Out msg nelems\": %d, \"dtype\": "
      "\"BFloat16\", \"Group size\": %d, \"Process Group Name\": \"1\", \"Process Group Ranks\": "
      "\"%s\"",
      name, in, out, size, ranks);
}

const char *trace_text(const trace *t, int rank, int world) {
  tr_string text = {test_arena()};
  tr_concat(&text, "{\"traceEvents\": [");
  for (int i = 0; i < t->events.count; i++)
    tr_concat(&text, "%s\n%s", i ? "," : "", t->events.items[i]);
  tr_concat(&text,
            "],\n\"distributedInfo\": {\"rank\": %d, \"world_size\": %d}, \"deviceProperties\": "
            "[{\"name\": \"NVIDIA H100\"}]}\n",
            rank, world);
  return text.bytes;
}
