/* The tables of a report. */
#include "sim/study/report/sections.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/study/plot/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PROBLEMS = 256, MOST_RANKED_ROWS = 24, MOST_OF_A_PROBLEM = 10, MOST_REASONS = 8 };
enum { MOST_UNFOLDED = 8 };

void tr_report_fields(tr_page *page, const tr_table *table, tr_rows rows) {
  tr_rows answered = tr_rows_with(table->arena, rows, tr_table_field(table, TR_TIME_US));
  rows = answered.count ? answered : rows;
  tr_variables varying = tr_varying(table, rows);
  tr_page_element(page, "p", tr_shared_words(table, rows));
  if (!varying.count)
    return;
  tr_page_begin_table(page);
  tr_page_heading(page, "field", false);
  tr_page_heading(page, "values", false);
  for (int64_t i = 0; i < varying.count; i++) {
    tr_page_row(page, "");
    tr_page_cell(page, varying.items[i]->column->name, false);
    tr_page_cell(page, tr_distinct_words(table->arena, rows, varying.items[i], 12), false);
  }
  tr_page_end_table(page);
}

typedef struct {
  const tr_variable *variable;
  const char *heading;
} column;

typedef struct {
  column *items;
  int64_t count, capacity;
  tr_variables folded; /* a step has so many choices that all but its split share the last column */
} columns;

/* The fields, then what the program chose where that adds to them, then the main figures. */
static columns columns_for(const tr_survey *survey, tr_rows rows, tr_variables fields) {
  static const struct {
    const char *name, *heading;
  } answers[] = {{"fidelity", "fidelity"},
                 {"chosen_schedule", "ran"},
                 {"chosen_mode", "ran"},
                 {"chosen_algorithm", "ran"},
                 {"time_us", "time"},
                 {"measured_us", "measured"},
                 {"speedup", "speed-up"},
                 {"mfu", "MFU"},
                 {"tflops", "each rank"},
                 {"busbw_gbps", "bus bandwidth"},
                 {"peak_memory_bytes", "memory"},
                 {"bottleneck", "bottleneck"}};
  tr_arena *arena = survey->table->arena;
  columns chosen = {0};
  bool has_mfu = tr_rows_with(arena, rows, tr_table_field(survey->table, TR_MFU)).count;
  for (int64_t i = 0; i < fields.count; i++)
    if (has_mfu && fields.count > MOST_UNFOLDED && tr_is_method(fields.items[i]) &&
        !tr_is_split(fields.items[i]))
      *TR_PUSH(arena, &chosen.folded) = fields.items[i];
    else
      *TR_PUSH(arena, &chosen) = (column){fields.items[i], fields.items[i]->column->name};
  for (int i = 0; i < TR_COUNT(answers); i++) {
    const tr_variable *variable = tr_table_variable(survey->table, answers[i].name);
    if (has_mfu &&
        (variable->column->field == TR_TFLOPS || variable->column->field == TR_BOTTLENECK))
      continue; /* a step's table is wide enough */
    if (tr_is_named(variable) && variable->column->field != TR_BOTTLENECK
            ? !tr_follows(arena, survey->rows, survey->choices, variable) ||
                  (tr_is_asked(variable) && tr_varies(survey->rows, variable))
            : tr_rows_with(arena, rows, variable).count > 0)
      *TR_PUSH(arena, &chosen) = (column){variable, answers[i].heading};
  }
  return chosen;
}

/* Takes out the fields in which the rows agree, and gives them in a sentence. */
static tr_variables state_shared(tr_page *page, const tr_survey *survey, tr_rows rows,
                                 tr_variables fields) {
  tr_arena *arena = survey->table->arena;
  tr_variables differing = {0}, shared = {0};
  for (int64_t i = 0; i < fields.count; i++)
    *TR_PUSH(arena, rows.count > 1 && !tr_varies(rows, fields.items[i]) ? &shared : &differing) =
        fields.items[i];
  if (shared.count)
    tr_page_element(
        page, "p",
        tr_format(arena, "These rows all have %s.", tr_row_words(arena, shared, rows.items[0])));
  return differing;
}

static void begin_rows(tr_page *page, columns shown, bool numbered, const char *last_heading) {
  tr_page_begin_table(page);
  if (numbered)
    tr_page_heading(page, "#", true);
  for (int64_t i = 0; i < shown.count; i++)
    tr_page_heading(page, shown.items[i].heading, !tr_is_named(shown.items[i].variable));
  tr_page_heading(page, last_heading, false);
  if (shown.folded.count)
    tr_page_heading(page, "other choices, where not the default", false);
}

/* `number` is 0 in a table without numbers. */
static void put_row(tr_page *page, const tr_survey *survey, columns shown, int64_t row,
                    int64_t number, bool is_best, const char *remark) {
  tr_arena *arena = survey->table->arena;
  bool misfit = tr_at(survey->fits, row) == 0;
  tr_page_row(page, misfit ? "misfit" : is_best ? "best" : "");
  if (number)
    tr_page_cell(page, tr_format(arena, "%" PRId64, number), true);
  for (int64_t i = 0; i < shown.count; i++) {
    const tr_variable *variable = shown.items[i].variable;
    double value = tr_at(variable, row);
    tr_page_cell(page,
                 isnan(value)                            ? "–"
                 : variable->column->field == TR_SPEEDUP ? tr_format(arena, "%.2f×", value)
                                                         : tr_value_words(arena, variable, row),
                 !tr_is_named(variable));
  }
  tr_page_cell(page, misfit ? "does not fit" : remark, !misfit && *remark == '+');
  if (shown.folded.count)
    tr_page_cell(page, tr_row_words(arena, tr_unusual(survey->table, shown.folded, row), row),
                 false);
}

static const char *lag(const tr_survey *survey, int64_t row, int64_t best) {
  double time_us = tr_at(survey->time, row), best_us = tr_at(survey->time, best);
  return time_us == best_us || best_us == 0
             ? ""
             : tr_format(survey->table->arena, "%+.1f%%", 100 * (time_us / best_us - 1));
}

void tr_report_numbered_rows(tr_page *page, const tr_survey *survey, tr_rows rows) {
  columns shown = columns_for(survey, rows, state_shared(page, survey, rows, survey->all_choices));
  int64_t best = tr_best_rows(survey, survey->focus, 1).items[0];
  begin_rows(page, shown, true, "behind");
  for (int64_t i = 0; i < rows.count; i++)
    put_row(page, survey, shown, rows.items[i], i + 1, rows.items[i] == best,
            lag(survey, rows.items[i], best));
  tr_page_end_table(page);
}

static const char *runner_up(const tr_survey *survey, tr_rows best) {
  if (best.count < 2 || tr_at(survey->fits, best.items[1]) == 0)
    return "";
  tr_arena *arena = survey->table->arena;
  tr_variables differing = {0};
  for (int64_t i = 0; i < survey->choices.count; i++)
    if (tr_varies(best, survey->choices.items[i]))
      *TR_PUSH(arena, &differing) = survey->choices.items[i];
  const char *behind = lag(survey, best.items[1], best.items[0]);
  return tr_format(arena, "%s: %s",
                   survey->choices.count == 1
                       ? tr_value_words(arena, survey->choices.items[0], best.items[1])
                       : tr_row_words(arena, differing, best.items[1]),
                   *behind ? behind : "a tie");
}

static void explain_ranking(tr_page *page, const tr_survey *survey, int64_t shown) {
  tr_arena *arena = survey->table->arena;
  tr_string text = {arena};
  if (survey->choices.count)
    tr_concat(&text, "Ranked over %s: rows that fit the memory first, then the fastest. ",
              tr_name_words(arena, survey->choices));
  for (int64_t i = 0, said = 0; i < survey->all_choices.count && !said; i++)
    if ((said = tr_is_split(survey->all_choices.items[i]) && survey->choices.count > 1))
      tr_concat(&text, "Only the best row of each split of the ranks is listed. ");
  if (survey->givens.count)
    tr_concat(&text, "The values of %s make %s, which are not compared. ",
              tr_name_words(arena, survey->givens),
              tr_count_words(arena, survey->problems.count, "problem"));
  if (shown < survey->problems.count)
    tr_concat(&text, "These are %" PRId64 " of them, evenly spread. ", shown);
  if (tr_varies(survey->rows, survey->fidelity))
    tr_concat(&text, "An estimate outranks a simulation only if it is over 3%% faster. ");
  if (tr_varies(survey->rows, survey->tight))
    tr_concat(&text, "A tight fit outranks a safe one only by more than the model's error.");
  tr_page_element(page, "h3", survey->choices.count ? "Best rows" : "Rows");
  tr_page_element(page, "p", tr_string_text(&text));
}

/* Without choices, all that varies; else what tells the problems apart, then the choices. */
static tr_variables telling_fields(const tr_survey *survey) {
  tr_arena *arena = survey->table->arena;
  tr_variables fields = {0}, varying = tr_varying(survey->table, survey->rows);
  for (int64_t i = 0; i < varying.count; i++)
    if (tr_lists(survey->givens, varying.items[i]) ||
        (!survey->choices.count && varying.items[i] != survey->fidelity))
      *TR_PUSH(arena, &fields) = varying.items[i];
  for (int64_t i = 0; i < survey->all_choices.count; i++)
    *TR_PUSH(arena, &fields) = survey->all_choices.items[i];
  return fields;
}

void tr_report_best_rows(tr_page *page, const tr_survey *survey) {
  tr_arena *arena = survey->table->arena;
  tr_row_groups problems = tr_spread(arena, survey->problems, MOST_PROBLEMS);
  int64_t each = tr_min(tr_min(MOST_OF_A_PROBLEM, survey->focus.count),
                        tr_max(1, MOST_RANKED_ROWS / problems.count));
  tr_rows *ranked = TR_ARRAY(arena, tr_rows, problems.count), listed = {0};
  for (int64_t p = 0; p < problems.count; p++) {
    ranked[p] = tr_best_splits(survey, problems.items[p], tr_max(each, 2));
    for (int64_t i = 0; i < tr_min(each, ranked[p].count); i++)
      *TR_PUSH(arena, &listed) = ranked[p].items[i];
  }
  explain_ranking(page, survey, problems.count);
  columns shown =
      columns_for(survey, listed, state_shared(page, survey, listed, telling_fields(survey)));
  begin_rows(page, shown, each > 1, each > 1 ? "behind" : survey->choices.count ? "runner-up" : "");
  for (const tr_rows *best = ranked; best < ranked + problems.count; best++) {
    if (each == 1)
      put_row(page, survey, shown, best->items[0], 0, false, runner_up(survey, *best));
    for (int64_t i = 0; each > 1 && i < best->count; i++)
      put_row(page, survey, shown, best->items[i], i + 1, !i,
              lag(survey, best->items[i], best->items[0]));
  }
  tr_page_end_table(page);
}

typedef struct {
  const char *example;
  int64_t rows;
} reason_kind;

static int commoner_first(const void *left, const void *right) {
  const reason_kind *a = *(reason_kind *const *)left, *b = *(reason_kind *const *)right;
  return a->rows != b->rows ? (a->rows > b->rows ? -1 : 1) : strcmp(a->example, b->example);
}

/* Reasons of one kind differ only in their numbers. */
static uint64_t kind_of(const char *reason) {
  uint64_t hash = 0;
  for (size_t length; *reason; reason += length + strspn(reason + length, "0123456789.")) {
    length = strcspn(reason, "0123456789");
    hash = tr_hash(hash, reason, length);
  }
  return hash;
}

void tr_report_infeasible(tr_page *page, const tr_table *table, tr_rows rows) {
  tr_arena *arena = table->arena;
  const tr_variable *reason = tr_table_variable(table, "reason");
  tr_map known = {arena};
  TR_LIST(reason_kind *) kinds = {0};
  rows = tr_rows_with(arena, rows, reason);
  for (int64_t i = 0; i < rows.count; i++) {
    const char *text = tr_value_words(arena, reason, rows.items[i]);
    uint64_t hash = kind_of(text);
    void **kind = tr_map_at(&known, &hash, sizeof hash);
    if (!*kind) {
      *kind = *TR_PUSH(arena, &kinds) = TR_NEW(arena, reason_kind);
      ((reason_kind *)*kind)->example = text;
    }
    ((reason_kind *)*kind)->rows++;
  }
  if (!kinds.count)
    return;
  qsort(kinds.items, (size_t)kinds.count, sizeof *kinds.items, commoner_first);
  tr_page_element(page, "h3", tr_count_words(arena, rows.count, "infeasible row"));
  tr_page_begin_table(page);
  tr_page_heading(page, "rows", true);
  tr_page_heading(page, "commonest reasons, each by an example", false);
  for (int64_t i = 0; i < tr_min(kinds.count, MOST_REASONS); i++) {
    tr_page_row(page, "");
    tr_page_cell(page, tr_format(arena, "%" PRId64, kinds.items[i]->rows), true);
    tr_page_cell(page, kinds.items[i]->example, false);
  }
  tr_page_end_table(page);
}
