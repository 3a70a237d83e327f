/* The search goes in rounds. Each takes the most promising branches, expands them on all threads
 * against the leaders of the round before, and then takes in their outcomes in order. A round's
 * size depends on nothing but the work done so far, so neither does the result. */
#include "sim/study/explore/search.h"

#include "model/base/integer.h"
#include "model/base/task.h"
#include "sim/study/explore/expand.h"
#include "sim/study/explore/preparation.h"

#include <stdlib.h>

enum { ROWS_A_COMMIT = 4096, FEW_LAYOUTS = 10000, PROGRESS_STEPS = 1 << 20 };
enum { LEAST_ROUND = 8, MOST_ROUND = 256, BRANCHES_A_THREAD = 2 };

typedef struct {
  tr_arena *arena;
  const tr_layout_problem *problem;
  tr_question open; /* the problem's, with the model's sizes */
  tr_search_state state;
  tr_rated_layouts waiting; /* branches, as a heap */
  tr_rated_layouts round;   /* those in hand */
  tr_expansion *outcomes;   /* of each of them */
  int64_t expanded, steps_done;
  const char *objection; /* the framework's latest to an answer, or NULL */
  tr_estimates *found;
} search;

/* ---- The branches that wait */

/* To find all or any, the deepest goes first, which keeps few waiting. To find all, neighbours then
 * follow each other, since they have the most in common. */
static bool goes_before(const search *s, const tr_rated_layout *a, const tr_rated_layout *b) {
  tr_reach reach = s->state.leaders.reach;
  if ((reach == TR_FIND_ALL || reach == TR_FIND_ANY) && a->level != b->level)
    return a->level > b->level;
  return (reach == TR_FIND_ALL ? tr_compare_layouts(&a->layout, &b->layout)
                               : tr_compare_rated_layouts(a, b)) < 0;
}

static void push(search *s, tr_rated_layout branch) {
  int64_t place = s->waiting.count;
  (void)TR_PUSH(s->arena, &s->waiting);
  for (; place && goes_before(s, &branch, &s->waiting.items[(place - 1) / 2]);
       place = (place - 1) / 2)
    s->waiting.items[place] = s->waiting.items[(place - 1) / 2];
  s->waiting.items[place] = branch;
}

static tr_rated_layout pop(search *s) {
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

/* ---- Rounds */

/* The layouts of one split are listed together. */
static bool start_with_meshes(search *s, tr_error *error) {
  tr_layout root = tr_open_layout();
  tr_layouts meshes = {0};
  if (!tr_list_layouts(s->arena, &s->open, &root, TR_MESH_LEVEL, &meshes, error))
    return false;
  for (int64_t i = 0, split = 0; i < meshes.count; i++) {
    if (!i || !tr_same_split(&meshes.items[i], &meshes.items[i - 1]))
      split = tr_add_split(s->arena, &s->state.leaders);
    *TR_PUSH(s->arena, &s->round) = (tr_rated_layout){
        meshes.items[i], .level = tr_next_level(&s->open.row, TR_MESH_LEVEL), .split = (int)split,
        .share = 1 / (double)meshes.count, .is_unrated = true};
  }
  s->outcomes = TR_ARRAY(s->arena, tr_expansion, tr_max(meshes.count, MOST_ROUND));
  return true;
}

/* What a round expands in vain, for want of its own findings, stays a small share of the whole. */
static void start_round(search *s) {
  int64_t size = s->state.leaders.reach == TR_FIND_ANY
                     ? 1
                     : tr_min(tr_max(s->expanded / 16, LEAST_ROUND), MOST_ROUND);
  for (s->round.count = 0; s->waiting.count && s->round.count < size;) {
    tr_rated_layout branch = pop(s);
    if (tr_is_worth_a_look(&s->state.leaders, &branch))
      *TR_PUSH(s->arena, &s->round) = branch;
    else
      s->found->layouts++;
  }
}

static bool expand_branch(void *context, tr_worker *worker, int index, tr_error *error) {
  const search *s = context;
  return tr_expand(&s->state, worker, &s->round.items[index], &s->outcomes[index], error);
}

static int split_of_branch(void *context, int index) {
  return ((const search *)context)->round.items[index].split;
}

static bool store_estimate(const search *s, const tr_estimated_layout *own, tr_error *error) {
  tr_question question = s->state.asked;
  tr_apply_layout(&own->rating.layout, &s->open.row, &question.row);
  return tr_store_answer(s->problem, &question, own->answer, error) &&
         (s->found->ranked.count % ROWS_A_COMMIT || tr_store_commit(s->problem->store, error));
}

static bool take_outcome(search *s, const tr_expansion *made, tr_error *error) {
  s->found->layouts += made->layouts;
  s->objection = made->objection ? made->objection : s->objection;
  for (int64_t i = 0; i < made->branches.count; i++) {
    made->branches.items[i].share /= (double)made->branches.count;
    push(s, made->branches.items[i]);
  }
  for (int64_t i = 0; i < made->estimated.count; i++) {
    const tr_estimated_layout *own = &made->estimated.items[i];
    *TR_PUSH(s->arena, &s->found->ranked) = own->rating;
    tr_add_to_leaders(&s->state.leaders, &own->rating);
    if (own->answer && !store_estimate(s, own, error))
      return false;
  }
  return s->found->ranked.count <= TR_MOST_LAYOUTS ||
         tr_refuse(error,
                   "there are over %d layouts; pin a field, as in --microbatch 1 or --mode 1d",
                   TR_MOST_LAYOUTS);
}

/* The share of the tree that is done or ruled out. That says little before there are leaders. */
static int64_t count_steps_done(const search *s) {
  double left = 0;
  for (int64_t i = 0; i < s->waiting.count; i++)
    if (tr_is_worth_a_look(&s->state.leaders, &s->waiting.items[i]))
      left += s->waiting.items[i].share;
  return (int64_t)((1 - left) * PROGRESS_STEPS);
}

static void report_progress(void *context) {
  const search *s = context;
  tr_advance_task(s->arena, s->steps_done, s->state.leaders.has_any ? PROGRESS_STEPS : 0);
}

static bool run_rounds(void *context, tr_workers *workers, tr_error *error) {
  search *s = context;
  for (; s->round.count; start_round(s)) {
    int count = (int)s->round.count;
    tr_jobs jobs = {count, count / BRANCHES_A_THREAD, expand_branch, split_of_branch, .context = s};
    if (tr_is_followed(s->arena) && !s->expanded) /* the first round has all meshes, and is long */
      jobs.watch = report_progress;
    if (!tr_run_jobs(workers, jobs, error))
      return false;
    for (int i = 0; i < count; i++)
      if (!take_outcome(s, &s->outcomes[i], error))
        return false;
    s->expanded += count;
    if (tr_is_followed(s->arena)) {
      s->steps_done = count_steps_done(s);
      report_progress(s);
    }
  }
  return !s->problem->store || tr_store_commit(s->problem->store, error);
}

/* ---- The search */

/* Stops counting beyond FEW_LAYOUTS. */
static bool count_layouts(search *s, tr_arena *scratch, const tr_layout *parent,
                          tr_layout_level level, int64_t *count, tr_error *error) {
  tr_bounder *bounder = &s->state.bounder;
  if (level == TR_RECOMPUTE_LEVEL) {
    *count += bounder->recomputations.count;
    return true;
  }
  tr_layouts layouts = {0};
  bool counted = tr_list_layouts(scratch, &s->open, parent, level, &layouts, error);
  for (int64_t i = 0; counted && i < layouts.count && *count <= FEW_LAYOUTS; i++)
    if (!s->problem->framework ||
        tr_is_runnable(s->problem, tr_bounder_row(bounder, &layouts.items[i])))
      counted = count_layouts(s, scratch, &layouts.items[i], level + 1, count, error);
  return counted;
}

static bool widen_if_few(search *s, tr_error *error) {
  tr_arena *scratch = tr_arena_new(s->arena);
  tr_layout root = tr_open_layout();
  int64_t count = 0;
  bool counted = count_layouts(s, scratch, &root, TR_MESH_LEVEL, &count, error);
  tr_arena_free(scratch);
  if (count <= FEW_LAYOUTS)
    s->state.leaders.reach = TR_FIND_ALL;
  return counted;
}

static bool start_search(search *s, tr_error *error) {
  tr_reach reach = s->state.leaders.reach;
  tr_layout root = tr_open_layout();
  bool may_fit;
  if (!tr_prepare_search(s->arena, s->problem, &s->open, &may_fit, error) ||
      !tr_start_bounder(s->arena, s->problem, &s->open, &s->state.bounder, error) ||
      (reach == TR_FIND_EACH_SPLIT && !widen_if_few(s, error)))
    return false;
  if (reach == TR_FIND_A_FIT && !may_fit)
    return tr_impossible(error, "the model's state alone does not fit");
  s->state.asked = tr_layout_question(s->problem, &root);
  s->state.asked.row.values[TR_MAPPING] = s->open.row.values[TR_MAPPING];
  return start_with_meshes(s, error);
}

bool tr_estimate_layouts(tr_arena *arena, const tr_layout_problem *problem, int top, tr_reach reach,
                         tr_estimates *found, tr_error *error) {
  search s = {arena, problem, .state.leaders = tr_no_leaders(arena, reach, top), .found = found};
  *found = (tr_estimates){0};
  if (!start_search(&s, error) || !tr_with_workers(arena, problem, run_rounds, &s, error))
    return false;
  if (!found->ranked.count)
    return tr_explain_lack(problem, s.open, s.objection, error);
  qsort(found->ranked.items, (size_t)found->ranked.count, sizeof(tr_rated_layout),
        tr_compare_rated_layouts);
  return true;
}
