#include "sim/ops/answer/slices.h"

#include "model/machine/mapping.h"
#include "sim/ops/answer/search.h"

/* Where a search within the op may end differently on each, a few slow slices are simulated. */
enum { SLOW_SLICES_OF_A_SEARCH = 4 };

typedef struct {
  tr_search search;
  const tr_op *op;
  const tr_job *asked;
  tr_job **answered; /* by candidate: its latest run */
} slice_search;

static tr_job *job_on(const tr_job *asked, const char *mapping, bool estimate) {
  tr_job *job = TR_NEW(asked->arena, tr_job);
  *job = *asked;
  job->answer = TR_NEW(job->arena, tr_answer);
  *job->answer = (tr_answer){job->question->row, tr_node_new(job->arena, TR_NODE_MAP), .level = -1};
  job->row = &job->answer->row;
  job->options = estimate ? (tr_ask_options){0} : asked->options;
  job->options.verify = job->options.trace = false;
  job->mapping = mapping;
  if (estimate)
    tr_set_text(job->row, TR_FIDELITY, "estimate");
  return job;
}

static bool run_slice(slice_search *s, tr_candidate *slice, bool estimate, tr_error *error) {
  tr_job *job = job_on(s->asked, slice->name, estimate);
  s->answered[slice - s->search.candidates.items] = job;
  if (!s->op->answer(job, error))
    return false;
  slice->timing = (tr_timing){.summary = {tr_real(job->row, TR_TIME_US) / 1e6},
                              .peak_bytes = tr_integer(job->row, TR_PEAK_MEMORY_BYTES)};
  return true;
}

static bool simulate_slice(tr_search *search, tr_candidate *slice, tr_error *error) {
  return run_slice((slice_search *)search, slice, false, error);
}

static bool asks_for_best(const tr_row *row) {
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_fields[field].choices && tr_is(row, field, "best"))
      return true;
  return false;
}

/* NULL if the op runs on none. A slice counts as quick only if all of them together would be. */
static const tr_job *search_slices(const tr_op *op, tr_job *job, tr_mappings mappings) {
  tr_error ignored;    /* the question itself is asked next, and gives the reason */
  tr_job quiet = *job; /* the slices that lose are no part of the answer */
  quiet.options.explain = false;
  slice_search s = {{&quiet, "mapping",
                     .most_slow = asks_for_best(job->row) ? SLOW_SLICES_OF_A_SEARCH : 1,
                     .simulate = simulate_slice},
                    op,
                    job,
                    TR_ARRAY(job->arena, tr_job *, mappings.count)};
  for (int64_t i = 0; i < mappings.count; i++) {
    tr_candidate *slice = TR_PUSH(job->arena, &s.search.candidates);
    slice->name = mappings.items[i];
    slice->reason = run_slice(&s, slice, true, &ignored) ? NULL : "it cannot run there";
    slice->messages =
        (double)mappings.count * (1 + (double)tr_integer(s.answered[i]->row, TR_MESSAGES));
  }
  const tr_candidate *best = tr_search_finish(&s.search, 0, &ignored);
  return best ? s.answered[best - s.search.candidates.items] : NULL;
}

bool tr_answer_on_best_slice(const tr_op *op, tr_job *job, tr_error *error) {
  tr_job *compact = job_on(job, NULL, true);
  op->answer(compact, error); /* only to learn how the ranks are placed */
  tr_mappings mappings = tr_list_mappings(job->arena, &compact->cluster);
  const tr_job *best = mappings.count > 1 ? search_slices(op, job, mappings) : NULL;
  job->mapping = best ? best->mapping : mappings.count ? mappings.items[0] : NULL;
  if (!best || best->options.explain != job->options.explain || job->options.verify ||
      job->options.trace)
    return op->answer(job, error);
  *job->answer = *best->answer;
  return true;
}
