#include "sim/study/report/offers.h"

#include "model/base/text.h"
#include "sim/study/plot/words.h"

static bool is_hardware(const tr_variable *variable) {
  return variable->column->field == TR_MACHINE || variable->column->field < 0;
}

/* A batch that grows with the ranks is still one job, and so is one with each machine's price. */
static bool makes_another_job(const tr_survey *survey, tr_variables hardware,
                              const tr_variable *variable) {
  tr_arena *arena = survey->table->arena;
  const tr_variable *ranks = tr_table_field(survey->table, TR_RANKS);
  int field = variable->column->field;
  if (field == TR_GLOBAL_BATCH)
    return !tr_follows(arena, survey->rows, (tr_variables){&ranks, 1}, variable);
  if (field == TR_PRICE || field == TR_MEMORY_RESERVE || field == TR_MTBF)
    return !tr_follows(arena, survey->rows, hardware, variable);
  return !is_hardware(variable) && !tr_is_method(variable) && variable != ranks &&
         variable != survey->fidelity;
}

static tr_variable name_hardware(const tr_table *table, tr_rows rows, tr_variables keys) {
  tr_arena *arena = table->arena;
  const tr_variable *machine = tr_table_field(table, TR_MACHINE);
  tr_variable named = {machine->column, TR_ARRAY(arena, double, table->rows.count)};
  tr_row_groups groups = tr_group_rows(arena, rows, keys);
  for (int64_t g = 0; g < groups.count; g++) {
    int64_t first = groups.items[g].items[0];
    tr_variables settings = {0};
    for (int64_t i = 0; i < keys.count; i++)
      if (keys.items[i] != machine && !isnan(tr_at(keys.items[i], first)))
        *TR_PUSH(arena, &settings) = keys.items[i];
    *TR_PUSH(arena, &named.names) =
        tr_format(arena, "%s%s%s", tr_value_words(arena, machine, first),
                  settings.count ? " with " : "", tr_row_words(arena, settings, first));
    for (int64_t i = 0; i < groups.items[g].count; i++)
      named.values[groups.items[g].items[i]] = (double)g;
  }
  return named;
}

tr_offers tr_find_offers(const tr_survey *survey) {
  const tr_table *table = survey->table;
  tr_arena *arena = table->arena;
  tr_offers found = {0};
  if (!tr_rows_with(arena, survey->rows, tr_table_field(table, TR_TOKENS_PER_S)).count)
    return found;
  tr_variables varying = tr_varying(table, survey->rows), hardware = {0};
  for (int64_t i = 0; i < varying.count; i++)
    if (is_hardware(varying.items[i]))
      *TR_PUSH(arena, &hardware) = varying.items[i];
  for (int64_t i = 0; i < varying.count; i++)
    if (makes_another_job(survey, hardware, varying.items[i]))
      *TR_PUSH(arena, &found.pinned) = varying.items[i];
  tr_rows rows = tr_rows_like(arena, survey->rows, found.pinned, survey->focus.items[0]);
  found.hardware = name_hardware(table, rows, hardware);
  tr_variables keys = tr_with(arena, hardware, tr_table_field(table, TR_RANKS));
  found.rows = tr_fitting_rows(survey, tr_winners(survey, tr_group_rows(arena, rows, keys)));
  found.offers = TR_ARRAY(arena, tr_offer, found.rows.count + 1);
  for (int64_t i = 0; i < found.rows.count; i++)
    found.offers[i] = (tr_offer){tr_value_words(arena, &found.hardware, found.rows.items[i]),
                                 tr_table_row(table, found.rows.items[i])};
  return found;
}
