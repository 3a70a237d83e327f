#include "sim/study/measure/csv_split.h"

#include "model/base/file.h"
#include "model/base/text.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

typedef struct {
  tr_arena *arena;
  tr_csv_record open;
  tr_csv_records done;
  char delimiter;
  const char *first_line, *last_line; /* of the open record */
} splitter;

static void take_cell(void *text, size_t length, void *context) {
  splitter *s = context;
  const char *start = text;
  if (++s->done.cell_count > TR_MAX_CSV_CELLS)
    return;
  for (; length && isspace((unsigned char)*start); length--)
    start++;
  while (length && isspace((unsigned char)start[length - 1]))
    length--;
  *TR_PUSH(s->arena, &s->open.cells) = length ? tr_copy_text(s->arena, start, length) : "";
}

/* A space follows the commas of prose, so such ones count only where all the delimiters have it. */
static int64_t count_cells(const splitter *s, const char *line) {
  const char *first = strchr(s->first_line, s->delimiter);
  bool spaced = first && first[1] == ' ';
  int64_t cells = 1;
  for (; !strchr("\r\n", *line); line++)
    cells += *line == s->delimiter && (spaced || line[1] != ' ');
  return cells;
}

/* Two stray quotes, such as ditto marks, make one valid cell of all the rows between them. */
static bool swallows_rows(const splitter *s) {
  int64_t cells = s->open.cells.count;
  return s->last_line != s->first_line && cells > 2 && count_cells(s, s->first_line) >= cells &&
         count_cells(s, s->last_line) >= cells;
}

static void take_record(int terminator, void *context) {
  (void)terminator;
  splitter *s = context;
  if (swallows_rows(s))
    s->done.malformed_line = s->open.line;
  while (s->open.cells.count && !*s->open.cells.items[s->open.cells.count - 1])
    s->open.cells.count--;
  if (s->open.cells.count)
    *TR_PUSH(s->arena, &s->done.list) = s->open;
  s->open = (tr_csv_record){0};
}

bool tr_is_csv_comment(const char *line) {
  if (*line != '#')
    return false;
  char after_capitals = line[1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")];
  return !isdigit((unsigned char)line[1]) && !tr_starts_with(line, "#N/A") &&
         after_capitals != '!' && after_capitals != '?';
}

/* Blank, or a rule or a fence of Markdown's. */
static bool is_decoration(const char *line) {
  return strspn(line, " \t|:-`") == strcspn(line, "\r\n");
}

/* Feeds libcsv a line at a time, so that each record knows its line. */
tr_csv_records tr_split_csv(tr_arena *arena, const char *text, char delimiter, int first_line,
                            int last_line) {
  splitter s = {arena, .delimiter = delimiter};
  struct csv_parser parser;
  bool malformed = false;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, (unsigned char)delimiter);
  for (int line = first_line; *text && line <= last_line && !malformed && !s.done.malformed_line;
       line++) {
    text = tr_after_byte_order_mark(text); /* files joined with cat have one each */
    size_t length = (size_t)(tr_next_line(text) - text);
    if (!s.open.line && !is_decoration(text) && (line == first_line || !tr_is_csv_comment(text))) {
      s.open.line = line;
      s.first_line = text;
    }
    s.last_line = text;
    if (s.open.line)
      malformed = csv_parse(&parser, text, length, take_cell, take_record, &s) < length;
    text += length;
  }
  if (malformed || csv_fini(&parser, take_cell, take_record, &s) != 0)
    s.done.malformed_line = s.open.line;
  csv_free(&parser);
  return s.done;
}
