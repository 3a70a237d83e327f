#include "sim/study/plot/survey.h"

#include "model/base/integer.h"

#include <assert.h>

bool tr_is_method(const tr_variable *variable) {
  int field = variable->column->field;
  return field >= 0 && (tr_fields[field].roles & TR_ROLE_METHOD);
}

bool tr_is_split(const tr_variable *variable) {
  int field = variable->column->field;
  return field >= 0 && (tr_fields[field].roles & TR_ROLE_RANK_AXIS);
}

static bool is_method_or_hardware(const tr_variable *variable) {
  return tr_is_method(variable) || variable->column->field == TR_MACHINE ||
         variable->column->field < 0;
}

/* Of a question's rows, keeps one that was simulated rather than estimated. */
static void keep_one_row_a_question(tr_survey *survey, tr_variables varying) {
  tr_arena *arena = survey->table->arena;
  const tr_variable *fidelity = survey->fidelity;
  tr_row_groups questions = tr_group_rows(arena, survey->rows, varying);
  survey->rows.count = 0;
  for (int64_t q = 0; q < questions.count; q++) {
    tr_rows own = questions.items[q];
    int64_t kept = own.items[0];
    for (int64_t i = 1; i < own.count; i++)
      kept = tr_at(fidelity, own.items[i]) < tr_at(fidelity, kept) ? own.items[i] : kept;
    *TR_PUSH(arena, &survey->rows) = kept;
  }
}

static void sort_fields(tr_survey *survey, tr_variables varying,
                        bool (*is_choice)(const tr_variable *)) {
  tr_arena *arena = survey->table->arena;
  survey->givens = survey->choices = survey->all_choices = (tr_variables){0};
  for (int64_t i = 0; i < varying.count; i++)
    if (!is_choice(varying.items[i]) &&
        !tr_follows(arena, survey->rows, survey->givens, varying.items[i]))
      *TR_PUSH(arena, &survey->givens) = varying.items[i];
  tr_variables known = survey->givens;
  for (int64_t i = 0; i < varying.count; i++) {
    const tr_variable *variable = varying.items[i];
    if (!is_choice(variable) || tr_follows(arena, survey->rows, survey->givens, variable))
      continue;
    *TR_PUSH(arena, &survey->all_choices) = variable;
    if (!tr_follows(arena, survey->rows, known, variable)) {
      *TR_PUSH(arena, &survey->choices) = variable;
      known = tr_with(arena, known, variable);
    }
  }
}

/* An estimate may miss the engine by 3%, so it must lead a simulation by more. */
static double handicapped_us(const tr_survey *survey, int64_t row) {
  return tr_at(survey->time, row) * (tr_at(survey->fidelity, row) > 0 ? 1.03 : 1);
}

/* As in explore, a tight fit must lead a safe one by more than the model's error. */
static double ranking_us(const tr_survey *survey, int64_t row) {
  if (tr_at(survey->tight, row) != 1)
    return handicapped_us(survey, row);
  double error =
      (tr_at(survey->high, row) - tr_at(survey->low, row)) / 2 / tr_at(survey->time, row);
  return handicapped_us(survey, row) * (1 + fmax(error, 0.03));
}

static bool ranks_before(const tr_survey *survey, int64_t a, int64_t b) {
  if ((tr_at(survey->fits, a) == 0) != (tr_at(survey->fits, b) == 0))
    return tr_at(survey->fits, b) == 0;
  if (ranking_us(survey, a) != ranking_us(survey, b))
    return ranking_us(survey, a) < ranking_us(survey, b);
  return tr_at(survey->memory, a) < tr_at(survey->memory, b);
}

tr_rows tr_best_rows(const tr_survey *survey, tr_rows rows, int64_t most) {
  tr_rows best = {TR_ARRAY(survey->table->arena, int64_t, most + 1), 0, most + 1};
  for (int64_t i = 0; i < rows.count; i++) {
    int64_t place = best.count;
    for (; place && ranks_before(survey, rows.items[i], best.items[place - 1]); place--)
      best.items[place] = best.items[place - 1];
    best.items[place] = rows.items[i];
    best.count = tr_min(best.count + 1, most);
  }
  return best;
}

tr_rows tr_winners(const tr_survey *survey, tr_row_groups groups) {
  tr_rows winners = {0};
  for (int64_t i = 0; i < groups.count; i++)
    *TR_PUSH(survey->table->arena, &winners) = tr_best_rows(survey, groups.items[i], 1).items[0];
  return winners;
}

tr_rows tr_best_splits(const tr_survey *survey, tr_rows rows, int64_t most) {
  tr_arena *arena = survey->table->arena;
  tr_variables axes = {0};
  for (int64_t i = 0; i < survey->all_choices.count; i++)
    if (tr_is_split(survey->all_choices.items[i]))
      *TR_PUSH(arena, &axes) = survey->all_choices.items[i];
  tr_row_groups splits = tr_group_rows(arena, rows, axes);
  return tr_best_rows(survey, splits.count > 1 ? tr_winners(survey, splits) : rows, most);
}

tr_rows tr_fitting_rows(const tr_survey *survey, tr_rows rows) {
  tr_rows kept = {0};
  for (int64_t i = 0; i < rows.count; i++)
    if (tr_at(survey->fits, rows.items[i]) != 0)
      *TR_PUSH(survey->table->arena, &kept) = rows.items[i];
  return kept;
}

static tr_rows choose_focus(tr_row_groups problems) {
  assert(problems.count);
  int64_t focus = 0;
  for (int64_t i = 1; i < problems.count; i++)
    focus = problems.items[i].count >= problems.items[focus].count ? i : focus;
  return problems.items[focus];
}

tr_survey tr_survey_rows(const tr_table *table, tr_rows rows_of_one_op) {
  tr_survey survey = {table,
                      tr_table_field(table, TR_TIME_US),
                      tr_table_field(table, TR_FITS),
                      tr_table_field(table, TR_PEAK_MEMORY_BYTES),
                      tr_table_field(table, TR_FIDELITY),
                      tr_table_field(table, TR_TIGHT),
                      tr_table_field(table, TR_LOW_US),
                      tr_table_field(table, TR_HIGH_US)};
  survey.rows = tr_rows_with(table->arena, rows_of_one_op, survey.time);
  if (!survey.rows.count)
    return survey;
  tr_variables all = tr_varying(table, survey.rows), varying = {0};
  for (int64_t i = 0; i < all.count; i++)
    if (all.items[i]->column->field != TR_FIDELITY)
      *TR_PUSH(table->arena, &varying) = all.items[i];
  keep_one_row_a_question(&survey, varying);
  sort_fields(&survey, varying, tr_is_method);
  if (!survey.choices.count)
    sort_fields(&survey, varying, is_method_or_hardware);
  survey.problems = tr_group_rows(table->arena, survey.rows, survey.givens);
  survey.focus = choose_focus(survey.problems);
  return survey;
}

tr_rows tr_pareto_front(const tr_survey *survey, tr_rows rows) {
  tr_arena *arena = survey->table->arena;
  tr_rows front = {0};
  tr_rows fastest = tr_winners(survey, tr_group_rows_by(arena, rows, survey->memory));
  for (int64_t i = 0; i < fastest.count; i++)
    if (!front.count || handicapped_us(survey, fastest.items[i]) <
                            handicapped_us(survey, front.items[front.count - 1]))
      *TR_PUSH(arena, &front) = fastest.items[i];
  return front;
}

tr_row_groups tr_spread(tr_arena *arena, tr_row_groups groups, int64_t most) {
  assert(most > 1);
  if (groups.count <= most)
    return groups;
  tr_row_groups some = {0};
  for (int64_t i = 0; i < most; i++)
    *TR_PUSH(arena, &some) = groups.items[i * (groups.count - 1) / (most - 1)];
  return some;
}
