/* Pipeline schedules in PyTorch's CSV form. */
#include "model/base/file.h"
#include "model/base/text.h"
#include "sim/study/input/input.h"
#include "sim/study/measure/csv_split.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Moves `text` past the number. */
static bool take_number(const char **text, int *number) {
  enum { MOST = 1 << 24 };
  char *end;
  long value = isdigit((unsigned char)**text) ? strtol(*text, &end, 10) : -1;
  if (value < 0 || value > MOST)
    return false;
  *number = (int)value;
  *text = end;
  return true;
}

static bool take_word(const char **text, const char *word) {
  const char *start = *text + strspn(*text, " ");
  if (strncasecmp(start, word, strlen(word)) != 0)
    return false;
  *text = start + strlen(word);
  *text += strspn(*text, " ");
  return true;
}

/* Such as 2F0. */
static bool take_half(const char **text, tr_listed_pass *pass) {
  assert(pass->count < 2);
  tr_chunk_pass *half = &pass->halves[pass->count];
  const char *letters = TR_PHASE_LETTERS;
  if (!take_number(text, &half->chunk) || !**text)
    return false;
  const char *letter = strchr(letters, toupper((unsigned char)*(*text)++));
  half->phase = letter ? (tr_phase)(letter - letters) : TR_FORWARD_PHASE;
  return letter && take_number(text, &pass->microbatches[pass->count++]);
}

/* The lowering adds the transfers and the sharding's own. */
static bool is_transfer(const char *cell) {
  static const char *const kinds[] = {"SEND_F",  "RECV_F",  "SEND_B",      "RECV_B",
                                      "UNSHARD", "RESHARD", "REDUCE_GRAD", NULL};
  int number;
  for (const char *const *kind = kinds; *kind; kind++) {
    const char *rest = cell;
    if (take_number(&rest, &number) && take_word(&rest, *kind))
      return !*rest || (take_number(&rest, &number) && !*rest);
  }
  return false;
}

static bool parse_pass(const char *cell, tr_listed_pass *pass) {
  if (!take_word(&cell, "("))
    return take_half(&cell, pass) && !*cell;
  bool is_pair = take_half(&cell, pass) && take_word(&cell, ";") && take_half(&cell, pass) &&
                 take_word(&cell, ")") && take_word(&cell, "OVERLAP_F_B") && !*cell;
  return is_pair && pass->halves[0].phase == TR_FORWARD_PHASE &&
         (pass->halves[1].phase == TR_BACKWARD_PHASE || pass->halves[1].phase == TR_INPUT_PHASE);
}

static bool read_row(tr_arena *arena, const tr_csv_record *row, tr_listed_passes *passes,
                     tr_error *error) {
  for (int64_t i = 0; i < row->cells.count; i++) {
    const char *cell = row->cells.items[i];
    if (*cell && !is_transfer(cell) && !parse_pass(cell, TR_PUSH(arena, passes)))
      return tr_refuse(
          error,
          "'%.60s' is no pass; a cell is a stage, F, B, I or W, and a microbatch, such as "
          "2F0, or a pair such as (0F3;3B1)OVERLAP_F_B",
          cell);
  }
  return true;
}

/* A spreadsheet may have saved it. Only a pair, in its brackets, holds any of these itself. */
static char delimiter_of(const char *text) {
  for (bool in_pair = false; *text; text++) {
    in_pair = *text == '(' || (in_pair && *text != ')');
    if (!in_pair && strchr(",;\t", *text))
      return *text;
  }
  return ',';
}

const tr_pipeline_order *tr_parse_pipeline(tr_arena *arena, const char *name, const char *text,
                                           tr_error *error) {
  int line = 1;
  for (; tr_is_csv_comment(text) || tr_starts_with(text, "sep=");
       line++) /* the second is Excel's */
    text = tr_next_line(text);
  tr_csv_records rows = tr_split_csv(arena, text, delimiter_of(text), line, INT_MAX);
  if (rows.malformed_line || !rows.list.count || rows.cell_count > TR_MAX_CSV_CELLS) {
    tr_refuse(error, "%s: %s", name,
              rows.malformed_line
                  ? tr_format(arena, "line %d has a stray quote", rows.malformed_line)
              : rows.list.count ? "too many cells"
                                : "no rows; the file needs one for each rank");
    return NULL;
  }
  tr_listed_passes *stages = TR_ARRAY(arena, tr_listed_passes, rows.list.count);
  for (int64_t i = 0; i < rows.list.count; i++)
    if (!read_row(arena, &rows.list.items[i], &stages[i], error)) {
      tr_error_prefix(error, "%s:%d", name, rows.list.items[i].line);
      return NULL;
    }
  const tr_pipeline_order *order =
      tr_order_listed_passes(arena, stages, (int)rows.list.count, error);
  if (!order)
    tr_error_prefix(error, "%s", name);
  return order;
}

const tr_pipeline_order *tr_read_pipeline(tr_arena *arena, const char *path, tr_error *error) {
  const char *text = tr_read_text(arena, path, error);
  return text ? tr_parse_pipeline(arena, path, text, error) : NULL;
}
