/* Several cases for people: one table with the best layout of each, then the conclusion. */
#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/cli/explore.h"
#include "sim/cli/print.h"
#include "sim/cli/sim.h"
#include "sim/ops/answer/tree.h"
#include "sim/study/plot/axis.h"
#include "sim/study/plot/words.h"

#include <stdio.h>
#include <string.h>

#define EACH_CASE(own, found)                                                                      \
  for (const tr_case *own = (found)->cases.items; /* NOLINT(bugprone-macro-parentheses) */         \
       (own) < (found)->cases.items + (found)->cases.count; (own)++)

static bool setting_varies(const tr_cases *found, int index) {
  EACH_CASE(own, found)
  if (strcmp(own->problem.settings[index].value,
             found->cases.items->problem.settings[index].value) != 0)
    return true;
  return false;
}

static void print_job(tr_arena *arena, const tr_cases *found) {
  const tr_layout_problem *problem = &found->cases.items->problem;
  const tr_row *row = &problem->question.row;
  tr_string text = {arena};
  tr_concat(&text, "%s, %s of %d tokens a step",
            tr_has(row, TR_MODEL) ? tr_text(row, TR_MODEL) : "A transformer",
            tr_count_words(arena, tr_integer(row, TR_GLOBAL_BATCH), "sequence"),
            tr_int(row, TR_SEQ));
  if (tr_has(row, TR_TRAIN_TOKENS))
    tr_concat(&text, ", for %s tokens",
              tr_exact_amount(arena, (double)tr_integer(row, TR_TRAIN_TOKENS), NULL));
  if (problem->framework)
    tr_concat(&text, ", with %s", tr_framework_title(problem->framework));
  for (int i = 0; i < problem->setting_count; i++)
    if (!setting_varies(found, i))
      tr_concat(&text, ", %s=%s", problem->settings[i].path, problem->settings[i].value);
  tr_print_wrapped(tr_format(arena, "%s. The best layout of each case:\n", text.bytes), 0);
}

static const char *split_words(tr_arena *arena, const tr_row *row) {
  tr_string words = {arena};
  TR_EACH_FIELD (axis, TR_ROLE_RANK_AXIS)
    if (tr_int(row, axis) > 1)
      tr_concat(&words, "%s%s%d", words.length ? " " : "", tr_fields[axis].name, tr_int(row, axis));
  if (tr_int(row, TR_ZERO) > 1)
    tr_concat(&words, " zero%d", tr_int(row, TR_ZERO));
  return words.length ? words.bytes : "-";
}

static void add_figures(tr_arena *arena, tr_node *line, const tr_row *best) {
  tr_add_text(arena, line, "layout", split_words(arena, best));
  if (tr_has(best, TR_DAYS))
    tr_add_real(arena, line, "step_us", tr_real(best, TR_TIME_US));
  else
    tr_add_text(arena, line, "step", tr_interval_words(arena, best, TR_TIME_US));
  tr_add_field(arena, line, best, TR_MFU);
  if (tr_has(best, TR_MTBF))
    tr_add_field(arena, line, best, TR_GOODPUT);
  if (tr_has(best, TR_DAYS))
    tr_add_text(arena, line, "days", tr_interval_words(arena, best, TR_DAYS));
  if (tr_has(best, TR_COST))
    tr_add_text(arena, line, "cost", tr_interval_words(arena, best, TR_COST));
  if (tr_flag(best, TR_TIGHT))
    tr_add_text(arena, line, "reason", "(tight fit)");
}

static void add_line(tr_arena *arena, const tr_cases *found, const tr_case *own, tr_node *table) {
  const tr_layout_problem *problem = &own->problem;
  tr_node *line = tr_add_node(arena, table, NULL, TR_NODE_MAP);
  tr_add_field(arena, line, &problem->question.row, TR_MACHINE);
  for (int i = 0; i < problem->setting_count; i++)
    if (setting_varies(found, i))
      tr_add_text(arena, line, problem->settings[i].path, problem->settings[i].value);
  tr_add_field(arena, line, &problem->question.row, TR_RANKS);
  if (tr_best_fit(own))
    add_figures(arena, line, tr_best_fit(own));
  else
    tr_add_text(arena, line, "reason", own->reason ? own->reason : "no layout fits the memory");
}

static void print_once(tr_arena *arena, tr_notes *said, const char *line) {
  for (int64_t i = 0; i < said->count; i++)
    if (strcmp(said->items[i], line) == 0)
      return;
  tr_print_wrapped(*TR_PUSH(arena, said) = line, 2);
}

static void print_evidence(tr_arena *arena, const tr_cases *found) {
  tr_notes said = {0};
  EACH_CASE(own, found) {
    const char *evidence = tr_best_fit(own) ? tr_describe_evidence(arena, tr_best_fit(own)) : NULL;
    if (evidence)
      print_once(
          arena, &said,
          tr_format(arena, "Evidence on %s: %s", tr_text(tr_best_fit(own), TR_MACHINE), evidence));
  }
  for (int64_t i = 0; i < found->winner->found.notes.count; i++)
    tr_print_wrapped(
        tr_format(arena, "note, on the fastest: %s", found->winner->found.notes.items[i]), 2);
}

void tr_print_cases(tr_arena *arena, const tr_cases *found) {
  tr_node *table = tr_node_new(arena, TR_NODE_LIST);
  bool has_intervals = false;
  EACH_CASE(own, found) {
    add_line(arena, found, own, table);
    has_intervals = has_intervals || (tr_best_fit(own) && tr_has(tr_best_fit(own), TR_LOW_US));
  }
  print_job(arena, found);
  tr_print_table(arena, table);
  if (has_intervals)
    puts("  A range is a 90% interval.");
  putchar('\n');
  for (int64_t i = 0; i < found->verdict.sentences.count; i++)
    tr_print_wrapped(found->verdict.sentences.items[i], 2);
  puts(found->winner
           ? "Explore one case alone for its whole layout, its runners-up and its command.\n"
           : "No case has a layout that fits. Explore one alone to see what would help.");
  if (found->winner)
    print_evidence(arena, found);
}
