/* CSV files as spreadsheets save them, and CSV output that a spreadsheet cannot take for formulas.
 *
 * The reader is told which columns it knows, a compulsory one first. The header is the first row
 * that names it and two more, or else the row that names most. The delimiter (comma, semicolon, tab
 * or bar) is the one that reveals it. Rows above the header, empty rows, # comments and repeats of
 * the header are left out. */
#pragma once

#include "model/base/arena.h"

#include <stdio.h>

typedef struct {
  int line;           /* where the row begins, from 1 */
  const char **cells; /* one for each column, without the space around it; "" if blank */
} tr_csv_row;

typedef struct {
  const char *path;
  int column_count;
  tr_csv_row header;  /* as typed */
  const char **names; /* the header as names: "Time (µs)" is time_us */
  TR_LIST(tr_csv_row) rows;
  char decimal_mark; /* '.' or ',' if the known columns' numbers show which; else 0 */
  char delimiter;
} tr_csv;

/* `known` ends with NULL. A file with no header, a repeated column or a row wider than the header
 * is refused. */
bool tr_read_csv(tr_arena *arena, const char *path, const char *const *known, tr_csv *table,
                 tr_error *error);
bool tr_parse_csv(tr_arena *arena, const char *path, const char *text, const char *const *known,
                  tr_csv *table, tr_error *error);

/* Lower case, with one _ for each run of spaces, dashes, brackets and # marks. */
const char *tr_column_name(tr_arena *arena, const char *typed);

/* The index of the column with this name, or -1. */
int tr_csv_column(const tr_csv *table, const char *name);

/* A cell for the parsers of model/base/units.h: with a decimal point and no thousands separators.
 * Refuses a number such as 1,234 where neither the file nor `whole` says which mark it has. The
 * error leaves the place to the caller. Text that is no number comes back as it is. */
const char *tr_csv_number(tr_arena *arena, const tr_csv *table, const char *cell, bool whole,
                          tr_error *error);

/* Writes one row. Text that begins like a formula gets a leading apostrophe. */
void tr_write_csv_row(FILE *stream, const char *const *cells, int count);
