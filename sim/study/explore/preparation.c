#include "sim/study/explore/preparation.h"

#include "model/base/integer.h"
#include "model/base/text.h"

/* A step on one rank tells the sizes, or what is wrong with the model. */
static bool learn_sizes(const tr_layout_problem *problem, tr_question *open, bool *may_fit,
                        tr_error *error) {
  static const tr_field_id placing[] = {TR_DP, TR_RANKS_PER_NODE, TR_MAPPING, TR_PIPELINE_FILE};
  static const tr_field_id learnt[] = {
      TR_LAYERS,       TR_HIDDEN,  TR_HEADS,  TR_FFN,        TR_KV_HEADS, TR_EXPERTS, TR_EXPERT_FFN,
      TR_DENSE_LAYERS, TR_KV_RANK, TR_WINDOW, TR_MTP_LAYERS, TR_TIED,     TR_DTYPE};
  tr_question alone = *open;
  tr_answer answer;
  for (int i = 0; i < TR_LAYOUT_AXES; i++)
    alone.row.values[tr_layout_axis(i)] = (tr_value){0};
  for (int i = 0; i < TR_COUNT(placing); i++)
    alone.row.values[placing[i]] = (tr_value){0};
  alone.pipeline = NULL;
  tr_set_integer(&alone.row, TR_RANKS, 1);
  tr_set_text(&alone.row, TR_FIDELITY, "estimate");
  if (!tr_ask(problem->workspace, &alone, (tr_ask_options){0}, &answer, error))
    return false;
  for (int i = 0; i < TR_COUNT(learnt); i++)
    open->row.values[learnt[i]] = answer.row.values[learnt[i]];
  double state_bytes = (double)tr_integer(&answer.row, TR_WEIGHTS_BYTES) +
                       (double)tr_integer(&answer.row, TR_GRADIENTS_BYTES) +
                       (double)tr_integer(&answer.row, TR_OPTIMISER_BYTES);
  *may_fit = state_bytes / (double)tr_integer(&open->row, TR_RANKS) <= tr_usable_bytes(&answer.row);
  return true;
}

/* On a torus, to try every slice for every layout would take minutes. So all are compared on the
 * slice that suits an all-reduce of all the ranks, and only the finalists choose their own. */
static void choose_slice(tr_arena *arena, tr_workspace *workspace, tr_question *open) {
  static const tr_field_id placing[] = {TR_MACHINE, TR_RANKS, TR_RANKS_PER_NODE, TR_MAPPING};
  tr_question sum = {.machine = open->machine};
  tr_answer answer;
  tr_error ignored; /* the layouts will say what is wrong with the ranks */
  tr_set_text(&sum.row, TR_OP, "all_reduce");
  tr_set_text(&sum.row, TR_FIDELITY, "estimate");
  tr_set_integer(&sum.row, TR_BYTES, 1 << 30);
  for (int i = 0; i < TR_COUNT(placing); i++)
    sum.row.values[placing[i]] = open->row.values[placing[i]];
  if (tr_ask(workspace, &sum, (tr_ask_options){0}, &answer, &ignored) &&
      tr_has(&answer.row, TR_CHOSEN_MAPPING))
    tr_set_text(&open->row, TR_MAPPING,
                tr_format(arena, "%s", tr_text(&answer.row, TR_CHOSEN_MAPPING)));
}

bool tr_pin_implied(tr_arena *arena, tr_layout_problem *problem, tr_error *error) {
  tr_question *open = &problem->question;
  tr_row *row = &open->row;
  if (open->pipeline && !tr_has(row, TR_PP))
    tr_set_integer(row, TR_PP, open->pipeline->stage_count);
  if (!tr_has(row, TR_RECOMPUTE) &&
      (tr_has(row, TR_RECOMPUTE_LAYERS) || tr_has(row, TR_RECOMPUTE_MODULES)))
    tr_set_text(row, TR_RECOMPUTE, tr_has(row, TR_RECOMPUTE_LAYERS) ? "full" : "selective");
  return tr_apply_pins(arena, open, error);
}

bool tr_prepare_search(tr_arena *arena, const tr_layout_problem *problem, tr_question *open,
                       bool *may_fit, tr_error *error) {
  *open = problem->question;
  choose_slice(arena, problem->workspace, open);
  return learn_sizes(problem, open, may_fit, error);
}

bool tr_explain_lack(const tr_layout_problem *problem, tr_question open, const char *objection,
                     tr_error *error) {
  const tr_framework *framework = problem->framework;
  tr_answer answer;
  tr_set_text(&open.row, TR_FIDELITY, "estimate");
  bool answered = tr_ask(problem->workspace, &open, (tr_ask_options){0}, &answer, error);
  if (framework && !objection)
    objection = tr_objection(framework, open.machine, &open.row);
  if (framework && !objection && answered)
    objection = tr_objection(framework, open.machine, &answer.row);
  if (framework && objection)
    return tr_impossible(error,
                         "%s can run no such layout: %s; try --framework " TR_DEFAULT_FRAMEWORK,
                         tr_framework_title(framework), objection);
  if (answered)
    return tr_impossible(error, "no layout suits the fields that are pinned; leave one out");
  return tr_error_at(error, "no layout is valid; the simplest fails with");
}
