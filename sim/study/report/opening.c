/* How a report opens: with its question, and the answer in a few sentences. */
#include "sim/study/report/sections.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/words.h"

#include <assert.h>
#include <inttypes.h>

enum { MOST_NAMES = 4, MOST_SENTENCES = 10, MOST_WINNERS = 3 };

/* "a, b or c"; beyond a few, "12 machines". */
static const char *listed(const tr_table *table, tr_rows rows, tr_field_id field,
                          const char *last_joint) {
  const tr_variable *variable = tr_table_field(table, field);
  tr_row_groups groups =
      tr_group_rows_by(table->arena, tr_rows_with(table->arena, rows, variable), variable);
  if (groups.count > MOST_NAMES)
    return tr_is_named(variable)
               ? tr_count_words(table->arena, groups.count, variable->column->name)
               : tr_format(table->arena, "%s to %s",
                           tr_value_words(table->arena, variable, groups.items[0].items[0]),
                           tr_value_words(table->arena, variable,
                                          groups.items[groups.count - 1].items[0]));
  tr_string words = {table->arena};
  for (int64_t i = 0; i < groups.count; i++)
    tr_concat(&words, "%s%s",
              !i                     ? ""
              : i + 1 < groups.count ? ", "
                                     : last_joint,
              tr_value_words(table->arena, variable, groups.items[i].items[0]));
  return tr_string_text(&words);
}

const char *tr_report_question(const tr_table *table, const tr_op_rows *per_op, int64_t count) {
  tr_arena *arena = table->arena;
  const tr_survey *survey = &per_op->survey;
  tr_rows rows = table->rows;
  if (count == 1 && per_op->offers.offers) {
    const char *model = listed(table, rows, TR_MODEL, " and ");
    const char *tokens = listed(table, rows, TR_TRAIN_TOKENS, " or ");
    return tr_format(
        arena, "How to train %s%s on %s chips of %s?", *model ? model : "a transformer",
        *tokens ? tr_format(arena, " for %s tokens", tokens) : "",
        listed(table, rows, TR_RANKS, " or "), listed(table, rows, TR_MACHINE, " or "));
  }
  const char *ops = listed(table, rows, TR_OP, " and ");
  const char *machines = listed(table, rows, TR_MACHINE, " and ");
  if (count > 1 || !survey->choices.count || survey->choices.count > MOST_NAMES ||
      !tr_is_method(survey->choices.items[0]))
    return tr_format(arena, "How long %s %s take on %s?", count > 1 ? "do" : "does", ops, machines);
  return tr_format(arena, "With which %s is %s the fastest on %s?",
                   tr_name_words(arena, survey->choices), ops, machines);
}

/* ---- The answer for a training job */

/* The axes that are in use, and the other choices that were open. */
static const char *layout_words(const tr_survey *survey, int64_t row) {
  tr_arena *arena = survey->table->arena;
  tr_variables shown = {0};
  TR_EACH_FIELD (axis, TR_ROLE_RANK_AXIS)
    if (tr_at(tr_table_field(survey->table, axis), row) > 1)
      *TR_PUSH(arena, &shown) = tr_table_field(survey->table, axis);
  for (int64_t i = 0; i < survey->all_choices.count; i++) {
    const tr_variable *choice = survey->all_choices.items[i];
    if (tr_is_method(choice) && !tr_is_split(choice))
      *TR_PUSH(arena, &shown) = choice;
  }
  shown = tr_unusual(survey->table, shown, row);
  return shown.count ? tr_row_words(arena, shown, row) : "the default layout";
}

static void add_verdict(tr_page *page, const tr_survey *survey, const tr_offers *offers) {
  tr_arena *arena = survey->table->arena;
  tr_verdict verdict = tr_weigh_offers(arena, offers->offers, offers->rows.count);
  int64_t fastest = offers->rows.items[verdict.fastest - offers->offers];
  tr_string text = {arena};
  if (offers->pinned.count)
    tr_concat(&text, "Of the jobs here, take the one with %s. ",
              tr_row_words(arena, offers->pinned, fastest));
  for (int64_t i = 0; i < tr_min(verdict.sentences.count, MOST_SENTENCES); i++)
    tr_concat(&text, "%s ", verdict.sentences.items[i]);
  tr_page_element(page, "p", tr_string_text(&text));
  tr_page_element(page, "p",
                  tr_format(arena,
                            "The best layout%s has %s. It reaches an MFU of %s, in %s of memory.",
                            offers->rows.count > 1
                                ? tr_format(arena, " on %s", tr_offer_words(arena, verdict.fastest))
                                : "",
                            layout_words(survey, fastest),
                            tr_value_words(arena, tr_table_field(survey->table, TR_MFU), fastest),
                            tr_value_words(arena, survey->memory, fastest)));
}

/* ---- The answer for anything else */

static void add_range(tr_string *text, const tr_survey *survey, tr_rows winners) {
  assert(winners.count);
  tr_row_groups times = tr_group_rows_by(text->arena, winners, survey->time);
  tr_concat(text, " takes %s%s", times.count > 1 ? "from " : "",
            tr_value_words(text->arena, survey->time, times.items[0].items[0]));
  if (times.count > 1)
    tr_concat(text, " to %s",
              tr_value_words(text->arena, survey->time, times.items[times.count - 1].items[0]));
  if (survey->choices.count)
    tr_concat(text, " at best");
  if (survey->givens.count)
    tr_concat(text, ", depending on %s", tr_name_words(text->arena, survey->givens));
  tr_concat(text, ".");
}

static void add_commonest_winners(tr_string *text, const tr_survey *survey, tr_rows winners) {
  tr_row_groups choices = tr_group_rows(text->arena, winners, survey->choices);
  for (int64_t named = 0; named < tr_min(choices.count, MOST_WINNERS); named++) {
    tr_rows *most = choices.items;
    for (tr_rows *own = choices.items; own < choices.items + choices.count; own++)
      most = own->count > most->count ? own : most;
    const char *words = tr_row_words(text->arena, survey->choices, most->items[0]);
    if (named)
      tr_concat(text, "; %s in %" PRId64, words, most->count);
    else if (survey->problems.count == 1)
      tr_concat(text, " The fastest is %s", words);
    else
      tr_concat(text, " The fastest is %s in %" PRId64 " of %" PRId64 " problems", words,
                most->count, survey->problems.count);
    most->count = 0;
  }
  tr_concat(text, ".");
}

void tr_report_answer(tr_page *page, const tr_op_rows *subject) {
  const tr_survey *survey = &subject->survey;
  tr_string text = {survey->table->arena};
  if (subject->offers.rows.count) {
    add_verdict(page, survey, &subject->offers);
    return;
  }
  tr_rows winners = tr_fitting_rows(survey, tr_winners(survey, survey->problems));
  tr_concat(&text, "%s", subject->op);
  if (winners.count)
    add_range(&text, survey, winners);
  else
    tr_concat(&text, survey->rows.count ? " fits the memory in none of these rows."
                                        : " is infeasible in every row.");
  if (winners.count && survey->choices.count)
    add_commonest_winners(&text, survey, winners);
  tr_page_element(page, "p", tr_string_text(&text));
}
