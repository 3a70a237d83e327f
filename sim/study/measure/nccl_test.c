#include "sim/study/measure/nccl_test.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "model/machine/machine.h"
#include "sim/ops/question/field.h"
#include "sim/schedule/collective/collective.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NOTES = 50 };

const char tr_nccl_host_time[] =
    "it reports the host's time, not the collective's; run it without -C";
const char tr_nccl_failed[] = "it ends with wrong results (FAILED), and no row says which";

static void note(tr_nccl_reader *r, int line, const char *text) {
  if (r->log->notes.count < MAX_NOTES)
    *TR_PUSH(r->arena, &r->log->notes) = tr_format(r->arena, "%s:%d: %s", r->name, line, text);
  else if (r->log->notes.count == MAX_NOTES)
    *TR_PUSH(r->arena, &r->log->notes) = tr_format(r->arena, "%s: and more", r->name);
}

const char *tr_nccl_op(const char *name, tr_error *error) {
  const char *const *ops = tr_collective_names;
  static const char *const run_together[] = {[TR_ALL_REDUCE] = "allreduce",
                                             [TR_ALL_GATHER] = "allgather",
                                             [TR_REDUCE_SCATTER] = "reducescatter",
                                             [TR_ALL_TO_ALL] = "alltoall",
                                             NULL};
  _Static_assert(TR_COUNT(run_together) == 5, "these four come first, without a gap");
  char stem[101];
  const char *ending = strstr(name, "_perf");
  snprintf(stem, sizeof stem, "%.*s", ending ? (int)(ending - name) : 100, name);
  int index = tr_find_name(run_together, stem);
  return index >= 0 || tr_choose_name("collective", ops, stem, &index, error) ? ops[index] : NULL;
}

/* ---- Rows */

static const char *fault_of(int64_t bytes, tr_nccl_result result, bool cut_short) {
  double gbps = (double)bytes / result.time_us / 1e3;
  if (cut_short)
    return "row skipped: it is cut short";
  if (result.wrong)
    return "row skipped: it has wrong results";
  if (!(result.time_us > 0 && isfinite(result.time_us)))
    return "row skipped: it has no out-of-place time";
  if (bytes > TR_MAX_BYTES)
    return "row skipped: its size is too large";
  if (result.algbw_gbps >= 0.1 && fabs(log10(gbps / result.algbw_gbps)) > 1)
    return "row skipped: its size, time and bandwidth disagree";
  return NULL;
}

void tr_nccl_add_row(tr_nccl_reader *r, int line, int64_t bytes, tr_nccl_result result,
                     bool cut_short) {
  const char *fault = bytes ? fault_of(bytes, result, cut_short) : NULL;
  tr_nccl_test *t = &r->test;
  t->line = t->line ? t->line : line;
  t->width = (int)tr_max(t->width, result.cell_count);
  t->has_wrong_row = t->has_wrong_row || result.wrong;
  r->log->empty += !bytes;
  r->log->skipped += fault || !bytes;
  if (fault)
    note(r, line, fault);
  else if (bytes)
    *TR_PUSH(r->arena, &t->rows) = (tr_nccl_row){.bytes = bytes, result.time_us};
  if (!fault && result.algbw_gbps > t->fastest.algbw_gbps)
    t->fastest = result;
}

/* ---- Tests */

void tr_nccl_add_device(tr_nccl_reader *r, int64_t rank, bool in_first_group, const char *host) {
  if (!in_first_group)
    r->test.unusable = "its ranks are split into groups that ran at once, which no row describes";
  r->test.highest_rank = (int)tr_max(r->test.highest_rank, tr_min(rank, TR_MAX_RANKS - 1));
  *TR_PUSH(r->arena, &r->test.hosts) = host;
}

/* 0 if the hosts do not all have the same number. */
static int ranks_per_host(const tr_nccl_reader *r) {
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

static int prefer_flag(tr_nccl_reader *r, const char *flag, int given, int listed) {
  if (given && listed && given != listed)
    note(
        r, r->test.line,
        tr_format(r->arena, "taking %s %d, though the log's devices give %d", flag, given, listed));
  return given ? given : listed;
}

static bool find_ranks(tr_nccl_reader *r, tr_nccl_run *run, tr_error *error) {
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
static void check_bus_factor(tr_nccl_reader *r, const tr_nccl_run *run) {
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

static bool take_test(tr_nccl_reader *r, tr_error *error) {
  tr_nccl_test *t = &r->test;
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

bool tr_nccl_close_test(tr_nccl_reader *r, tr_error *error) {
  if (!r->test.line)
    return true;
  if (r->test.rows.count && !take_test(r, error))
    return tr_error_at(error, "%s:%d", r->name, r->test.line);
  r->test = (tr_nccl_test){0};
  return true;
}
