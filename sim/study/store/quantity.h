/* Machine settings as numbers. The setting's own unit tells what kind of quantity it is. */
#pragma once

#include "model/base/units.h"

typedef struct {
  double value; /* in the dimension's base unit */
  tr_dimension dimension;
} tr_quantity;

/* False if the text is no number, with or without a unit. */
bool tr_read_quantity(const char *text, tr_quantity *quantity);

/* A column holds a quantity in the unit that the answers use, such as us or GB/s. */
const char *tr_column_unit(tr_dimension dimension); /* NULL for TR_UNITLESS */
double tr_in_column_unit(tr_quantity quantity);

/* What follows the number, such as "Gb/s"; empty if nothing does. */
const char *tr_typed_unit(tr_arena *arena, const char *text);

/* The value in this unit, if that reads back exactly; else as tr_format_quantity gives it. */
const char *tr_format_in_unit(tr_arena *arena, tr_quantity quantity, const char *unit);

/* Rounds off what arithmetic has added, so that 0.1 + 0.2 is the 0.3 that a user types. */
double tr_as_typed(double value);
