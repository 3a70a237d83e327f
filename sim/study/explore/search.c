#include "sim/study/explore/search.h"

#include "sim/study/explore/bounds.h"
#include "sim/study/explore/preparation.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_A_COMMIT = 1024, FEW_LAYOUTS = 10000 };

/* The best few so far, in order. The last is what a newcomer must beat. */
typedef struct {
  tr_rated_layout *places;
  int count;
} leaders;

typedef struct {
  tr_arena *arena;
  tr_arena *scratch;
  const tr_layout_problem *problem;
  tr_reach reach;
  tr_question open;     /* the problem's, with the model's sizes */
  tr_question question; /* the problem's own, with the layout in hand */
  tr_bounder bounder;
  tr_rated_layouts waiting;     /* branches, as a heap */
  tr_rated_layouts split_bests; /* by split */
  leaders layouts, splits;
  tr_rated_layout merit_bests[TR_MERITS]; /* by the merit that they have at least */
  const char *objection;                  /* the framework's latest to an answer, or NULL */
  tr_estimates *found;
} search;

/* ---- The leaders */

static const tr_rated_layout hopeless = {.time_us = INFINITY, .peak_bytes = INT64_MAX, .split = -1};

static bool beats(const tr_rated_layout *a, const tr_rated_layout *b) {
  return tr_compare_rated_layouts(a, b) < 0;
}

static leaders new_leaders(tr_arena *arena, int count) {
  leaders none = {TR_ARRAY(arena, tr_rated_layout, count), count};
  for (int i = 0; i < count; i++)
    none.places[i] = hopeless;
  return none;
}

static bool reaches(const tr_rated_layout *candidate, leaders among) {
  return beats(candidate, &among.places[among.count - 1]);
}

/* It pushes out the last, or with `by_split`, the one of its own split. */
static void step_up(leaders among, tr_rated_layout candidate, bool by_split) {
  if (!reaches(&candidate, among))
    return;
  int place = 0;
  while (place < among.count - 1 && !(by_split && among.places[place].split == candidate.split))
    place++;
  for (; place && beats(&candidate, &among.places[place - 1]); place--)
    among.places[place] = among.places[place - 1];
  among.places[place] = candidate;
}

static bool leads_in(const search *s, const tr_rated_layout *hope, unsigned merit) {
  return tr_has_merit(hope, merit) && beats(hope, &s->merit_bests[merit]);
}

static bool leads_in_a_merit(const search *s, const tr_rated_layout *hope) {
  for (unsigned merit = 1; merit < TR_MERITS; merit++)
    if (leads_in(s, hope, merit))
      return true;
  return false;
}

static bool is_worth_a_look(const search *s, const tr_rated_layout *hope) {
  if (s->reach == TR_FIND_ANY)
    return !s->found->ranked.count;
  if (s->reach == TR_FIND_A_FIT)
    return hope->fits && !s->layouts.places[0].fits;
  return s->reach == TR_FIND_ALL || reaches(hope, s->layouts) || leads_in_a_merit(s, hope) ||
         (beats(hope, &s->split_bests.items[hope->split]) &&
          (s->reach == TR_FIND_EACH_SPLIT || reaches(hope, s->splits)));
}

static void record(search *s, tr_rated_layout candidate) {
  tr_rated_layout *split_best = &s->split_bests.items[candidate.split];
  *TR_PUSH(s->arena, &s->found->ranked) = candidate;
  step_up(s->layouts, candidate, false);
  for (unsigned merit = 1; merit < TR_MERITS; merit++)
    if (leads_in(s, &candidate, merit))
      s->merit_bests[merit] = candidate;
  if (beats(&candidate, split_best)) {
    step_up(s->splits, candidate, true);
    *split_best = candidate;
  }
}

/* ---- Whole layouts */

/* A layout that cannot run is no failure of the search. */
static bool goes_on(bool succeeded, const tr_error *error) {
  return succeeded || error->status == TR_IMPOSSIBLE;
}

static bool is_runnable(search *s, const tr_layout *layout) {
  tr_apply_layout(layout, &s->open.row, &s->bounder.question.row);
  return tr_is_runnable(s->problem, &s->bounder.question.row);
}

static bool estimate(search *s, tr_rated_layout *candidate, tr_error *error) {
  const tr_layout_problem *problem = s->problem;
  tr_answer answer;
  tr_apply_layout(&candidate->layout, &s->open.row, &s->question.row);
  if (!tr_ask(problem->workspace, &s->question, (tr_ask_options){0}, &answer, error))
    return false;
  if (tr_repeats_even_split(&s->open.row, &s->question.row, &answer.row))
    return tr_impossible(error, "the even split is balanced");
  /* Some limits show only in an answer, which has the defaults and the layers of each chunk. */
  candidate->runnable = candidate->runnable && tr_is_runnable(problem, &answer.row);
  if (problem->framework && !candidate->runnable) {
    s->objection = tr_objection(problem->framework, s->question.machine, &answer.row);
    return tr_impossible(error, "%s", s->objection);
  }
  if (!tr_take_answer(problem, &s->question, &answer.row, candidate, error))
    return false;
  record(s, *candidate);
  if (s->found->ranked.count > TR_MOST_LAYOUTS)
    return tr_refuse(error,
                     "there are over %d layouts; pin a field, as in --microbatch 1 or --mode 1d",
                     TR_MOST_LAYOUTS);
  return !problem->store || s->found->ranked.count % ROWS_A_COMMIT ||
         tr_store_commit(problem->store, error);
}

/* Rates it in any case, by its bounds or by its estimate. */
static bool consider(search *s, tr_rated_layout *candidate, bool is_bounded, tr_error *error) {
  s->found->layouts++;
  candidate->runnable = is_runnable(s, &candidate->layout);
  if (!is_bounded && s->reach != TR_FIND_ALL && !tr_bound_branch(&s->bounder, candidate, error))
    return false;
  return !is_worth_a_look(s, candidate) || estimate(s, candidate, error);
}

/* The fewest layers that fit, and if that is tight, the fewest that are safe. */
static bool try_fewer_layers(search *s, const tr_rated_layout *full, tr_error *error) {
  tr_rated_layout fewest = *full, safe = *full;
  return tr_recompute_fewest(&s->bounder, &fewest, false, error) &&
         consider(s, &fewest, true, error) &&
         (!fewest.tight || (tr_recompute_fewest(&s->bounder, &safe, true, error) &&
                            consider(s, &safe, true, error)));
}

/* A layout that is safe as it is gains nothing by recomputing. */
static bool try_recomputations(search *s, tr_rated_layout branch, tr_error *error) {
  bool first_is_safe = false;
  for (int64_t i = 0;
       i < s->bounder.recomputations.count && (!first_is_safe || s->reach == TR_FIND_ALL); i++) {
    tr_rated_layout whole = branch;
    whole.level = TR_LAYOUT_LEVELS;
    whole.layout = tr_with_recomputation(&s->bounder, branch.layout, i);
    if (i && s->problem->framework && !is_runnable(s, &whole.layout))
      continue;
    if (!consider(s, &whole, false, error)) {
      if (!i || !goes_on(false, error))
        return false;
      continue;
    }
    first_is_safe |= !i && tr_is_safe(&whole);
    if (!first_is_safe && !goes_on(try_fewer_layers(s, &whole, error), error))
      return false;
  }
  return true;
}

/* ---- Branches */

/* To find all or any, the deepest goes first, which keeps few waiting. */
static bool goes_before(const search *s, const tr_rated_layout *a, const tr_rated_layout *b) {
  bool dives = s->reach == TR_FIND_ALL || s->reach == TR_FIND_ANY;
  return dives && a->level != b->level ? a->level > b->level : beats(a, b);
}

static void put_off(search *s, tr_rated_layout branch) {
  int64_t place = s->waiting.count;
  (void)TR_PUSH(s->arena, &s->waiting);
  for (; place && goes_before(s, &branch, &s->waiting.items[(place - 1) / 2]);
       place = (place - 1) / 2)
    s->waiting.items[place] = s->waiting.items[(place - 1) / 2];
  s->waiting.items[place] = branch;
}

static tr_rated_layout take_up(search *s) {
  tr_rated_layout *heap = s->waiting.items, first = heap[0], last = heap[--s->waiting.count];
  int64_t place = 0;
  for (int64_t child; (child = 2 * place + 1) < s->waiting.count; place = child) {
    child += child + 1 < s->waiting.count && goes_before(s, &heap[child + 1], &heap[child]);
    if (!goes_before(s, &heap[child], &last))
      break;
    heap[place] = heap[child];
  }
  heap[place] = last;
  return first;
}

/* The layouts of one split are listed together. */
static int number_split(search *s, const tr_layouts *listed, int64_t index) {
  if (!index || !tr_same_split(&listed->items[index], &listed->items[index - 1]))
    *TR_PUSH(s->arena, &s->split_bests) = hopeless;
  return (int)s->split_bests.count - 1;
}

/* A first bound also finds out if the op refuses the branch. */
static bool rate_branch(search *s, tr_rated_layout *branch, tr_error *error) {
  if (s->reach == TR_FIND_ALL && branch->level > TR_PIPELINE_LEVEL)
    return true;
  return tr_bound_first(&s->bounder, branch, error);
}

/* ZeRO 2 and 3 only add traffic to ZeRO 1, so they are of no use where that is safe. */
static bool branch_out(search *s, const tr_rated_layout *parent, tr_error *error) {
  bool needs_no_more_sharding = false;
  tr_layouts listed = {0};
  tr_arena_reset(s->scratch);
  if (!tr_list_layouts(s->scratch, &s->open, &parent->layout, parent->level, &listed, error))
    return false;
  for (int64_t i = 0; i < listed.count; i++) {
    tr_rated_layout branch = *parent;
    branch.layout = listed.items[i];
    branch.level = tr_next_level(&s->open.row, parent->level);
    branch.split = parent->level ? parent->split : number_split(s, &listed, i);
    branch.runnable = is_runnable(s, &branch.layout);
    if (s->problem->framework && !branch.runnable)
      continue;
    int zero = tr_int(&s->bounder.question.row, TR_ZERO);
    if ((zero > 1 && needs_no_more_sharding) || tr_shards_needlessly(&s->bounder))
      continue;
    if (rate_branch(s, &branch, error)) {
      put_off(s, branch);
      needs_no_more_sharding |= parent->level == TR_SHARDING_LEVEL && zero == 1 &&
                                !branch.is_rough && s->reach != TR_FIND_ALL;
    } else if (!goes_on(false, error)) {
      return false;
    }
  }
  return true;
}

static bool follow_up(search *s, tr_rated_layout branch, tr_error *error) {
  if (branch.is_rough && s->reach != TR_FIND_ALL) {
    if (!tr_bound_branch(&s->bounder, &branch, error))
      return false;
    put_off(s, branch);
    return true;
  }
  return branch.level == TR_RECOMPUTE_LEVEL ? try_recomputations(s, branch, error)
                                            : branch_out(s, &branch, error);
}

static bool run_search(search *s, tr_error *error) {
  if (!branch_out(s, &(tr_rated_layout){tr_open_layout()}, error))
    return false;
  while (s->waiting.count) {
    tr_rated_layout branch = take_up(s);
    if (!is_worth_a_look(s, &branch))
      s->found->layouts++;
    else if (!goes_on(follow_up(s, branch, error), error))
      return false;
  }
  return true;
}

/* Stops counting beyond FEW_LAYOUTS. */
static bool count_layouts(search *s, const tr_layout *parent, tr_layout_level level, int64_t *count,
                          tr_error *error) {
  if (level == TR_RECOMPUTE_LEVEL) {
    *count += s->bounder.recomputations.count;
    return true;
  }
  tr_layouts layouts = {0};
  bool counted = tr_list_layouts(s->scratch, &s->open, parent, level, &layouts, error);
  for (int64_t i = 0; counted && i < layouts.count && *count <= FEW_LAYOUTS; i++)
    if (!s->problem->framework || is_runnable(s, &layouts.items[i]))
      counted = count_layouts(s, &layouts.items[i], level + 1, count, error);
  return counted;
}

static bool start_search(search *s, tr_error *error) {
  tr_layout root = tr_open_layout();
  bool may_fit;
  int64_t count = 0;
  if (!tr_prepare_search(s->arena, s->problem, &s->open, &may_fit, error) ||
      !tr_start_bounder(s->arena, s->problem, &s->open, &s->bounder, error) ||
      (s->reach == TR_FIND_EACH_SPLIT && !count_layouts(s, &root, TR_MESH_LEVEL, &count, error)))
    return false;
  if (s->reach == TR_FIND_EACH_SPLIT && count <= FEW_LAYOUTS)
    s->reach = TR_FIND_ALL;
  s->question = tr_layout_question(s->problem, &root);
  s->question.row.values[TR_MAPPING] = s->open.row.values[TR_MAPPING];
  return s->reach != TR_FIND_A_FIT || may_fit ||
         tr_impossible(error, "the model's state alone does not fit");
}

bool tr_estimate_layouts(tr_arena *arena, const tr_layout_problem *problem, int top, tr_reach reach,
                         tr_estimates *found, tr_error *error) {
  search s = {arena,
              tr_arena_new(arena),
              problem,
              reach,
              .layouts = new_leaders(arena, top),
              .splits = new_leaders(arena, top),
              .found = found};
  *found = (tr_estimates){0};
  for (int merit = 0; merit < TR_MERITS; merit++)
    s.merit_bests[merit] = hopeless;
  if (!start_search(&s, error) || !run_search(&s, error) ||
      (problem->store && !tr_store_commit(problem->store, error)))
    return false;
  if (!found->ranked.count)
    return tr_explain_lack(problem, s.open, s.objection, error);
  qsort(found->ranked.items, (size_t)found->ranked.count, sizeof(tr_rated_layout),
        tr_compare_rated_layouts);
  return true;
}
