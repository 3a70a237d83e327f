#include "sim/study/explore/bounds.h"

#include "model/base/integer.h"
#include "sim/schedule/step/read/bounds.h"

#include <math.h>

const tr_row *tr_bounder_row(tr_bounder *b, const tr_layout *layout) {
  tr_apply_layout(layout, &b->open->row, &b->question.row);
  return &b->question.row;
}

static bool is_allowed(const tr_bounder *b) {
  return !b->problem->framework || tr_is_runnable(b->problem, &b->question.row);
}

static void add_recomputation(tr_arena *arena, tr_bounder *b, tr_layout layout) {
  tr_layout *last = TR_PUSH(arena, &b->recomputations), *second = b->recomputations.items + 1;
  *last = layout;
  if (last > second && tr_is(&b->question.row, TR_RECOMPUTE, "full")) {
    *last = *second;
    *second = layout;
  }
}

bool tr_start_bounder(tr_arena *arena, const tr_layout_problem *problem, const tr_question *open,
                      tr_bounder *b, tr_error *error) {
  tr_layout root = tr_open_layout();
  tr_layouts all = {0};
  *b = (tr_bounder){problem, open, *open};
  tr_set_text(&b->question.row, TR_FIDELITY, "estimate");
  if (!tr_list_layouts(arena, open, &root, TR_RECOMPUTE_LEVEL, &all, error))
    return false;
  for (int64_t i = 0; i < all.count; i++)
    if (tr_bounder_row(b, &all.items[i]) && (is_allowed(b) || !i))
      add_recomputation(arena, b, all.items[i]);
  return true;
}

tr_layout tr_with_recomputation(const tr_bounder *b, tr_layout layout, int64_t index) {
  for (int axis = 0; axis < TR_LAYOUT_AXES; axis++)
    if (b->recomputations.items[index].values[axis] != TR_UNSET)
      layout.values[axis] = b->recomputations.items[index].values[axis];
  return layout;
}

bool tr_shards_needlessly(tr_bounder *b) {
  tr_row *row = &b->question.row;
  int zero = tr_int(row, TR_ZERO);
  if (zero < 2 || tr_has(&b->open->row, TR_ZERO) || !tr_has(row, TR_EXPERTS) ||
      tr_size_of(row, TR_PP) == 1)
    return false;
  tr_set_integer(row, TR_ZERO, 1);
  bool has_zero_1 = is_allowed(b);
  tr_set_integer(row, TR_ZERO, zero);
  return has_zero_1;
}

/* ZeRO costs no time in a bound. If no stage is allowed, something else is to blame. */
static void shard_all(tr_bounder *b) {
  tr_row *row = &b->question.row;
  for (int tried = 0; !tr_has(&b->open->row, TR_ZERO) && tried <= 4; tried++) {
    tr_set_integer(row, TR_ZERO, tried < 4 ? 3 - tried : 3);
    if (is_allowed(b) && !tr_shards_needlessly(b))
      return;
  }
}

/* The op bounds every cut of the experts by the step that has none. */
static void keep_experts_whole(tr_row *row) {
  static const tr_field_id cuts[] = {TR_EP, TR_EXPERT_TP, TR_EP_OVERLAP, TR_ORDER};
  for (int i = 0; i < TR_COUNT(cuts); i++)
    row->values[cuts[i]] = (tr_value){0};
}

/* The layout's recomputation is settled, whatever else is. */
static bool ask_bound(tr_bounder *b, tr_rated_layout *rated, double *usable_bytes,
                      tr_error *error) {
  tr_ask_options options = {.bounds = true,
                            .has_even_split = !tr_has(&b->open->row, TR_LAYER_SPLIT)};
  tr_layout_level level = rated->level;
  tr_answer answer;
  tr_bounder_row(b, &rated->layout);
  if (level <= TR_SHARDING_LEVEL)
    shard_all(b);
  if (level == TR_EXPERT_LEVEL)
    keep_experts_whole(&b->question.row);
  options.left_open = (level == TR_EXPERT_LEVEL ? TR_ANY_EXPERTS : 0U) |
                      (level <= TR_SHARDING_LEVEL ? TR_ANY_SHARDING : 0U) |
                      (level <= TR_PIPELINE_LEVEL ? TR_ANY_PIPELINE : 0U) |
                      (level <= TR_OVERLAP_LEVEL ? TR_ANY_OVERLAP : 0U) |
                      (rated->is_rough ? TR_ROUGHLY : 0U);
  if (!tr_ask(b->problem->workspace, &b->question, options, &answer, error))
    return false;
  tr_rate_by_answer(&answer.row, rated);
  *usable_bytes = tr_usable_bytes(&answer.row);
  return true;
}

static bool may_recompute_fewer(const tr_bounder *b) {
  return tr_is(&b->question.row, TR_RECOMPUTE, "full") && !tr_has(&b->open->row, TR_RECOMPUTE);
}

/* Recomputing some of the layers lies on the line from none to all, though a stage that needs none
 * may set the pace. */
static double time_of_fewest_us(const tr_rated_layout *none, const tr_rated_layout *all,
                                double usable_bytes) {
  double share =
      ((double)none->peak_bytes - usable_bytes) / (double)(none->peak_bytes - all->peak_bytes);
  return none->time_us + (all->time_us - none->time_us) * fmin(fmax(share, 0), 1) / 2;
}

/* If the fastest recomputation may fit, no other can do better, and if that of all cannot, no other
 * can. */
static bool bound_recomputations(tr_bounder *b, tr_rated_layout *branch, tr_error *error) {
  tr_rated_layout first = *branch;
  double usable_bytes;
  first.layout = tr_with_recomputation(b, branch->layout, 0);
  if (!ask_bound(b, &first, &usable_bytes, error))
    return false;
  tr_rated_layout best = first;
  for (int64_t i = 1; !first.fits && i < b->recomputations.count; i++) {
    tr_rated_layout tried = *branch;
    tried.layout = tr_with_recomputation(b, branch->layout, i);
    if (!(tr_bounder_row(b, &tried.layout) && is_allowed(b)))
      continue;
    if (!ask_bound(b, &tried, &usable_bytes, error)) {
      if (error->status == TR_FAILED)
        return false;
      continue;
    }
    if (tried.fits && may_recompute_fewer(b))
      tried.time_us = time_of_fewest_us(&first, &tried, usable_bytes);
    best = tr_compare_rated_layouts(&tried, &best) < 0 ? tried : best;
    if (!tried.fits && may_recompute_fewer(b))
      break;
  }
  best.layout = branch->layout;
  best.tight = false; /* another recomputation may leave more room */
  *branch = best;
  return true;
}

bool tr_bound_first(tr_bounder *b, tr_rated_layout *branch, tr_error *error) {
  tr_rated_layout first = *branch;
  double usable_bytes;
  first.layout = tr_with_recomputation(b, branch->layout, 0);
  first.is_rough = branch->level <= TR_SHARDING_LEVEL;
  if (!ask_bound(b, &first, &usable_bytes, error))
    return false;
  branch->time_us = fmax(first.time_us, branch->fits ? branch->time_us : 0);
  branch->tight = false;
  /* Each recomputation of each cut of the experts has pieces of its own, which take long to price.
   */
  bool waits = branch->level == TR_OVERLAP_LEVEL && tr_has(&b->open->row, TR_EXPERTS);
  branch->is_rough = (!tr_is_safe(&first) && !waits) || branch->level == TR_SHARDING_LEVEL;
  branch->fits = true;
  return true;
}

/* Most branches end with this, and so never have their other recomputations bounded. */
static bool bound_time_closely(tr_bounder *b, tr_rated_layout *branch, tr_error *error) {
  tr_rated_layout first = *branch;
  double usable_bytes;
  first.layout = tr_with_recomputation(b, branch->layout, 0);
  first.is_rough = false;
  if (!ask_bound(b, &first, &usable_bytes, error))
    return false;
  branch->time_us = first.time_us;
  branch->has_close_time = true;
  branch->is_rough = !first.fits;
  return true;
}

bool tr_bound_branch(tr_bounder *b, tr_rated_layout *branch, tr_error *error) {
  double usable_bytes;
  if (branch->level == TR_SHARDING_LEVEL && !branch->has_close_time)
    return bound_time_closely(b, branch, error);
  branch->is_rough = false;
  return branch->level == TR_LAYOUT_LEVELS ? ask_bound(b, branch, &usable_bytes, error)
                                           : bound_recomputations(b, branch, error);
}

static bool has_room(const tr_rated_layout *layout, bool safely) {
  return safely ? tr_is_safe(layout) : layout->fits;
}

bool tr_recompute_fewest(tr_bounder *b, tr_rated_layout *layout, bool safely, tr_error *error) {
  const tr_row *row = tr_bounder_row(b, &layout->layout);
  int64_t chunks = tr_size_of(row, TR_PP) *
                   tr_max(tr_size_of(row, TR_INTERLEAVE),
                          tr_has(row, TR_PIPELINE_SCHEDULE)
                              ? tr_fixed_interleave(tr_choice(row, TR_PIPELINE_SCHEDULE))
                              : 0);
  int all = (int)tr_ceil_div(tr_integer(row, TR_LAYERS), tr_max(chunks, 1)), too_few = 0,
      enough = all;
  tr_rated_layout tried = *layout;
  for (bool may = has_room(layout, safely) && may_recompute_fewer(b);
       may && enough - too_few > 1;) {
    int layers = (too_few + enough) / 2;
    tr_set_layout(&tried.layout, TR_RECOMPUTE_LAYERS, layers);
    if (!tr_bound_branch(b, &tried, error))
      return false;
    *(has_room(&tried, safely) ? &enough : &too_few) = layers;
    *layout = has_room(&tried, safely) ? tried : *layout;
  }
  /* A framework may recompute only some numbers of layers. */
  bool is_moved = false;
  for (; enough < all && !(tr_bounder_row(b, &layout->layout) && is_allowed(b)); is_moved = true)
    tr_set_layout(&layout->layout, TR_RECOMPUTE_LAYERS, ++enough);
  if (is_moved && enough < all && !tr_bound_branch(b, layout, error))
    return false;
  return enough < all || tr_impossible(error, "every layer has to be recomputed");
}
