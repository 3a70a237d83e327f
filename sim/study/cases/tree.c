/* What `explore --json` prints, and the C API returns. */
#include "sim/ops/answer/tree.h"
#include "sim/study/cases/cases.h"

/* ---- One case */

/* The command is that of the first framework that can run the layout. */
static bool add_launches(tr_arena *arena, const tr_layout_problem *problem, const tr_row *answer,
                         tr_node *json, tr_error *error) {
  for (int64_t i = 0; i < problem->runners.count; i++) {
    const tr_framework *runner = problem->runners.items[i];
    tr_launch_line launch;
    if (!tr_has_command(runner) || tr_objection(runner, problem->question.machine, answer))
      continue;
    if (!tr_write_launch(arena, runner, &problem->question, answer, &launch, error))
      return false;
    if (!tr_node_get(json, "command"))
      tr_add_text(arena, json, "command", launch.command);
    if (runner->family && *launch.setup && !tr_node_get(json, runner->family))
      tr_add_text(arena, json, runner->family, launch.setup);
  }
  return true;
}

static void add_objections(tr_arena *arena, const tr_layout_problem *problem, const tr_row *answer,
                           tr_node *json) {
  tr_node *objections = tr_add_node(arena, json, "objections", TR_NODE_MAP);
  for (int64_t i = 0; i < problem->runners.count; i++) {
    const tr_framework *runner = problem->runners.items[i];
    const char *objection = tr_objection(runner, problem->question.machine, answer);
    if (objection)
      tr_add_text(arena, objections, runner->name, objection);
  }
}

static bool add_layout(tr_arena *arena, const tr_layout_problem *problem,
                       const tr_finalist *finalist, tr_node *list, tr_error *error) {
  tr_node *json = tr_add_node(arena, list, NULL, TR_NODE_MAP);
  for (tr_field_id id = 0; id < TR_FIELD_COUNT; id++)
    tr_add_field(arena, json, &finalist->row, id);
  if (finalist->reason) {
    tr_add_real(arena, json, "behind_pct", finalist->behind_pct);
    tr_add_bool(arena, json, "tie", finalist->ties);
    tr_add_text(arena, json, "reason", finalist->reason);
  }
  if (!problem->framework)
    add_objections(arena, problem, &finalist->row, json);
  return !finalist->candidate.fits || add_launches(arena, problem, &finalist->row, json, error);
}

static void add_texts(tr_arena *arena, tr_node *json, const char *key, tr_notes texts) {
  tr_node *list = tr_add_node(arena, json, key, TR_NODE_LIST);
  for (int64_t i = 0; i < texts.count; i++)
    tr_add_text(arena, list, NULL, texts.items[i]);
}

static bool add_exploration(tr_arena *arena, const tr_case *own, tr_node *json, tr_error *error) {
  const tr_exploration *found = &own->found;
  tr_add_text(arena, json, "framework",
              own->reason ? own->problem.question.framework->name
                          : tr_text(&found->best.items[0].row, TR_FRAMEWORK));
  tr_add_integer(arena, json, "layouts", found->layouts);
  tr_add_integer(arena, json, "estimated", found->estimated);
  tr_add_integer(arena, json, "simulated", found->simulated);
  if (tr_best_fit(own))
    tr_add_real(arena, json, "tie_pct", found->tie_pct);
  tr_node *best = tr_add_node(arena, json, "best", TR_NODE_LIST);
  tr_node *closest = tr_add_node(arena, json, "closest", TR_NODE_LIST);
  for (int64_t i = 0; i < found->best.count; i++)
    if (!add_layout(arena, &own->problem, &found->best.items[i], tr_best_fit(own) ? best : closest,
                    error))
      return false;
  add_texts(arena, json, "advice", found->advice);
  add_texts(arena, json, "notes", found->notes);
  return true;
}

/* ---- Several */

static void add_settings(tr_arena *arena, tr_node *json, const tr_setting *settings,
                         int64_t count) {
  tr_node *set = tr_add_node(arena, json, "set", TR_NODE_MAP);
  for (int64_t i = 0; i < count; i++)
    tr_add_text(arena, set, settings[i].path, settings[i].value);
}

static bool add_case(tr_arena *arena, const tr_case *own, tr_node *list, tr_error *error) {
  tr_node *json = tr_add_node(arena, list, NULL, TR_NODE_MAP);
  tr_add_field(arena, json, &own->problem.question.row, TR_MACHINE);
  tr_add_field(arena, json, &own->problem.question.row, TR_RANKS);
  add_settings(arena, json, own->problem.settings, own->problem.setting_count);
  if (own->reason)
    tr_add_text(arena, json, "reason", own->reason);
  return add_exploration(arena, own, json, error);
}

static void add_limit(tr_arena *arena, tr_node *list, tr_scaling_limit limit) {
  tr_node *json = tr_add_node(arena, list, NULL, TR_NODE_MAP);
  tr_add_text(arena, json, "hardware", limit.last_paying->hardware);
  tr_add_integer(arena, json, "pays_up_to_ranks", tr_int(limit.last_paying->row, TR_RANKS));
  tr_add_bool(arena, json, "stops_there", limit.beyond);
  tr_add_real(arena, json, "doubling_speedup", limit.gain);
}

static void add_conclusion(tr_arena *arena, const tr_cases *found, tr_node *json) {
  if (found->winner)
    tr_add_integer(arena, json, "fastest", found->winner - found->cases.items);
  if (found->cheapest)
    tr_add_integer(arena, json, "cheapest", found->cheapest - found->cases.items);
  tr_node *scaling = tr_add_node(arena, json, "scaling", TR_NODE_LIST);
  for (int64_t i = 0; i < found->verdict.limits.count; i++)
    add_limit(arena, scaling, found->verdict.limits.items[i]);
  tr_node *upgrades = tr_add_node(arena, json, "upgrades", TR_NODE_LIST);
  for (int64_t i = 0; i < found->upgrades.count; i++) {
    const tr_upgrade *own = &found->upgrades.items[i];
    tr_node *entry = tr_add_node(arena, upgrades, NULL, TR_NODE_MAP);
    tr_add_text(arena, entry, "value", own->value);
    tr_add_real(arena, entry, "gain_pct", own->gain_pct);
    add_settings(arena, entry, own->settings.items, own->settings.count);
  }
  add_texts(arena, json, "conclusion",
            (tr_notes){found->verdict.sentences.items, found->verdict.sentences.count});
  add_texts(arena, json, "notes", (tr_notes){0});
}

tr_node *tr_cases_tree(tr_arena *arena, const tr_cases *found, tr_error *error) {
  tr_node *json = tr_node_new(arena, TR_NODE_MAP);
  if (found->cases.count == 1)
    return add_exploration(arena, found->cases.items, json, error) ? json : NULL;
  tr_node *cases = tr_add_node(arena, json, "cases", TR_NODE_LIST);
  for (int64_t i = 0; i < found->cases.count; i++)
    if (!add_case(arena, &found->cases.items[i], cases, error))
      return NULL;
  add_conclusion(arena, found, json);
  return json;
}
