#include "sim/study/plot/filter.h"

#include "model/base/text.h"
#include "sim/study/plot/words.h"

#include <string.h>

const tr_variable *tr_find_variable(const tr_table *table, const char *typed, tr_error *error) {
  const tr_column *column = tr_results_column(table->results, typed, error);
  return column ? &table->variables[column - table->results->columns.items] : NULL;
}

/* The very name if there is one, else one that is spelt alike; -1 matches no row. */
static double find_name(const tr_variable *variable, const char *typed) {
  int64_t found = -1;
  for (int64_t i = 0; i < variable->names.count; i++)
    if (!strcmp(variable->names.items[i], typed) ||
        (found < 0 && tr_same_name(variable->names.items[i], typed)))
      found = i;
  return (double)found;
}

static bool parse_wanted(const tr_table *table, const tr_variable *variable, const char *typed,
                         double *wanted, tr_error *error) {
  tr_value value = {0};
  if (*typed && !tr_column_parse(table->arena, variable->column, typed, &value, error))
    return false;
  *wanted = !value.given                             ? NAN
            : variable->column->type == TR_TYPE_TEXT ? find_name(variable, value.text)
            : variable->column->type == TR_TYPE_REAL ? value.real
                                                     : (double)value.integer;
  return true;
}

/* Marks the rows that have the value. */
static bool mark(const tr_table *table, tr_rows rows, const tr_variable *variable,
                 const char *typed, bool *matches, tr_error *error) {
  double wanted;
  bool found = false;
  if (!parse_wanted(table, variable, typed, &wanted, error))
    return false;
  for (int64_t i = 0; i < rows.count; i++)
    if (tr_same_value(tr_at(variable, rows.items[i]), wanted))
      found = matches[i] = true;
  return found ||
         tr_refuse(error, "no row%s has that value; %s is one of: %.600s",
                   rows.count < table->rows.count ? " that the filters before leave" : "",
                   variable->column->name, tr_distinct_words(table->arena, rows, variable, 16));
}

static bool apply(const tr_table *table, const tr_variable *variable, const tr_setting *filters,
                  int64_t count, tr_rows *rows, tr_error *error) {
  bool *matches = TR_ARRAY(table->arena, bool, rows->count);
  for (const tr_setting *filter = filters; filter < filters + count; filter++)
    if (tr_find_variable(table, filter->path, error) == variable &&
        !mark(table, *rows, variable, filter->value, matches, error))
      return tr_error_at(error, "--where %.100s=%.100s", filter->path, filter->value);
  tr_rows kept = {0};
  for (int64_t i = 0; i < rows->count; i++)
    if (matches[i])
      *TR_PUSH(table->arena, &kept) = rows->items[i];
  *rows = kept;
  return true;
}

bool tr_filter_rows(const tr_table *table, const tr_setting *filters, int64_t count, tr_rows *rows,
                    tr_error *error) {
  *rows = table->rows;
  for (int64_t i = 0; i < count; i++) {
    const tr_variable *variable = tr_find_variable(table, filters[i].path, error);
    if (!variable)
      return tr_error_at(error, "--where");
    if (!apply(table, variable, filters, count, rows, error))
      return false;
  }
  return true;
}
