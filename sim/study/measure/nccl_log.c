#include "sim/study/measure/nccl_log.h"

#include "model/base/integer.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/measure/nccl_csv.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 4096 };

typedef struct {
  tr_nccl_reader tests;
  tr_nccl_cells row;       /* the one still open */
  tr_nccl_headings layout; /* of the rows that follow */
  tr_nccl_columns columns; /* in place of that, under a CSV header */
} reader;

static void close_row(reader *r, bool ends_mid_line) {
  if (!r->row.line)
    return;
  tr_nccl_result result = tr_nccl_read_row(&r->row);
  int whole = tr_nccl_whole_row(&r->row), before = r->tests.test.width;
  bool cut_short = result.cell_count < whole &&
                   (ends_mid_line ? result.cell_count != before
                                  : result.cell_count < tr_max(3, tr_min(whole, before)));
  tr_nccl_add_row(&r->tests, r->row.line, r->row.bytes, result, cut_short);
  r->row.line = 0;
}

static bool close_test(reader *r, tr_error *error) {
  close_row(r, false);
  return tr_nccl_close_test(&r->tests, error);
}

static const char *word_after(const tr_word_list *words, const char *word) {
  for (int64_t i = 0; i + 1 < words->count; i++)
    if (tr_same_name(words->items[i], word))
      return words->items[i + 1];
  return NULL;
}

/* The one program, such as all_reduce_perf, that a banner or an echoed command names; or NULL. */
static const char *program_in(const tr_word_list *words) {
  const char *program = NULL;
  for (int64_t i = 0; i < words->count; i++) {
    const char *word = tr_file_name(words->items[i]);
    const char *ending = strstr(word, "_perf");
    if (!ending || (ending[5] && strcmp(ending, "_perf_mpi") != 0))
      continue;
    if (program)
      return NULL;
    program = word;
  }
  return program;
}

/* "Rank 3 [Group 0] Pid 77 on HOST device 3" */
static void read_device(reader *r, const tr_word_list *words) {
  const char *group = word_after(words, "Group");
  tr_nccl_add_device(&r->tests, strtol(word_after(words, "Rank"), NULL, 10),
                     !group || strcmp(group, "0") == 0, word_after(words, "on"));
}

static void read_header(reader *r, const tr_word_list *words) {
  r->layout = tr_nccl_find_headings(r->tests.arena, words);
  if (word_after(words, "cputime"))
    r->tests.test.unusable = tr_nccl_host_time;
  if (word_after(words, "res"))
    r->tests.test.unusable =
        "its table is in milliseconds, from before 2019; run a newer nccl-tests";
}

static bool read_preamble(reader *r, const tr_word_list *words, tr_error *error) {
  const char *program = program_in(words);
  bool is_device = word_after(words, "Rank") && word_after(words, "Pid") && word_after(words, "on");
  bool is_banner = word_after(words, "nThread"), is_header = word_after(words, "algbw");
  if (!program && !is_device && !is_banner && !is_header)
    return true;
  if (!close_test(r, error))
    return false;
  if (program || is_banner) { /* forgets a run that died before its first row */
    r->tests.test = (tr_nccl_test){.program = program ? program : r->tests.test.program};
    r->layout = (tr_nccl_headings){0};
  }
  if (is_device)
    read_device(r, words);
  if (is_header)
    read_header(r, words);
  return true;
}

static bool read_words(reader *r, char *text, int line, tr_error *error) {
  tr_arena *arena = r->tests.arena;
  tr_nccl_test *test = &r->tests.test;
  bool concludes = strstr(text, "test concluded");
  bool failed = strstr(text, "Out of bounds values") && strstr(text, "FAILED");
  tr_word_list words = tr_nccl_words(arena, text, &test->hosts);
  tr_nccl_cells row;
  if (tr_nccl_begin_row(arena, &words, line, &row)) {
    close_row(r, false);
    r->row = row;
    r->row.layout = r->layout;
  } else if (failed) {
    close_row(r, false);
    if (!test->has_wrong_row)
      test->unusable = tr_nccl_failed;
  } else if (concludes) {
    bool closed = close_test(r, error);
    *test = (tr_nccl_test){0};
    return closed;
  } else if (!tr_nccl_continue_row(arena, &words, &r->row)) {
    return read_preamble(r, &words, error);
  }
  return true;
}

static bool read_line(reader *r, char *text, int line, tr_error *error) {
  bool is_row = false;
  if (tr_nccl_csv_header(r->tests.arena, text, &r->columns))
    return close_test(r, error);
  if (r->columns.table.delimiter &&
      !tr_nccl_csv_row(&r->tests, &r->columns, text, line, &is_row, error))
    return false;
  return is_row || read_words(r, text, line, error);
}

static bool read_lines(reader *r, const char *whole, tr_error *error) {
  tr_arena *arena = r->tests.arena;
  int64_t size = (int64_t)strlen(whole);
  const char *text = whole;
  bool read = true;
  tr_begin_task(arena, "reading nccl-tests");
  for (int line = 1; read && *text; line++, text = tr_next_line(text)) {
    size_t length = strcspn(text, "\r\n");
    read =
        read_line(r, tr_copy_text(arena, text, length < MAX_LINE ? length : MAX_LINE), line, error);
    if (read && !text[length] && r->row.line == line)
      close_row(r, true);
    tr_advance_task(arena, text - whole, size);
  }
  tr_end_task(arena);
  return read;
}

static bool is_json(const char *text) {
  text += strspn(text, " \t\r\n");
  return *text == '{' && strstr(text, "\"results\"");
}

bool tr_parse_nccl_log(tr_arena *arena, const char *name, const char *text,
                       const tr_nccl_run *hints, tr_nccl_log *log, tr_error *error) {
  reader r = {{arena, name, hints, log}};
  *log = (tr_nccl_log){0};
  if (!(is_json(text) ? tr_nccl_read_json(&r.tests, text, error) : read_lines(&r, text, error)) ||
      !close_test(&r, error))
    return false;
  if (log->rows.count)
    return true;
  return log->skipped
             ? tr_refuse(error, "%s: no usable rows: all %d were skipped", name, log->skipped)
             : tr_refuse(error,
                         "%s: it is no log or launch script of Megatron-LM or torchtitan, is no "
                         "profiler trace, and has no rows of an nccl-tests table (size, count, "
                         "type, time, algbw, busbw)",
                         name);
}
