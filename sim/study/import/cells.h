/* An imported row: a map from a column's name to its text, as a measurement file holds it. */
#pragma once

#include "model/base/node.h"
#include "sim/ops/question/field.h"

/* NULL if the row has no such cell. */
static inline const char *tr_cell_text(const tr_node *row, const char *column) {
  return tr_node_text(tr_node_get(row, column));
}

/* 0 if the row has no such cell. */
double tr_cell_number(const tr_node *row, const char *column);

/* Each replaces what the cell held. The text is not copied; NULL leaves the row as it is. */
void tr_put_text(tr_arena *arena, tr_node *row, const char *column, const char *text);
void tr_put_integer(tr_arena *arena, tr_node *row, const char *column, int64_t value);
void tr_put_real(tr_arena *arena, tr_node *row, const char *column, double value);
void tr_put_bool(tr_arena *arena, tr_node *row, const char *column, bool value);

/* The cells that are fields of a question. */
bool tr_asked_cells(tr_arena *arena, const tr_node *row, tr_row *asked, tr_error *error);
