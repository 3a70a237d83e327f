/* Sparsity patterns from Matrix Market files:
 *
 *   %%MatrixMarket matrix coordinate FIELD SYMMETRY
 *   ROWS COLS ENTRIES
 *   ROW COL [VALUE]        one line an entry, counting from 1 */
#include "model/base/file.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/ops/question/field.h"
#include "sim/study/input/input.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { BANNER_WORDS = 5 };

typedef struct {
  char *rest; /* the text not yet read */
  int line;
  const char *words[BANNER_WORDS]; /* the first few of the line */
  int word_count;
  bool has_values, mirrored;
} scanner;

/* Splits the next line that is not blank into words; false at the end of the text. */
static bool next_line(scanner *in) {
  for (in->word_count = 0; !in->word_count && *in->rest; in->line++) {
    char *line = in->rest, *end = line + strcspn(line, "\r\n"), *place;
    in->rest = end + (tr_next_line(end) - end);
    *end = '\0';
    for (; (line = strtok_r(line, " \t", &place)); line = NULL, in->word_count++)
      if (in->word_count < BANNER_WORDS)
        in->words[in->word_count] = line;
  }
  return in->word_count;
}

static bool next_data_line(scanner *in) {
  while (next_line(in))
    if (in->words[0][0] != '%')
      return true;
  return false;
}

static bool read_banner(scanner *in, tr_error *error) {
  static const char *const fields[] = {"pattern", "real", "integer", NULL};
  static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", NULL};
  if (!next_line(in) || in->word_count != BANNER_WORDS ||
      !tr_same_name(in->words[0], "%%MatrixMarket") || !tr_same_name(in->words[1], "matrix"))
    return tr_refuse(error, "a Matrix Market file begins with a line such as '%s'",
                     "%%MatrixMarket matrix coordinate pattern general");
  if (!tr_same_name(in->words[2], "coordinate"))
    return tr_refuse(error, "the format is '%.100s'; save the matrix as sparse, in 'coordinate'",
                     in->words[2]);
  int field, symmetry;
  if (!tr_choose_name("field", fields, in->words[3], &field, error) ||
      !tr_choose_name("symmetry", symmetries, in->words[4], &symmetry, error))
    return false;
  in->has_values = field > 0;
  in->mirrored = symmetry > 0;
  return true;
}

static bool read_word(const scanner *in, int word, const char *what, int64_t least, int64_t most,
                      int64_t *value, tr_error *error) {
  return tr_parse_integer(in->words[word], least, most, value, error) ||
         tr_error_at(error, "%s", what);
}

static bool read_sizes(scanner *in, tr_entries *pattern, int64_t *count, tr_error *error) {
  if (!next_data_line(in) || in->word_count != 3)
    return tr_refuse(error, "expected the sizes, as ROWS COLS ENTRIES");
  if (!read_word(in, 0, "rows", 1, TR_MAX_SIDE, &pattern->rows, error) ||
      !read_word(in, 1, "columns", 1, TR_MAX_SIDE, &pattern->cols, error) ||
      !read_word(in, 2, "entries", 0, TR_MAX_PATTERN_ENTRIES, count, error))
    return false;
  return !in->mirrored || pattern->rows == pattern->cols ||
         tr_refuse(error, "a symmetric matrix must be square; call this one general");
}

static bool read_entry(tr_arena *arena, const scanner *in, tr_entries *pattern, tr_error *error) {
  int64_t row, col;
  double value;
  if (in->word_count != 2 + in->has_values)
    return tr_refuse(error, "expected an entry, as ROW COL%s", in->has_values ? " VALUE" : "");
  if (!read_word(in, 0, "row", 1, pattern->rows, &row, error) ||
      !read_word(in, 1, "column", 1, pattern->cols, &col, error))
    return false;
  if (in->has_values && !tr_parse_real(in->words[2], &value, error))
    return tr_error_at(error, "value");
  *TR_PUSH(arena, &pattern->list) = (tr_entry){row - 1, col - 1};
  if (in->mirrored)
    *TR_PUSH(arena, &pattern->list) = (tr_entry){col - 1, row - 1};
  return true;
}

static bool read_file(tr_arena *arena, scanner *in, tr_entries *pattern, tr_error *error) {
  int64_t declared, found = 0;
  if (!read_banner(in, error) || !read_sizes(in, pattern, &declared, error))
    return false;
  for (; next_data_line(in); found++) {
    if (found == declared)
      return tr_refuse(error, "more entries than the %" PRId64 " that the sizes declare", declared);
    if (!read_entry(arena, in, pattern, error))
      return false;
    tr_advance_task(arena, found, declared);
  }
  return found == declared ||
         tr_refuse(error, "the file ends after %" PRId64 " of its %" PRId64 " entries", found,
                   declared);
}

/* It begins as "512, 2048, 104857". */
static bool is_smtx(const char *text) {
  text += strspn(text, " \t\r\n");
  return isdigit((unsigned char)*text) && text[strspn(text, "0123456789 \t")] == ',';
}

const tr_entries *tr_parse_pattern(tr_arena *arena, const char *name, const char *text,
                                   tr_error *error) {
  scanner in = {tr_copy_text(arena, text, strlen(text))};
  tr_entries *pattern = TR_NEW(arena, tr_entries);
  tr_begin_task(arena, "reading the pattern");
  bool read = is_smtx(text) ? tr_parse_smtx(arena, text, pattern, &in.line, error)
                            : read_file(arena, &in, pattern, error);
  tr_end_task(arena);
  if (!read) {
    tr_error_prefix(error, "%s:%d", name, in.line ? in.line : 1);
    return NULL;
  }
  tr_merge_entries(pattern);
  for (int64_t i = 0; i < pattern->list.count; i++)
    pattern->list.items[i].value = 1;
  return pattern;
}

const tr_entries *tr_read_pattern(tr_arena *arena, const char *path, tr_error *error) {
  const char *text = tr_read_text(arena, path, error);
  return text ? tr_parse_pattern(arena, path, text, error) : NULL;
}
