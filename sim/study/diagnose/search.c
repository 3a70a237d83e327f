/* What to change. Each of explore's axes is moved alone, and its best value kept; then explore
 * moves them all. Estimates choose, and the run's own fidelity times what they chose. */
#include "model/base/integer.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/diagnose/diagnosis.h"
#include "sim/study/explore/explore.h"

#include <inttypes.h>
#include <string.h>

static const double LEAST_GAIN_PCT = 1;

/* explore takes these as given, since one value is always the best; a run may have another. */
static const struct {
  tr_field_id field;
  const char *best;
} switches[] = {{TR_GRAD_OVERLAP, "true"}, {TR_ATTENTION, "flash"}};

/* A choice that suited the run's sizes, and the value to try where it does not suit new ones. Each
 * is tried together with those before it. */
static const struct {
  tr_field_id field;
  const char *value; /* NULL leaves it to the step */
} followers[] = {{TR_LAYER_SPLIT, NULL},      {TR_SHARD_SIZE, NULL}, {TR_RECOMPUTE_MODULES, NULL},
                 {TR_RECOMPUTE_LAYERS, NULL}, {TR_INTERLEAVE, "1"},  {TR_SEQUENCE_PARALLEL, "true"},
                 {TR_EXPERT_TP, "1"}};

typedef struct {
  tr_arena *arena;
  tr_diagnosis *found;
  const tr_observed_run *run;
  double estimate_us;   /* of the run */
  int64_t unseen_bytes; /* that the run holds beyond its prediction, and a change will too */
  TR_LIST(tr_change) candidates; /* estimated, and still to be timed */
} search;

static void set_typed(const search *s, tr_row *row, tr_field_id field, const char *typed) {
  row->values[field] = (tr_value){0};
  if (typed)
    tr_parse_value(s->arena, field, typed, &row->values[field], &(tr_error){0});
}

/* ---- Judging one candidate */

/* False if it cannot run, or the framework cannot be told to run it. */
static bool estimate(const search *s, tr_change *change) {
  tr_row quick = change->asked;
  tr_set_text(&quick, TR_FIDELITY, "estimate");
  if (!tr_ask_on_run_machine(s->arena, s->run, &quick, &change->answer, &(tr_error){0}))
    return false;
  change->flags = tr_changed_flags(s->arena, &s->run->problem, &s->found->answer, &change->answer);
  return change->flags;
}

static bool fits(const search *s, const tr_row *answer) {
  return tr_flag(answer, TR_FITS) && tr_integer(answer, TR_HEADROOM_BYTES) >= s->unseen_bytes;
}

static double time_us(const tr_change *change) {
  return tr_real(&change->answer, TR_TIME_US);
}

/* A run that does not fit is helped by whatever does, even if that is slower. */
static bool is_worth_saying(const search *s, const tr_change *change) {
  const tr_row *own = &s->found->answer;
  bool saves =
      tr_integer(&change->answer, TR_PEAK_MEMORY_BYTES) < tr_integer(own, TR_PEAK_MEMORY_BYTES);
  if (s->run->ran_out_of_memory || (!tr_flag(own, TR_FITS) && s->run->measured_us <= 0))
    return saves;
  return change->gain_pct >= LEAST_GAIN_PCT;
}

/* Recomputing fewer layers is no news beside a better way to recompute. */
static bool is_news(const search *s, const tr_change *change) {
  const tr_diagnosis *found = s->found;
  for (int64_t i = 0; i < found->changes.count; i++) {
    const tr_change *other = &found->changes.items[i];
    if (strcmp(other->flags, change->flags) == 0 ||
        (change->is_single && tr_changes_field(found, change, TR_RECOMPUTE_LAYERS) &&
         tr_changes_field(found, other, TR_RECOMPUTE) && time_us(other) < time_us(change)))
      return false;
  }
  return *change->flags;
}

static void add_candidate(search *s, tr_change change) {
  change.gain_pct = 100 * (s->estimate_us / time_us(&change) - 1);
  if (is_worth_saying(s, &change))
    *TR_PUSH(s->arena, &s->candidates) = change;
}

static void time_candidate(const search *s, tr_change change) {
  tr_diagnosis *found = s->found;
  if (!is_news(s, &change) ||
      !tr_ask_on_run_machine(s->arena, s->run, &change.asked, &change.answer, &(tr_error){0}))
    return;
  change.gain_pct = 100 * (tr_real(&found->answer, TR_TIME_US) / time_us(&change) - 1);
  if (fits(s, &change.answer) && is_worth_saying(s, &change))
    *TR_PUSH(s->arena, &found->changes) = change;
}

static void time_candidates(const search *s) {
  int64_t count = s->candidates.count;
  tr_begin_task(s->arena, "simulating %" PRId64 " change%s", count, count == 1 ? "" : "s");
  for (int64_t i = 0; i < count; i++) {
    tr_begin_part(s->arena, (double)i, 1, (double)count);
    time_candidate(s, s->candidates.items[i]);
  }
  tr_end_task(s->arena);
}

/* Takes back every difference from the run that has no effect. */
static void simplify(const search *s, tr_change *change) {
  for (tr_field_id field = TR_FIRST_ANSWER_FIELD; field-- > 0;) {
    if (!tr_changes_field(s->found, change, field))
      continue;
    tr_change simpler = *change;
    simpler.asked.values[field] = s->found->asked.values[field];
    if (estimate(s, &simpler) && time_us(&simpler) == time_us(change) &&
        tr_integer(&simpler.answer, TR_PEAK_MEMORY_BYTES) ==
            tr_integer(&change->answer, TR_PEAK_MEMORY_BYTES))
      *change = simpler;
  }
}

/* ---- One choice at a time */

static bool estimate_with_followers(const search *s, tr_field_id moved, tr_change *change) {
  for (int i = 0; !estimate(s, change); i++) {
    if (i == TR_COUNT(followers))
      return false;
    if (followers[i].field != moved)
      set_typed(s, &change->asked, followers[i].field, followers[i].value);
  }
  return true;
}

static void try_values(search *s, tr_field_id field, tr_values values) {
  tr_change best = {0};
  for (int64_t i = 0; i < values.count; i++) {
    tr_change change = {s->found->asked, .is_single = true};
    change.asked.values[field] = values.items[i];
    if (tr_changes_field(s->found, &change, field) && estimate_with_followers(s, field, &change) &&
        fits(s, &change.answer) && !tr_flag(&change.answer, TR_TIGHT) &&
        (!best.flags || time_us(&change) < time_us(&best)))
      best = change;
  }
  if (!best.flags)
    return;
  simplify(s, &best);
  add_candidate(s, best);
}

static tr_values only(const search *s, tr_field_id field, const char *typed) {
  tr_values values = {0};
  tr_parse_value(s->arena, field, typed, TR_PUSH(s->arena, &values), &(tr_error){0});
  return values;
}

static tr_values values_of(const search *s, tr_field_id field) {
  const tr_row *own = &s->found->answer;
  tr_values values = {0};
  tr_question open = s->run->problem.question;
  open.row = s->found->asked;
  open.row.values[field] = (tr_value){0};
  if (field == TR_LAYER_SPLIT)
    return only(s, field, "balanced");
  if (field != TR_RECOMPUTE_LAYERS &&
      !tr_all_values(s->arena, &open, field, &values, &(tr_error){0}))
    return (tr_values){0};
  int64_t chunks = tr_size_of(own, TR_PP) * tr_size_of(own, TR_INTERLEAVE);
  for (int64_t layers = 1; field == TR_RECOMPUTE_LAYERS && tr_is(own, TR_RECOMPUTE, "full") &&
                           layers * chunks < tr_integer(own, TR_LAYERS);
       layers++)
    *TR_PUSH(s->arena, &values) = (tr_value){true, .integer = layers};
  return values;
}

static void add_single_changes(search *s) {
  tr_begin_task(s->arena, "estimating single changes");
  for (int axis = 0; axis < TR_LAYOUT_AXES; axis++) {
    tr_field_id field = tr_layout_axis(axis);
    if (field == TR_RECOMPUTE_LAYERS || tr_has_effect(&s->found->answer, axis))
      try_values(s, field, values_of(s, field));
    tr_advance_task(s->arena, axis + 1, TR_LAYOUT_AXES);
  }
  for (int i = 0; i < TR_COUNT(switches); i++)
    try_values(s, switches[i].field, only(s, switches[i].field, switches[i].best));
  tr_end_task(s->arena);
}

/* ---- All at once */

/* A switch may have no effect on the run's own layout, and still be barred from all others. */
static bool can_switch(const search *s, tr_change switched) {
  tr_change spread = switched;
  for (int axis = 0; axis < TR_LAYOUT_AXES; axis++)
    spread.asked.values[tr_layout_axis(axis)] = (tr_value){0};
  tr_set_integer(&spread.asked, TR_TP, 1);
  tr_set_integer(&spread.asked, TR_PP, 1);
  return estimate(s, &switched) &&
         !tr_new_objection(s->run->problem.framework, s->run->problem.question.machine,
                           &spread.asked, &s->found->answer);
}

/* The run with every switch that it can take at its best. */
static tr_row with_best_switches(const search *s) {
  tr_change best = {s->found->asked};
  for (int i = 0; i < TR_COUNT(switches); i++) {
    tr_change switched = best;
    set_typed(s, &switched.asked, switches[i].field, switches[i].best);
    if (can_switch(s, switched))
      best = switched;
  }
  return best.asked;
}

/* The question for explore: the layout is open, and the reserve covers what the model misses. */
static tr_layout_problem open_problem(const search *s, const tr_row *fixed) {
  tr_layout_problem problem = s->run->problem;
  problem.question.row = *fixed;
  for (int axis = 0; axis < TR_LAYOUT_AXES; axis++)
    problem.question.row.values[tr_layout_axis(axis)] = (tr_value){0};
  int64_t reserve = tr_needed_bytes(s->found) - tr_integer(&s->found->answer, TR_PEAK_MEMORY_BYTES);
  if (s->unseen_bytes)
    tr_set_integer(&problem.question.row, TR_MEMORY_RESERVE, reserve + s->unseen_bytes);
  return problem;
}

static bool add_best_layout(search *s, tr_error *error) {
  tr_change best = {with_best_switches(s)};
  tr_layout_problem problem = open_problem(s, &best.asked);
  tr_exploration explored;
  if (!tr_explore(s->arena, &problem, 1, false, &explored, error))
    return error->status == TR_IMPOSSIBLE;
  if (explored.runnable < 0)
    return true;
  for (int axis = 0; axis < TR_LAYOUT_AXES; axis++)
    best.asked.values[tr_layout_axis(axis)] =
        explored.best.items[explored.runnable].row.values[tr_layout_axis(axis)];
  if (estimate(s, &best)) {
    simplify(s, &best);
    add_candidate(s, best);
  }
  return true;
}

/* A run that ran out of memory needed more than there is, whatever the prediction says. */
static int64_t unseen_bytes(const tr_diagnosis *found) {
  const tr_row *own = &found->answer;
  if (found->run->ran_out_of_memory)
    return tr_max(tr_integer(own, TR_HEADROOM_BYTES) + 1, 0);
  return tr_max(tr_max(found->run->peak_bytes - tr_integer(own, TR_PEAK_MEMORY_BYTES),
                       found->run->reserved_bytes - tr_integer(own, TR_RESERVED_BYTES)),
                0);
}

bool tr_find_changes(tr_arena *arena, tr_diagnosis *found, tr_error *error) {
  search s = {arena, found, found->run, .unseen_bytes = unseen_bytes(found)};
  tr_change same = {found->asked, found->answer};
  estimate(&s, &same);
  s.estimate_us = time_us(&same);
  add_single_changes(&s);
  if (!add_best_layout(&s, error))
    return false;
  time_candidates(&s);
  tr_rank_changes(found);
  return true;
}
