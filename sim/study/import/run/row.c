/* A run as a row: its framework's reading of the settings, then what was measured. */
#include "model/base/concat.h"
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/study/import/run/translation.h"

#include <assert.h>
#include <gsl/gsl_statistics_double.h>
#include <inttypes.h>

/* Where the batch ramps up, only the steps of the latest one count. */
static int64_t latest_batch(const tr_run *run) {
  assert(run->reports.count);
  const tr_step_report *latest = run->reports.items;
  for (int64_t i = 1; i < run->reports.count; i++)
    latest = run->reports.items[i].step >= latest->step ? &run->reports.items[i] : latest;
  return latest->batch;
}

static void state_time(tr_translation *t) {
  const tr_run *run = t->run;
  int64_t batch = latest_batch(run), first_step = INT64_MAX;
  if (batch && batch != tr_stated(t, "global_batch"))
    tr_notice(t->arena, "%s: its latest steps have a batch of %" PRId64 ", and the row is of those",
              run->path, batch);
  tr_state_size(t, "global_batch", batch);
  for (int64_t i = 0; i < run->reports.count; i++)
    first_step = tr_min(first_step, run->reports.items[i].step);
  double rank_tokens = (double)tr_stated(t, "global_batch") * (double)tr_stated(t, "seq") /
                       tr_cell_number(t->row, "ranks");
  double *times_us = TR_ARRAY(t->arena, double, run->reports.count);
  size_t count = 0;
  for (const tr_step_report *r = run->reports.items; r < run->reports.items + run->reports.count;
       r++)
    if (!r->is_first && r->step != first_step && (!r->batch || r->batch == batch))
      times_us[count++] = r->time_us > 0 ? r->time_us : 1e6 * rank_tokens / r->tokens_per_s;
  if (count)
    tr_put_real(t->arena, t->row, "time_us", gsl_stats_median(times_us, 1, count));
  else
    tr_notice(t->arena, "%s: no time, as its only report includes the start of the job", run->path);
}

static void state_measured(tr_translation *t) {
  const tr_run *run = t->run;
  if (run->reports.count)
    state_time(t);
  if (run->ran_out_of_memory && !tr_cell_text(t->row, "time_us"))
    tr_state(t, "outcome", "oom");
  else if (run->sources & TR_FROM_LOG && !run->reports.count)
    tr_notice(t->arena, "%s: no step is reported; the last rank does that, so add its node's log",
              run->path);
  tr_state_size(t, "peak_memory_bytes", run->allocated_bytes);
  tr_state_size(t, "reserved_bytes", run->reserved_bytes);
  if (run->early_bytes && !run->allocated_bytes)
    tr_notice(t->arena,
              "%s: no memory, as its %s was read after one step, before the optimiser's state and "
              "the activations had been held together",
              run->path, tr_format_rounded(t->arena, (double)run->early_bytes, TR_IN_BYTES));
}

static void note_unmodelled(const tr_translation *t) {
  tr_string list = {t->arena};
  for (int64_t i = 0; i < t->unmodelled.count; i++)
    tr_concat_item(&list, t->unmodelled.items[i]);
  if (list.length)
    tr_notice(t->arena, "%s: these bear on time or memory, and are not modelled: %s", t->run->path,
              tr_string_text(&list));
}

tr_node *tr_run_cells(const tr_run *run, const tr_node *given, tr_error *error) {
  tr_translation t = {run->arena, run, given, tr_node_new(run->arena, TR_NODE_MAP), .error = error};
  tr_state(&t, "op", "step");
  run->trainer->translate(&t);
  if (t.failed)
    return NULL;
  state_measured(&t);
  for (int64_t i = 0; i < given->children.count; i++)
    if (!tr_same_name(given->children.items[i]->key, "ranks"))
      tr_state(&t, given->children.items[i]->key, given->children.items[i]->text);
  if (!tr_asked_cells(t.arena, t.row, &(tr_row){0}, error)) {
    tr_error_at(error, "%s", run->path);
    return NULL;
  }
  note_unmodelled(&t);
  return t.row;
}
