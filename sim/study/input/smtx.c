/* Sparsity patterns as the Deep Learning Matrix Collection keeps them, in compressed rows:
 *
 *   ROWS, COLS, ENTRIES
 *   OFFSET...              ROWS + 1 of them: where each row's entries start, then ENTRIES
 *   COL...                 one an entry, counting from 0 */
#include "model/base/task.h"
#include "model/base/units.h"
#include "sim/ops/question/field.h"
#include "sim/study/input/input.h"

#include <inttypes.h>
#include <string.h>

#define GAPS ", \t\r\n"

typedef struct {
  const char *rest; /* the text not yet read */
  int line;
} scanner;

static bool has_more(scanner *in) {
  const char *next = in->rest + strspn(in->rest, GAPS);
  for (; *next && in->rest < next; in->rest++)
    in->line += *in->rest == '\n' || (*in->rest == '\r' && in->rest[1] != '\n');
  return *next;
}

static bool read_number(scanner *in, const char *what, int64_t least, int64_t most, int64_t *value,
                        tr_error *error) {
  if (!has_more(in))
    return tr_refuse(error, "the file ends before its last %s", what);
  char word[64] = "";
  size_t length = strcspn(in->rest, GAPS);
  memcpy(word, in->rest, length < sizeof word ? length : sizeof word - 1);
  in->rest += length;
  return tr_parse_integer(word, least, most, value, error) || tr_error_at(error, "%s", what);
}

typedef TR_LIST(int64_t) offsets;

static bool read_offsets(tr_arena *arena, scanner *in, int64_t rows, int64_t count, offsets *starts,
                         tr_error *error) {
  for (int64_t row = 0, start = 0; row <= rows; row++) {
    if (!read_number(in, "row offset", row == rows ? count : start, row ? count : 0, &start, error))
      return false;
    *TR_PUSH(arena, starts) = start;
  }
  return true;
}

static bool read_file(tr_arena *arena, scanner *in, tr_entries *pattern, tr_error *error) {
  int64_t count, col;
  offsets starts = {0};
  if (!read_number(in, "rows", 1, TR_MAX_SIDE, &pattern->rows, error) ||
      !read_number(in, "columns", 1, TR_MAX_SIDE, &pattern->cols, error) ||
      !read_number(in, "entries", 0, TR_MAX_PATTERN_ENTRIES, &count, error) ||
      !read_offsets(arena, in, pattern->rows, count, &starts, error))
    return false;
  for (int64_t row = 0; row + 1 < starts.count; row++)
    while (pattern->list.count < starts.items[row + 1]) {
      if (!read_number(in, "column", 0, pattern->cols - 1, &col, error))
        return false;
      *TR_PUSH(arena, &pattern->list) = (tr_entry){row, col};
      tr_advance_task(arena, pattern->list.count, count);
    }
  return !has_more(in) ||
         tr_refuse(error, "more entries than the %" PRId64 " that the sizes declare", count);
}

bool tr_parse_smtx(tr_arena *arena, const char *text, tr_entries *pattern, int *line,
                   tr_error *error) {
  scanner in = {text, 1};
  bool read = read_file(arena, &in, pattern, error);
  *line = in.line;
  return read;
}
