/* Picks a table's rows by FIELD=VALUE. */
#pragma once

#include "model/machine/machine_file.h"
#include "sim/study/plot/table.h"

/* The variable for a column's name as people type it. The refusal names the nearest. */
const tr_variable *tr_find_variable(const tr_table *table, const char *typed, tr_error *error);

/* A row is kept if, for each field named, it has one of the values given; an empty value asks for
 * the rows without one. A value that no row has is refused, with those that there are. */
bool tr_filter_rows(const tr_table *table, const tr_setting *filters, int64_t count, tr_rows *rows,
                    tr_error *error);
