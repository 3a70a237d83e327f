/* tilerank sim: asks one question. */
#include "sim/cli/sim.h"

#include "sim/cli/print.h"
#include "sim/cli/watched_ask.h"
#include "sim/study/catalog.h"
#include "sim/study/input/sparse_options.h"
#include "sim/study/plot/figure.h"
#include "sim/study/store/store.h"
#include "sim/study/trace/trace_file.h"

#include <stddef.h>

/* Flags and --option may not repeat each other, but both override the file of --options. */
static bool read_sparse_options(tr_arena *arena, const tr_arguments *arguments, tr_row *row,
                                tr_error *error) {
  tr_settings options = {0};
  if (!tr_pair_options(arena, arguments, "option", &options, error))
    return false;
  for (int64_t i = 0; i < options.count; i++)
    if (!tr_set_sparse_option(arena, options.items[i].path, options.items[i].value, row, error))
      return false;
  const char *file = tr_option_value(arguments, "options");
  tr_row from_file = {0};
  if (file && !tr_read_sparse_options(arena, file, &from_file, error))
    return false;
  for (int id = 0; id < TR_FIELD_COUNT; id++)
    if (!row->values[id].given)
      row->values[id] = from_file.values[id];
  return true;
}

static bool read_question(tr_arena *arena, const tr_arguments *arguments, tr_question *question,
                          tr_settings *settings, tr_error *error) {
  if (!arguments->operands.count)
    return tr_refuse(error, "sim needs an op, such as gemm; `tilerank sim --help` lists them");
  const tr_op *op = tr_find_op(arguments->operands.items[0], error);
  if (!op)
    return false;
  *question = (tr_question){arguments->fields};
  tr_set_text(&question->row, TR_OP, op->name);
  return read_sparse_options(arena, arguments, &question->row, error) &&
         tr_pair_options(arena, arguments, "set", settings, error) &&
         tr_catalog_attach(tr_catalog_new(arena), question, settings->items, (int)settings->count,
                           error);
}

static bool store_answer(tr_arena *arena, const char *path, const tr_record *record,
                         tr_error *error) {
  tr_store *store = tr_store_open(arena, path, error);
  bool stored = store && tr_store_add(store, record, error) && tr_store_commit(store, error);
  tr_store_close(store);
  if (stored)
    tr_print_notices(tr_store_notes(store).items, tr_store_notes(store).count);
  return stored;
}

static bool write_files(tr_arena *arena, const tr_arguments *arguments, const tr_question *question,
                        const tr_settings *settings, const tr_answer *answer, tr_error *error) {
  const char *trace = tr_option_value(arguments, "trace");
  const char *timeline = tr_option_value(arguments, "timeline");
  const char *db = tr_option_value(arguments, "db");
  tr_record record = {question, settings->items, (int)settings->count, &answer->row};
  return (!trace || tr_write_chrome_trace(arena, answer->trace, trace, error)) &&
         (!timeline || tr_draw_gantt_chart(arena, &question->row, answer, timeline, error)) &&
         (!db || store_answer(arena, db, &record, error));
}

static bool run_sim(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_question question;
  tr_settings settings = {0};
  const char *timeline = tr_option_value(arguments, "timeline");
  if (!read_question(arena, arguments, &question, &settings, error) ||
      !tr_spares_inputs(arguments, "trace", error) ||
      !tr_spares_inputs(arguments, "timeline", error) ||
      (timeline && !tr_check_picture_path(timeline, error)))
    return false;
  tr_ask_options options = {
      .verify = tr_option_value(arguments, "verify"),
      .trace = tr_option_value(arguments, "trace") || timeline,
      .explain = true,
  };
  tr_workspace *workspace = tr_workspace_new();
  if (!workspace)
    return tr_fail(error, "out of memory");
  tr_answer answer;
  bool answered = tr_ask_with_progress(workspace, &question, options, &answer, error);
  answered = answered && write_files(arena, arguments, &question, &settings, &answer, error);
  if (answered && tr_option_value(arguments, "json"))
    tr_print_json(arena, tr_answer_tree(arena, &answer, settings.items, (int)settings.count));
  else if (answered)
    tr_print_answer(arena, &question.row, &settings, &answer);
  tr_workspace_free(workspace);
  return answered;
}

const tr_command tr_sim_command = {
    .name = "sim",
    .usage = "OP --machine NAME|FILE [--FIELD VALUE]...",
    .summary = "predict the time of one operation, and say where it goes",
    .options =
        (const tr_option[]){
            {"set", "PATH=VALUE", "change a machine parameter, as in 'fabric.0.latency=2 us'",
             true},
            {"json", NULL, "print the answer as JSON"},
            {"verify", NULL, "also run the schedule on real numbers, and look for races"},
            {"trace", "FILE", "write a Chrome trace, which Perfetto opens"},
            {"timeline", "FILE", "draw a Gantt chart as .png, .svg or .pdf"},
            {"db", "FILE", "add the answer to a results database"},
            {"option", "KEY=VALUE", "for sparse: one of PopSparse's options", true},
            {"options", "FILE.json", "for sparse: a file of them"},
            {0},
        },
    .takes_fields = true,
    .most_operands = 1,
    .run = run_sim,
    .more_help = tr_print_sim_help,
};
