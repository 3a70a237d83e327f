#include "sim/study/import/cells.h"

#include "model/base/text.h"

#include <inttypes.h>
#include <stdlib.h>

double tr_cell_number(const tr_node *row, const char *column) {
  const char *text = tr_cell_text(row, column);
  return text ? strtod(text, NULL) : 0;
}

void tr_put_text(tr_arena *arena, tr_node *row, const char *column, const char *text) {
  tr_node *cell = tr_node_get(row, column);
  if (text && cell)
    cell->text = text;
  else if (text)
    tr_add_text(arena, row, column, text);
}

void tr_put_integer(tr_arena *arena, tr_node *row, const char *column, int64_t value) {
  tr_put_text(arena, row, column, tr_format(arena, "%" PRId64, value));
}

void tr_put_real(tr_arena *arena, tr_node *row, const char *column, double value) {
  tr_put_text(arena, row, column, tr_format(arena, "%.10g", value));
}

void tr_put_bool(tr_arena *arena, tr_node *row, const char *column, bool value) {
  tr_put_text(arena, row, column, value ? "true" : "false");
}

bool tr_asked_cells(tr_arena *arena, const tr_node *row, tr_row *asked, tr_error *error) {
  *asked = (tr_row){0};
  for (int64_t i = 0; i < row->children.count; i++) {
    const tr_node *cell = row->children.items[i];
    int field = tr_find_field(cell->key);
    if (field >= 0 && field < TR_FIRST_ANSWER_FIELD &&
        !tr_parse_value(arena, (tr_field_id)field, cell->text, &asked->values[field], error))
      return false;
  }
  return true;
}
