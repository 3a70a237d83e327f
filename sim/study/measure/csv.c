#include "sim/study/measure/csv.h"

#include "model/base/file.h"
#include "model/base/text.h"
#include "sim/study/measure/csv_split.h"
#include "sim/study/measure/numeral.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 1000 };

/* A header lies within the first lines, may be wrapped over a few, and is sure with a few names. */
enum { HEADER_WITHIN_LINES = 100, HEADER_LINES = 8, SURE_NAMES = 3 };

const char *tr_column_name(tr_arena *arena, const char *typed) {
  char *name = TR_ARRAY(arena, char, (int64_t)strlen(typed) + 1), *end = name;
  for (bool gap = false; *typed; typed++) {
    if (strchr(" \t\r\n-_()[]#", *typed)) {
      gap = end > name;
      continue;
    }
    if (gap)
      *end++ = '_';
    gap = false;
    bool micro = tr_starts_with(typed, "µ") || tr_starts_with(typed, "μ");
    *end++ = (char)(micro ? 'u' : tolower((unsigned char)*typed));
    typed += micro;
  }
  return name;
}

/* How like a header the row at the start of `text` is; 0 for not at all. A comment comes last. Rows
 * that are surely headers tie, so that a later and wider one cannot hide the first table. */
static int header_score(tr_arena *arena, const char *text, char delimiter,
                        const char *const *known) {
  tr_arena *scratch = tr_arena_new(arena);
  tr_csv_records top = tr_split_csv(scratch, text, delimiter, 1, HEADER_LINES);
  tr_csv_record row =
      top.list.count && top.list.items[0].line == 1 ? top.list.items[0] : (tr_csv_record){0};
  int count = 0;
  bool has_first = false;
  for (int i = 0; i < row.cells.count && i < MAX_COLUMNS; i++) {
    int index = tr_find_name(known, tr_column_name(scratch, row.cells.items[i]));
    count += index >= 0;
    has_first = has_first || index == 0;
  }
  tr_arena_free(scratch);
  int score = has_first && count >= SURE_NAMES ? MAX_COLUMNS + 1 : count;
  return score && !tr_is_csv_comment(text) ? score + MAX_COLUMNS + 1 : score;
}

/* Sets the table's delimiter and the line of its header, and gives the text from there on. */
static const char *find_header(tr_arena *arena, const char *text, const char *const *known,
                               tr_csv *table, tr_error *error) {
  const char *header = NULL;
  int best = 0;
  for (int line = 1; *text && line <= HEADER_WITHIN_LINES; line++, text = tr_next_line(text))
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
      int score = header_score(arena, text, *delimiter, known);
      if (score <= best)
        continue;
      best = score;
      header = text;
      table->delimiter = *delimiter;
      table->header.line = line;
    }
  if (!header)
    tr_refuse(error,
              "%s: the column %s is missing, or the whole header row; name the columns between "
              "commas, semicolons or tabs",
              table->path, known[0]);
  return header;
}

static bool take_header(tr_arena *arena, const tr_csv_record *row, tr_csv *table, tr_error *error) {
  if (row->cells.count > MAX_COLUMNS)
    return tr_refuse(error, "%s:%d: too many columns: at most %d", table->path, row->line,
                     MAX_COLUMNS);
  table->header.cells = row->cells.items;
  table->names = TR_ARRAY(arena, const char *, row->cells.count);
  while (table->column_count < row->cells.count) {
    const char *name = tr_column_name(arena, row->cells.items[table->column_count]);
    if (*name && tr_csv_column(table, name) >= 0)
      return tr_refuse(error, "%s:%d: two columns are named '%.100s'; rename or remove one",
                       table->path, row->line, name);
    table->names[table->column_count++] = name;
  }
  return true;
}

static bool repeats_header(const tr_csv_record *row, const tr_csv *table) {
  bool same = row->cells.count == table->column_count;
  for (int i = 0; same && i < table->column_count; i++)
    same = tr_same_name(row->cells.items[i], table->header.cells[i]);
  return same;
}

static bool is_header(const tr_csv_record *row, const char *const *known) {
  int count = 0;
  for (int64_t i = 0; i < row->cells.count; i++)
    count += isalpha((unsigned char)*row->cells.items[i]) &&
             tr_find_name(known, row->cells.items[i]) >= 0;
  return count >= SURE_NAMES;
}

static bool take_row(tr_arena *arena, const tr_csv_record *row, const char *const *known,
                     tr_csv *table, tr_error *error) {
  if (repeats_header(row, table))
    return true;
  if (is_header(row, known))
    return tr_refuse(
        error,
        "%s:%d: a second header, unlike that of line %d; save each table as a file of its own",
        table->path, row->line, table->header.line);
  if (row->cells.count > table->column_count)
    return tr_refuse(error,
                     "%s:%d: the row has %d cells but the header names %d; name every column, and "
                     "quote a cell that holds the delimiter",
                     table->path, row->line, (int)row->cells.count, table->column_count);
  const char **cells = TR_ARRAY(arena, const char *, table->column_count);
  for (int i = 0; i < table->column_count; i++)
    cells[i] = i < row->cells.count ? row->cells.items[i] : "";
  *TR_PUSH(arena, &table->rows) = (tr_csv_row){row->line, cells};
  return true;
}

static char find_decimal_mark(const tr_csv *table, const char *const *known) {
  bool point = false, comma = false;
  for (int column = 0; column < table->column_count; column++) {
    if (tr_find_name(known, table->names[column]) < 0)
      continue;
    for (int64_t i = 0; i < table->rows.count; i++) {
      const char *cell = table->rows.items[i].cells[column];
      bool with_point = tr_is_numeral(cell, '.'), with_comma = tr_is_numeral(cell, ',');
      point = point || (with_point && !with_comma);
      comma = comma || (with_comma && !with_point);
    }
  }
  return (char)(point == comma ? 0 : point ? '.' : ',');
}

bool tr_read_csv(tr_arena *arena, const char *path, const char *const *known, tr_csv *table,
                 tr_error *error) {
  const char *text = tr_read_text(arena, path, error);
  return text && tr_parse_csv(arena, path, text, known, table, error);
}

bool tr_parse_csv(tr_arena *arena, const char *path, const char *text, const char *const *known,
                  tr_csv *table, tr_error *error) {
  *table = (tr_csv){path};
  if (!(text = find_header(arena, text, known, table, error)))
    return false;
  tr_csv_records all = tr_split_csv(arena, text, table->delimiter, table->header.line, INT_MAX);
  if (all.malformed_line)
    return tr_refuse(error,
                     "%s:%d: a stray or unclosed quote; put the whole cell in quotes, and double "
                     "the quotes inside it",
                     path, all.malformed_line);
  if (all.cell_count > TR_MAX_CSV_CELLS ||
      all.list.count * all.list.items[0].cells.count > TR_MAX_CSV_CELLS)
    return tr_refuse(error, "%s: too many cells: at most %d; split the file", path,
                     TR_MAX_CSV_CELLS);
  if (!take_header(arena, &all.list.items[0], table, error))
    return false;
  for (int64_t i = 1; i < all.list.count; i++)
    if (!take_row(arena, &all.list.items[i], known, table, error))
      return false;
  table->decimal_mark = find_decimal_mark(table, known);
  return true;
}

int tr_csv_column(const tr_csv *table, const char *name) {
  for (int i = 0; i < table->column_count; i++)
    if (tr_same_name(table->names[i], name))
      return i;
  return -1;
}

const char *tr_csv_number(tr_arena *arena, const tr_csv *table, const char *cell, bool whole,
                          tr_error *error) {
  if (cell[strspn(cell, "0123456789")] == 0)
    return cell;
  bool with_point = tr_is_numeral(cell, '.'), with_comma = tr_is_numeral(cell, ',');
  if (!with_point && !with_comma)
    return cell;
  if (with_point != with_comma || !strpbrk(cell, ".,"))
    return tr_plain_numeral(arena, cell, with_point ? '.' : ',');
  if (table->decimal_mark)
    return tr_plain_numeral(arena, cell, table->decimal_mark);
  const char *mark = strpbrk(cell, ".,");
  char usual_mark = table->delimiter == ';' ? ',' : '.';
  if (*mark == usual_mark && (!whole || table->delimiter == ','))
    return tr_plain_numeral(arena, cell, usual_mark);
  if (whole && *mark != usual_mark && strcmp(mark + 1, "000") != 0 && strlen(mark) == 4)
    return tr_plain_numeral(arena, cell, usual_mark);
  tr_refuse(error,
            "'%.100s' is ambiguous: '%c' may mark decimals or thousands; save the file without "
            "thousands separators, or with another number of decimals",
            cell, *mark);
  return NULL;
}

static bool begins_like_formula(const char *cell) {
  char *end;
  (void)strtod(cell, &end);
  return *cell && strchr("=+-@\t\r", *cell) && *end;
}

void tr_write_csv_row(FILE *stream, const char *const *cells, int count) {
  for (int i = 0; i < count; i++) {
    bool quoted = strpbrk(cells[i], ",;\t\"\r\n") || *cells[i] == '#';
    fprintf(stream, "%s%s%s", i ? "," : "", quoted ? "\"" : "",
            begins_like_formula(cells[i]) ? "'" : "");
    for (const char *letter = cells[i]; *letter; letter++) {
      if (*letter == '"')
        fputc('"', stream);
      fputc(*letter, stream);
    }
    fputs(quoted ? "\"" : "", stream);
  }
  fputc('\n', stream);
}
