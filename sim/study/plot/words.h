/* What pictures and reports call a table's columns and values. */
#pragma once

#include "sim/study/plot/table.h"

/* "8192", "ring", "1.37 ms" or "not set". */
const char *tr_value_words(tr_arena *arena, const tr_variable *variable, int64_t row);

/* "machine = h100-sxm, ranks = 8". */
const char *tr_row_words(tr_arena *arena, tr_variables variables, int64_t row);

/* "tp, pp and dp". */
const char *tr_name_words(tr_arena *arena, tr_variables variables);

/* The distinct values, ascending; beyond `most` of them, the first few and the last. */
const char *tr_distinct_words(tr_arena *arena, tr_rows rows, const tr_variable *variable,
                              int64_t most);

/* "1 row" or "12 rows". */
const char *tr_count_words(tr_arena *arena, int64_t count, const char *noun);

/* "predicted time" for time_us; a field that can be asked goes by its name. */
const char *tr_variable_words(const tr_table *table, tr_rows rows, const tr_variable *variable);

/* Those that the row has, with a value other than its op's default. */
tr_variables tr_unusual(const tr_table *table, tr_variables variables, int64_t row);

/* The fields and settings that all the rows share, without the op and the defaults. */
const char *tr_shared_words(const tr_table *table, tr_rows rows);
