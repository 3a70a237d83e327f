#include "sim/study/measure/nccl_log.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "model/machine/machine.h"
#include "sim/ops/question/field.h"
#include "sim/schedule/collective/collective.h"
#include "sim/study/measure/nccl_line.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NOTES = 50, MAX_LINE = 4096 };

typedef struct {
  int line;                  /* of its first row; 0 while it has none */
  const char *program;       /* such as "all_reduce_perf", if the log names it */
  const char *unusable;      /* why none of its rows can be taken, or NULL */
  tr_words hosts;            /* of the devices listed */
  int highest_rank;          /* among those */
  TR_LIST(tr_nccl_row) rows; /* the usable ones */
  int width;                 /* cells in the row before */
  bool has_wrong_row;
  tr_nccl_result fastest; /* the row whose bandwidths have most digits */
} test;

typedef struct {
  tr_arena *arena;
  const char *name;
  const tr_nccl_run *hints;
  tr_nccl_log *log;
  test test;
  tr_nccl_cells row; /* the one still open */
} reader;

static void note(reader *r, int line, const char *text) {
  if (r->log->notes.count < MAX_NOTES)
    *TR_PUSH(r->arena, &r->log->notes) = tr_format(r->arena, "%s:%d: %s", r->name, line, text);
  else if (r->log->notes.count == MAX_NOTES)
    *TR_PUSH(r->arena, &r->log->notes) = tr_format(r->arena, "%s: and more", r->name);
}

const char *tr_nccl_op(const char *name, tr_error *error) {
  const char *const *ops = tr_collective_names; /* the first four are also run together */
  static const char *const run_together[] = {"allreduce", "allgather", "reducescatter", "alltoall",
                                             NULL};
  char stem[101];
  const char *ending = strstr(name, "_perf");
  snprintf(stem, sizeof stem, "%.*s", ending ? (int)(ending - name) : 100, name);
  int index = tr_find_name(run_together, stem);
  return index >= 0 || tr_choose_name("collective", ops, stem, &index, error) ? ops[index] : NULL;
}

/* ---- Rows */

static const char *fault_of(const reader *r, tr_nccl_result result, bool ends_mid_line) {
  double gbps = (double)r->row.bytes / result.time_us / 1e3;
  if (result.cell_count < 8 &&
      (ends_mid_line ? result.cell_count != r->test.width
                     : result.cell_count < tr_max(3, tr_min(8, r->test.width))))
    return "row skipped: it is cut short";
  if (result.wrong)
    return "row skipped: it has wrong results";
  if (!(result.time_us > 0 && isfinite(result.time_us)))
    return "row skipped: it has no out-of-place time";
  if (r->row.bytes > TR_MAX_BYTES)
    return "row skipped: its size is too large";
  if (result.algbw_gbps >= 0.1 && fabs(log10(gbps / result.algbw_gbps)) > 1)
    return "row skipped: its size, time and bandwidth disagree";
  return NULL;
}

static void close_row(reader *r, bool ends_mid_line) {
  if (!r->row.line)
    return;
  tr_nccl_result result = tr_nccl_read_row(&r->row);
  const char *fault = r->row.bytes ? fault_of(r, result, ends_mid_line) : NULL;
  test *t = &r->test;
  t->line = t->line ? t->line : r->row.line;
  t->width = (int)tr_max(t->width, result.cell_count);
  t->has_wrong_row = t->has_wrong_row || result.wrong;
  r->log->empty += !r->row.bytes;
  r->log->skipped += fault || !r->row.bytes;
  if (fault)
    note(r, r->row.line, fault);
  else if (r->row.bytes)
    *TR_PUSH(r->arena, &t->rows) = (tr_nccl_row){.bytes = r->row.bytes, result.time_us};
  if (!fault && result.algbw_gbps > t->fastest.algbw_gbps)
    t->fastest = result;
  r->row.line = 0;
}

/* ---- Tests */

/* 0 if the hosts do not all have the same number. */
static int ranks_per_host(const reader *r) {
  tr_map counts = {r->arena};
  int most = 0;
  for (int64_t i = 0; i < r->test.hosts.count; i++) {
    const char *host = r->test.hosts.items[i];
    void **count = tr_map_at(&counts, host, strlen(host));
    *count = *count ? *count : TR_NEW(r->arena, int);
    most = (int)tr_max(most, ++*(int *)*count);
  }
  return most * counts.count == r->test.hosts.count ? most : 0;
}

static int prefer_flag(reader *r, const char *flag, int given, int listed) {
  if (given && listed && given != listed)
    note(
        r, r->test.line,
        tr_format(r->arena, "taking %s %d, though the log's devices give %d", flag, given, listed));
  return given ? given : listed;
}

static bool find_ranks(reader *r, tr_nccl_run *run, tr_error *error) {
  int listed = (int)r->test.hosts.count;
  bool whole_list = listed == r->test.highest_rank + 1;
  run->ranks = prefer_flag(r, "--ranks", r->hints->ranks, whole_list ? listed : 0);
  if (!run->ranks)
    return tr_refuse(error,
                     "the log does not list the test's devices%s; give --ranks N and "
                     "--ranks-per-node N",
                     listed ? " once each" : "");
  bool placed = whole_list && listed == run->ranks;
  run->ranks_per_node =
      prefer_flag(r, "--ranks-per-node", r->hints->ranks_per_node, placed ? ranks_per_host(r) : 0);
  if (!run->ranks_per_node && placed)
    return tr_refuse(error, "the nodes have different numbers of ranks; give --ranks-per-node N to "
                            "take them as even");
  if (!run->ranks_per_node)
    note(r, r->test.line, "taking the nodes as full; if they were not, give --ranks-per-node");
  return run->ranks_per_node <= run->ranks ||
         tr_refuse(error, "--ranks-per-node %d is more than the %d ranks", run->ranks_per_node,
                   run->ranks);
}

/* busbw / algbw follows from the op and the ranks, so it catches a wrong flag. */
static void check_bus_factor(reader *r, const tr_nccl_run *run) {
  double factor =
      tr_bus_factor((tr_collective_kind)tr_find_name(tr_collective_names, run->op), run->ranks);
  tr_nccl_result row = r->test.fastest;
  if (fabs(row.busbw_gbps - factor * row.algbw_gbps) > 0.02 + 0.002 * row.algbw_gbps)
    note(r, r->test.line,
         tr_format(r->arena,
                   "check the op and the ranks: busbw / algbw is %.3f here, but %.3f for %s on %d "
                   "ranks",
                   row.busbw_gbps / row.algbw_gbps, factor, run->op, run->ranks));
}

static bool take_test(reader *r, tr_error *error) {
  test *t = &r->test;
  tr_nccl_run run = {t->program ? tr_nccl_op(t->program, error) : r->hints->op};
  if (t->program && !run.op)
    t->unusable = tr_format(r->arena, "%.100s is not an op that tilerank models", t->program);
  if (t->unusable) {
    note(r, t->line, tr_format(r->arena, "test skipped: %s", t->unusable));
    r->log->skipped += (int)t->rows.count;
    return true;
  }
  if (!run.op)
    return tr_refuse(error,
                     "the log does not say which collective this is; give --op, such as "
                     "--op all_reduce%s",
                     t->hosts.count || r->hints->ranks ? "" : ", and --ranks N");
  if (r->hints->op && r->hints->op != run.op)
    note(r, t->line, tr_format(r->arena, "taking the log's %s, not --op %s", run.op, r->hints->op));
  if (!find_ranks(r, &run, error))
    return false;
  check_bus_factor(r, &run);
  for (int64_t i = 0; i < t->rows.count; i++) {
    t->rows.items[i].run = run;
    *TR_PUSH(r->arena, &r->log->rows) = t->rows.items[i];
  }
  return true;
}

/* Does nothing until the test has a row, so every line of a preamble may call it. */
static bool close_test(reader *r, tr_error *error) {
  close_row(r, false);
  if (!r->test.line)
    return true;
  if (r->test.rows.count && !take_test(r, error))
    return tr_error_at(error, "%s:%d", r->name, r->test.line);
  r->test = (test){0};
  return true;
}

/* ---- Lines */

static const char *word_after(const tr_words *words, const char *word) {
  for (int64_t i = 0; i + 1 < words->count; i++)
    if (tr_same_name(words->items[i], word))
      return words->items[i + 1];
  return NULL;
}

/* The one program, such as all_reduce_perf, that a banner or an echoed command names; or NULL. */
static const char *program_in(const tr_words *words) {
  const char *program = NULL;
  for (int64_t i = 0; i < words->count; i++) {
    const char *slash = strrchr(words->items[i], '/'), *word = slash ? slash + 1 : words->items[i];
    const char *ending = strstr(word, "_perf");
    if (!ending || (ending[5] && strcmp(ending, "_perf_mpi") != 0))
      continue;
    if (program)
      return NULL;
    program = word;
  }
  return program;
}

/* "Rank 3 [Group 0] Pid 77 on HOST device 3" */
static void read_device(reader *r, const tr_words *words) {
  const char *group = word_after(words, "Group");
  long rank = strtol(word_after(words, "Rank"), NULL, 10);
  if (group && strcmp(group, "0") != 0)
    r->test.unusable = "its ranks are split into groups that ran at once, which no row describes";
  r->test.highest_rank = (int)tr_max(r->test.highest_rank, tr_min(rank, TR_MAX_RANKS - 1));
  *TR_PUSH(r->arena, &r->test.hosts) = word_after(words, "on");
}

static bool read_preamble(reader *r, const tr_words *words, tr_error *error) {
  const char *program = program_in(words);
  bool is_device = word_after(words, "Rank") && word_after(words, "Pid") && word_after(words, "on");
  bool is_banner = word_after(words, "nThread"), is_header = word_after(words, "algbw");
  if (!program && !is_device && !is_banner && !is_header)
    return true;
  if (!close_test(r, error))
    return false;
  if (program || is_banner) /* forgets a run that died before its first row */
    r->test = (test){.program = program ? program : r->test.program};
  if (is_device)
    read_device(r, words);
  if (is_header && word_after(words, "cputime"))
    r->test.unusable = "it reports the host's time, not the collective's; run it without -C";
  if (is_header && word_after(words, "res"))
    r->test.unusable = "its table is in milliseconds, from before 2019; run a newer nccl-tests";
  return true;
}

static bool read_line(reader *r, char *text, int line, tr_error *error) {
  bool concludes = strstr(text, "test concluded");
  bool failed = strstr(text, "Out of bounds values") && strstr(text, "FAILED");
  tr_words words = tr_nccl_words(r->arena, text, &r->test.hosts);
  tr_nccl_cells row;
  if (tr_nccl_begin_row(r->arena, &words, line, &row)) {
    close_row(r, false);
    r->row = row;
  } else if (failed) {
    close_row(r, false);
    if (!r->test.has_wrong_row)
      r->test.unusable = "it ends with wrong results (FAILED), and no row says which";
  } else if (concludes) {
    bool closed = close_test(r, error);
    r->test = (test){0};
    return closed;
  } else if (!tr_nccl_continue_row(r->arena, &words, &r->row)) {
    return read_preamble(r, &words, error);
  }
  return true;
}

bool tr_parse_nccl_log(tr_arena *arena, const char *name, const char *text,
                       const tr_nccl_run *hints, tr_nccl_log *log, tr_error *error) {
  reader r = {arena, name, hints, log};
  *log = (tr_nccl_log){0};
  for (int line = 1; *text; line++, text = tr_next_line(text)) {
    size_t length = strcspn(text, "\r\n");
    char *copy = tr_copy_text(arena, text, length < MAX_LINE ? length : MAX_LINE);
    if (!read_line(&r, copy, line, error))
      return false;
    if (!text[length] && r.row.line == line)
      close_row(&r, true);
  }
  if (!close_test(&r, error))
    return false;
  if (log->rows.count)
    return true;
  return log->skipped
             ? tr_refuse(error, "%s: no usable rows: all %d were skipped", name, log->skipped)
             : tr_refuse(error,
                         "%s: no rows of an nccl-tests table (size, count, type, time, "
                         "algbw, busbw)",
                         name);
}
