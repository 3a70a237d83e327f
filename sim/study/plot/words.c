#include "sim/study/plot/words.h"

#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/ops/question/op.h"
#include "sim/study/plot/axis.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_SPLIT = 11 };

/* A long split of the layers by its runs: 2+3+3+3+3+1 is 2+4×3+1. */
static const char *split_words(tr_arena *arena, const char *split) {
  tr_string words = {arena};
  for (const char *run = split, *next; *run; run = next + (*next == '+')) {
    size_t length = strcspn(run, "+");
    int count = 1;
    for (next = run + length;
         *next && strcspn(next + 1, "+") == length && strncmp(next + 1, run, length) == 0;
         next += length + 1)
      count++;
    tr_concat(&words, "%s%s%.*s", run > split ? "+" : "",
              count > 1 ? tr_format(arena, "%d×", count) : "", (int)length, run);
  }
  return strlen(split) > LONGEST_SPLIT ? words.bytes : split;
}

const char *tr_value_words(tr_arena *arena, const tr_variable *variable, int64_t row) {
  double value = tr_at(variable, row);
  if (isnan(value))
    return "not set";
  if (variable->column->field == TR_LAYER_SPLIT)
    return split_words(arena, variable->names.items[(int64_t)value]);
  if (tr_is_share(variable))
    return tr_format(arena, "%.1f%%", 100 * value);
  if (tr_is_named(variable))
    return variable->names.items[(int64_t)value];
  return tr_is_asked(variable) ? tr_exact_amount(arena, value, variable->unit)
                               : tr_amount(arena, value, variable->unit, 4);
}

const char *tr_row_words(tr_arena *arena, tr_variables variables, int64_t row) {
  tr_string words = {arena};
  for (int64_t i = 0; i < variables.count; i++) {
    const tr_variable *variable = variables.items[i];
    if (!isnan(tr_at(variable, row)) || variables.count == 1)
      tr_concat_item(&words,
                     tr_format(arena, "%s\u00a0=\u00a0%s", variable->column->name,
                               tr_shortened(arena, tr_value_words(arena, variable, row), 64)));
  }
  return tr_string_text(&words);
}

const char *tr_name_words(tr_arena *arena, tr_variables variables) {
  tr_string words = {arena};
  for (int64_t i = 0; i < variables.count; i++)
    tr_concat(&words, "%s%s",
              !i                        ? ""
              : i + 1 < variables.count ? ", "
                                        : " and ",
              variables.items[i]->column->name);
  return tr_string_text(&words);
}

const char *tr_distinct_words(tr_arena *arena, tr_rows rows, const tr_variable *variable,
                              int64_t most) {
  tr_row_groups groups = tr_group_rows_by(arena, rows, variable);
  tr_string words = {arena};
  for (int64_t i = 0; i < groups.count; i++) {
    if (groups.count > most && i == most - 2) {
      tr_concat_item(&words, "…");
      i = groups.count - 1;
    }
    tr_concat_item(&words, tr_value_words(arena, variable, groups.items[i].items[0]));
  }
  if (groups.count > most)
    tr_concat(&words, " (%" PRId64 " values)", groups.count);
  return tr_string_text(&words);
}

const char *tr_count_words(tr_arena *arena, int64_t count, const char *noun) {
  return tr_format(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

/* NULL if the rows are of several ops. */
static const char *op_of(const tr_table *table, tr_rows rows) {
  const tr_variable *op = tr_table_field(table, TR_OP);
  return tr_varies(rows, op) ? NULL : tr_value_words(table->arena, op, rows.items[0]);
}

const char *tr_variable_words(const tr_table *table, tr_rows rows, const tr_variable *variable) {
  const tr_column *column = variable->column;
  const char *op = op_of(table, rows);
  if (column->field != TR_SPEEDUP)
    return column->role == TR_COLUMN_ANSWER ? column->help : column->name;
  if (!op)
    return "speed-up";
  return tr_format(table->arena, "speed-up over %s",
                   !strcmp(op, "transpose") ? "rows_first"
                   : !strcmp(op, "sparse")  ? "dense"
                                            : "serial");
}

static bool goes_without_saying(const tr_table *table, const tr_variable *variable, int64_t row) {
  tr_arena *arena = table->arena;
  tr_error ignored; /* a later program's op has no defaults that this one knows */
  const tr_op *op = tr_find_op(tr_value_words(arena, tr_table_field(table, TR_OP), row), &ignored);
  int field = variable->column->field;
  const char *value = tr_value_words(arena, variable, row);
  if (field < 0)
    return variable->column->role == TR_COLUMN_QUESTION && !strcmp(value, "1"); /* the revision */
  const tr_op_field *own = op ? tr_op_field_of(op, (tr_field_id)field) : NULL;
  return field == TR_OP || (own && own->preset && tr_same_name(own->preset, value));
}

tr_variables tr_unusual(const tr_table *table, tr_variables variables, int64_t row) {
  tr_variables kept = {0};
  for (int64_t i = 0; i < variables.count; i++)
    if (!isnan(tr_at(variables.items[i], row)) &&
        !goes_without_saying(table, variables.items[i], row))
      *TR_PUSH(table->arena, &kept) = variables.items[i];
  return kept;
}

_Static_assert(TR_LAYERS < TR_HIDDEN && TR_VOCAB < TR_ROPE_DIM && TR_ROPE_DIM < TR_SEQ,
               "the model's fields stand together");

/* What the model's name implies. Its layers stay, since they are what people override. */
static bool details_the_model(const tr_table *table, const tr_variable *variable, int64_t row) {
  int field = variable->column->field;
  return !isnan(tr_at(tr_table_field(table, TR_MODEL), row)) && field > TR_LAYERS &&
         field <= TR_ROPE_DIM;
}

const char *tr_shared_words(const tr_table *table, tr_rows rows) {
  int64_t row = rows.items[0];
  tr_variables shared = {0};
  for (int64_t i = 0; i < table->results->columns.count; i++) {
    const tr_variable *variable = &table->variables[i];
    if (tr_is_asked(variable) && !isnan(tr_at(variable, row)) && !tr_varies(rows, variable) &&
        !goes_without_saying(table, variable, row) && !details_the_model(table, variable, row))
      *TR_PUSH(table->arena, &shared) = variable;
  }
  return tr_row_words(table->arena, shared, row);
}
