#include "sim/study/measure/nccl_line.h"

#include "model/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CELLS_OF_A_PLACEMENT = 4, WITH_ITERATIONS = 8 };

static bool is_digits(const char *word) {
  return *word && !word[strspn(word, "0123456789")];
}

/* Of a colour code, or of a tag such as mpirun's [1,0]<stdout>: or torchrun's [rank0]:; else 0. */
static size_t tag_length(const char *text) {
  int length = 0;
  if (*text == '\x1b')
    sscanf(text, "\x1b%*[[0-9;]m%n", &length);
  if (*text == '[')
    sscanf(text, "[%*[a-z0-9,@-]]<std%*[outer]>:%n", &length);
  if (*text == '[' && !length)
    sscanf(text, "[%*[a-z0-9]]:%n", &length);
  return (size_t)length;
}

/* A launcher puts its tag before each write, even inside a number. */
static void remove_tags(char *line) {
  char *end = line;
  for (const char *next = line; *next;) {
    size_t length = tag_length(next);
    if (!length)
      *end++ = *next++;
    next += length;
  }
  *end = 0;
}

static bool is_gap(char letter) {
  return !isgraph((unsigned char)letter) || strchr("|#`*", letter);
}

/* NCCL writes "host:pid:thread [device] NCCL INFO ..." straight after whatever was printed last. */
static bool cut_message(char *line) {
  char *message = strstr(line, "NCCL INFO");
  message = message ? message : strstr(line, "NCCL WARN");
  if (!message)
    return false;
  *message = 0;
  char *device = strrchr(line, '[');
  if (device)
    *device = 0;
  return true;
}

static bool is_type(const char *word) {
  static const char *const stems[] = {"int", "uint", "half", "float", "double",
                                      "bf",  "f8",   "fp",   "char",  NULL};
  for (const char *const *stem = stems; *stem; stem++)
    if (strncasecmp(word, *stem, strlen(*stem)) == 0)
      return true;
  return false;
}

/* The cell at the start of a word that a message's host name ran into; "" if there is none. Only
 * the list of devices tells where a name that starts with a digit, as a container's may, begins. */
static const char *cell_before_host(char *word, const tr_word_list *hosts) {
  word[strcspn(word, ":")] = 0;
  size_t length = strlen(word), longest = 0;
  for (int64_t i = 0; i < hosts->count; i++) {
    size_t own = strlen(hosts->items[i]);
    if (own > longest && own <= length && strcmp(word + length - own, hosts->items[i]) == 0)
      longest = own;
  }
  word[length - longest] = 0;
  char *end = word;
  if (is_type(word))
    return word;
  if (tr_starts_with(word, "N/A"))
    end += 3;
  else if (!isalpha((unsigned char)*word))
    (void)strtod(word, &end);
  *end = 0;
  return word;
}

tr_word_list tr_nccl_words(tr_arena *arena, char *line, const tr_word_list *hosts) {
  tr_word_list words = {0};
  char *last_dropped = NULL;
  remove_tags(line);
  bool interrupted = cut_message(line);
  while (*line) {
    while (*line && is_gap(*line))
      line++;
    char *word = line;
    while (*line && !is_gap(*line))
      line++;
    if (*line)
      *line++ = 0;
    if (strchr(word, ':') || *word == '[') {
      last_dropped = word;
    } else if (*word) {
      last_dropped = NULL;
      *TR_PUSH(arena, &words) = word;
    }
  }
  if (interrupted && last_dropped && words.count && *cell_before_host(last_dropped, hosts))
    *TR_PUSH(arena, &words) = last_dropped;
  return words;
}

static double number_in(const char *word) {
  char *end;
  double number = strtod(word, &end);
  return *end ? NAN : number;
}

static bool is_cell(const char *word) {
  return tr_same_name(word, "N/A") || tr_same_name(word, "nan") || !isnan(number_in(word));
}

static void add_cells(tr_arena *arena, const tr_word_list *words, int64_t first,
                      tr_nccl_cells *row) {
  for (int64_t i = first; i < words->count && is_cell(words->items[i]); i++)
    *TR_PUSH(arena, &row->cells) = words->items[i];
}

/* Of the first such heading after `from`, counting from there; else 0. */
static int offset_of(const tr_word_list *header, int from, const char *heading) {
  for (int i = from + 1; i < header->count; i++)
    if (strncasecmp(header->items[i], heading, strlen(heading)) == 0 &&
        !isalpha((unsigned char)header->items[i][strlen(heading)]))
      return i - from;
  return 0;
}

tr_nccl_headings tr_nccl_find_headings(tr_arena *arena, const tr_word_list *header) {
  tr_word_list names = {0}; /* without the units, such as (us) */
  for (int64_t i = 0; i < header->count; i++)
    if (*header->items[i] != '(')
      *TR_PUSH(arena, &names) = header->items[i];
  int time = offset_of(&names, 0, "time"), wrong = offset_of(&names, time, "wrong");
  tr_nccl_headings found = {offset_of(&names, time, "algbw"), offset_of(&names, time, "busbw"),
                            wrong ? wrong : offset_of(&names, time, "error"),
                            offset_of(&names, time, "time")};
  return time && found.algbw && found.width ? found : (tr_nccl_headings){0};
}

/* Without a header, only their number tells that a row has the per-iteration columns. */
static tr_nccl_headings layout_of(const tr_nccl_cells *row) {
  bool wide = row->cells.count >= 2 * (int64_t)WITH_ITERATIONS;
  return row->layout.width
             ? row->layout
             : (tr_nccl_headings){1, 2, 3, wide ? WITH_ITERATIONS : CELLS_OF_A_PLACEMENT};
}

int tr_nccl_whole_row(const tr_nccl_cells *row) {
  return 2 * layout_of(row).width;
}

bool tr_nccl_begin_row(tr_arena *arena, const tr_word_list *words, int line, tr_nccl_cells *row) {
  for (int64_t i = 0; i + 2 < words->count; i++) {
    const char *const *word = words->items + i;
    if (!is_digits(word[0]) || !is_digits(word[1]) || !is_type(word[2]))
      continue;
    *row = (tr_nccl_cells){line, strtoll(word[0], NULL, 10)};
    bool has_redop = i + 3 < words->count && !is_cell(word[3]);
    add_cells(arena, words, i + 3 + has_redop, row);
    return true;
  }
  return false;
}

bool tr_nccl_continue_row(tr_arena *arena, const tr_word_list *words, tr_nccl_cells *row) {
  int64_t first = words->count;
  while (first > 0 && is_cell(words->items[first - 1]))
    first--;
  if (!row->line || row->cells.count >= tr_nccl_whole_row(row) ||
      words->count - first < CELLS_OF_A_PLACEMENT)
    return false;
  add_cells(arena, words, first, row);
  return true;
}

static double cell_at(const tr_nccl_cells *row, int64_t index) {
  return index < row->cells.count ? number_in(row->cells.items[index]) : NAN;
}

/* Is the cell a time, by the next one? algbw = size / time, to two decimals. */
static bool explains_bandwidth(const tr_nccl_cells *row, int64_t index) {
  double gbps = (double)row->bytes / cell_at(row, index) / 1e3;
  return cell_at(row, index) > 0 &&
         fabs(gbps - cell_at(row, index + layout_of(row).algbw)) <= 0.006 + 0.01 * gbps;
}

/* A root is whole, and so is a time from 10,000 us up, or one that a spreadsheet has trimmed. */
static bool has_root(const tr_nccl_cells *row) {
  if (!row->cells.count || !(is_digits(row->cells.items[0]) || cell_at(row, 0) < 0))
    return false;
  return explains_bandwidth(row, 1) || (!explains_bandwidth(row, 0) && cell_at(row, 0) < 10000);
}

/* A placement counts its wrong values or, in old logs, gives the largest rounding error. */
tr_nccl_result tr_nccl_read_row(const tr_nccl_cells *row) {
  tr_nccl_headings layout = layout_of(row);
  int at = has_root(row), wrong = at + layout.wrong;
  return (tr_nccl_result){
      (int)row->cells.count - at, cell_at(row, at), cell_at(row, at + layout.algbw),
      layout.busbw ? cell_at(row, at + layout.busbw) : NAN,
      layout.wrong && (cell_at(row, wrong) >= 0.5 || cell_at(row, wrong + layout.width) >= 0.5)};
}
