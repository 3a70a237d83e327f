#include "sim/study/store/quantity.h"

#include "model/base/integer.h"
#include "model/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  double size; /* in the base unit */
} column_units[] = {
    [TR_UNITLESS] = {NULL, 1},
    [TR_IN_SECONDS] = {"us", 1e-6},
    [TR_IN_BYTES] = {"bytes", 1},
    [TR_IN_BYTES_PER_S] = {"GB/s", 1e9},
    [TR_IN_FLOPS_PER_S] = {"TFLOP/s", 1e12},
    [TR_IN_HERTZ] = {"GHz", 1e9},
    [TR_IN_CYCLES] = {"cycles", 1},
};

bool tr_read_quantity(const char *text, tr_quantity *quantity) {
  tr_error ignored;
  for (int dimension = 0; dimension < TR_COUNT(column_units); dimension++) {
    quantity->dimension = (tr_dimension)dimension;
    if (tr_parse_quantity(text, quantity->dimension, &quantity->value, &ignored))
      return true;
  }
  return false;
}

const char *tr_column_unit(tr_dimension dimension) {
  return column_units[dimension].name;
}

double tr_in_column_unit(tr_quantity quantity) {
  return tr_as_typed(quantity.value / column_units[quantity.dimension].size);
}

const char *tr_typed_unit(tr_arena *arena, const char *text) {
  char *unit;
  (void)strtod(text, &unit);
  unit += strspn(unit, " \t");
  return tr_copy_text(arena, unit, strcspn(unit, " \t"));
}

const char *tr_format_in_unit(tr_arena *arena, tr_quantity quantity, const char *unit) {
  tr_quantity one, read_back;
  const char *text = *unit && tr_read_quantity(tr_format(arena, "1 %s", unit), &one)
                         ? tr_format(arena, "%.14g %s", quantity.value / one.value, unit)
                         : "";
  return tr_read_quantity(text, &read_back) && read_back.value == quantity.value
             ? text
             : tr_format_quantity(arena, quantity.value, quantity.dimension);
}

double tr_as_typed(double value) {
  char text[32];
  snprintf(text, sizeof text, "%.14g", value);
  return strtod(text, NULL);
}
