#include "sim/study/explore/problem.h"

#include "sim/study/catalog.h"

/* In a tie, the layout listed first wins: it asks for the least of the framework. */
int tr_compare_rated_layouts(const void *left, const void *right) {
  const tr_rated_layout *a = left, *b = right;
  if (a->fits != b->fits)
    return b->fits - a->fits;
  if (!a->fits && a->peak_bytes != b->peak_bytes)
    return a->peak_bytes < b->peak_bytes ? -1 : 1;
  if (a->time_us != b->time_us)
    return a->time_us < b->time_us ? -1 : 1;
  return tr_compare_layouts(&a->layout, &b->layout);
}

bool tr_find_runners(tr_arena *arena, tr_layout_problem *problem, tr_error *error) {
  const tr_framework *own = problem->question.framework;
  const char *const *name = tr_suggested_frameworks(own);
  tr_catalog *catalog = tr_catalog_new(arena);
  problem->framework = tr_has_limits(own) ? own : NULL;
  problem->runners.count = problem->runners.capacity = 0;
  if (problem->framework || tr_has_command(own) || !*name)
    *TR_PUSH(arena, &problem->runners) = own;
  else
    for (; *name; name++)
      if (!(*TR_PUSH(arena, &problem->runners) = tr_catalog_framework(catalog, *name, error)))
        return false;
  return true;
}

bool tr_is_runnable(const tr_layout_problem *problem, const tr_row *row) {
  for (int64_t i = 0; i < problem->runners.count; i++)
    if (!tr_objection(problem->runners.items[i], problem->question.machine, row))
      return true;
  return false;
}

const tr_framework *tr_first_runner(const tr_layout_problem *problem, const tr_row *answer) {
  for (int64_t i = 0; i < problem->runners.count; i++) {
    const tr_framework *runner = problem->runners.items[i];
    if (tr_has_command(runner) && !tr_objection(runner, problem->question.machine, answer))
      return runner;
  }
  return NULL;
}

tr_question tr_layout_question(const tr_layout_problem *problem, const tr_layout *layout) {
  tr_question question = problem->question;
  tr_apply_layout(layout, &problem->question.row, &question.row);
  tr_set_text(&question.row, TR_FIDELITY, "estimate");
  return question;
}

void tr_rate_by_answer(const tr_row *answer, tr_rated_layout *candidate) {
  candidate->time_us = tr_real(answer, TR_TIME_US);
  candidate->peak_bytes = tr_integer(answer, TR_PEAK_MEMORY_BYTES);
  candidate->fits = tr_flag(answer, TR_FITS);
  candidate->tight = tr_flag(answer, TR_TIGHT);
}

/* The engine follows one rank of each stage, or a node if the tensor group leaves it. A slice of a
 * torus may not fold at all. */
static int count_followed_ranks(int node, const tr_row *answer) {
  if (tr_has(answer, TR_CHOSEN_MAPPING))
    return tr_int(answer, TR_RANKS) / tr_int(answer, TR_PP);
  return tr_int(answer, TR_TP) > node && node > 0 ? node : 1;
}

/* The messages of a dispatch share their links with many others, which makes each of them dearer.
 */
double tr_count_events(const tr_machine *machine, const tr_row *answer) {
  enum { KERNELS_A_LAYER = 30, DISPATCH_WEIGHT = 16 };
  int node = machine->levels[0].size;
  double kernels = KERNELS_A_LAYER * (double)(tr_microbatches(answer) * tr_int(answer, TR_LAYERS));
  double messages = (double)tr_integer(answer, TR_MESSAGES) / tr_int(answer, TR_RANKS) *
                    tr_int(answer, TR_PP) * (tr_int(answer, TR_EP) > node ? DISPATCH_WEIGHT : 1);
  return (kernels + messages) * count_followed_ranks(node, answer);
}

bool tr_store_answer(const tr_layout_problem *problem, const tr_question *question,
                     const tr_row *answer, tr_error *error) {
  tr_record record = {question, problem->settings, problem->setting_count, answer};
  return tr_store_add(problem->store, &record, error);
}
