#include "sim/study/explore/expand.h"

typedef struct {
  const tr_search_state *state;
  tr_arena *arena;
  const tr_layout_problem *problem;
  const tr_row *pinned;
  bool finds_all;
  tr_bounder bounder;
  tr_expansion *made;
} expander;

static bool goes_on(bool succeeded, const tr_error *error) {
  return succeeded || error->status == TR_IMPOSSIBLE;
}

/* Sets `runnable`, and leaves the layout in the bounder's question. */
static bool is_allowed(expander *e, tr_rated_layout *rated) {
  rated->runnable = tr_is_runnable(e->problem, tr_bounder_row(&e->bounder, &rated->layout));
  return rated->runnable || !e->problem->framework;
}

/* ---- Whole layouts */

static bool estimate(expander *e, tr_rated_layout *candidate, tr_error *error) {
  const tr_layout_problem *problem = e->problem;
  tr_question question = e->state->asked;
  tr_ask_options options = {.only_ranks = !problem->store,
                            .has_even_split = !tr_has(e->pinned, TR_LAYER_SPLIT)};
  tr_answer answer;
  tr_apply_layout(&candidate->layout, e->pinned, &question.row);
  if (!tr_ask(problem->workspace, &question, options, &answer, error))
    return false;
  /* Some limits show only in an answer, which has the defaults and the layers of each chunk. */
  candidate->runnable = candidate->runnable && tr_is_runnable(problem, &answer.row);
  if (problem->framework && !candidate->runnable) {
    e->made->objection = tr_objection(problem->framework, question.machine, &answer.row);
    return tr_impossible(error, "%s", e->made->objection);
  }
  tr_rate_by_answer(&answer.row, candidate);
  candidate->events = tr_count_events(question.machine, &answer.row);
  *TR_PUSH(e->arena, &e->made->estimated) =
      (tr_estimated_layout){*candidate, problem->store ? tr_keep_row(e->arena, &answer.row) : NULL};
  return true;
}

/* Rates it in any case, by its bounds or by its estimate. */
static bool consider(expander *e, tr_rated_layout *candidate, bool is_bounded, tr_error *error) {
  e->made->layouts++;
  if (!is_bounded && !e->finds_all && !tr_bound_branch(&e->bounder, candidate, error))
    return false;
  return !tr_is_worth_a_look(&e->state->leaders, candidate) || estimate(e, candidate, error);
}

static bool consider_fewest(expander *e, tr_rated_layout *layout, bool safely, tr_error *error) {
  if (!tr_recompute_fewest(&e->bounder, layout, safely, error))
    return false;
  is_allowed(e, layout);
  return consider(e, layout, true, error);
}

/* The fewest layers that fit, and if that is tight, the fewest that are safe. */
static bool try_fewer_layers(expander *e, const tr_rated_layout *full, tr_error *error) {
  tr_rated_layout fewest = *full, safe = *full;
  return consider_fewest(e, &fewest, false, error) &&
         (!fewest.tight || consider_fewest(e, &safe, true, error));
}

/* A layout that is safe as it is gains nothing by recomputing. */
static bool try_recomputations(expander *e, const tr_rated_layout *branch, tr_error *error) {
  bool first_is_safe = false;
  for (int64_t i = 0; i < e->bounder.recomputations.count && (!first_is_safe || e->finds_all);
       i++) {
    tr_rated_layout whole = *branch;
    whole.level = TR_LAYOUT_LEVELS;
    whole.layout = tr_with_recomputation(&e->bounder, branch->layout, i);
    if (!is_allowed(e, &whole) && i)
      continue;
    if (!consider(e, &whole, false, error)) {
      if (!i || !goes_on(false, error))
        return false;
      continue;
    }
    first_is_safe |= !i && tr_is_safe(&whole);
    if (!first_is_safe && !goes_on(try_fewer_layers(e, &whole, error), error))
      return false;
  }
  return true;
}

/* ---- Branches */

/* A first bound also finds out if the op refuses the branch. */
static bool add_branch(expander *e, tr_rated_layout *branch, tr_error *error) {
  if (tr_shards_needlessly(&e->bounder))
    return tr_impossible(error, "ZeRO 1 would do");
  if ((!e->finds_all || branch->level <= TR_PIPELINE_LEVEL) &&
      !tr_bound_first(&e->bounder, branch, error))
    return false;
  *TR_PUSH(e->arena, &e->made->branches) = *branch;
  return true;
}

/* ZeRO 2 and 3 only add traffic to ZeRO 1, so they are of no use where that is safe. */
static bool branch_out(expander *e, const tr_rated_layout *parent, tr_error *error) {
  bool needs_no_more_sharding = false;
  tr_layouts listed = {0};
  if (!tr_list_layouts(e->arena, e->bounder.open, &parent->layout, parent->level, &listed, error))
    return false;
  for (int64_t i = 0; i < listed.count; i++) {
    tr_rated_layout child = *parent;
    child.layout = listed.items[i];
    child.level = tr_next_level(e->pinned, parent->level);
    if (!is_allowed(e, &child))
      continue;
    int zero = tr_int(&e->bounder.question.row, TR_ZERO);
    if (zero > 1 && needs_no_more_sharding)
      continue;
    if (add_branch(e, &child, error))
      needs_no_more_sharding |=
          parent->level == TR_SHARDING_LEVEL && zero == 1 && !child.is_rough && !e->finds_all;
    else if (!goes_on(false, error))
      return false;
  }
  return true;
}

static bool expand(expander *e, tr_rated_layout branch, tr_error *error) {
  if (branch.is_unrated) {
    branch.is_unrated = false;
    return !is_allowed(e, &branch) || add_branch(e, &branch, error);
  }
  if (branch.is_rough && !e->finds_all) {
    if (!tr_bound_branch(&e->bounder, &branch, error))
      return false;
    *TR_PUSH(e->arena, &e->made->branches) = branch;
    return true;
  }
  return branch.level == TR_RECOMPUTE_LEVEL ? try_recomputations(e, &branch, error)
                                            : branch_out(e, &branch, error);
}

bool tr_expand(const tr_search_state *state, tr_worker *worker, const tr_rated_layout *branch,
               tr_expansion *made, tr_error *error) {
  expander e = {state,
                worker->arena,
                &worker->problem,
                &state->bounder.open->row,
                state->leaders.reach == TR_FIND_ALL,
                state->bounder,
                made};
  e.bounder.problem = &worker->problem;
  *made = (tr_expansion){0};
  return goes_on(expand(&e, *branch, error), error);
}
