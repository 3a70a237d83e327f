/* tilerank explore: the best way to split a model over some chips. */
#include "sim/cli/explore.h"

#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/cli/print.h"
#include "sim/cli/sim.h"
#include "sim/study/catalog.h"
#include "sim/study/input/input.h"

enum { USUAL_TOP = 5, MOST_TOP = 100 };

static bool read_problem(tr_arena *arena, const tr_arguments *arguments, tr_layout_problem *problem,
                         tr_error *error) {
  tr_settings settings = {0};
  if (tr_has(&arguments->fields, TR_OP) && !tr_is(&arguments->fields, TR_OP, "step"))
    return tr_refuse(error, "explore is for the op step; `tilerank sweep` takes any other");
  if (!tr_pair_options(arena, arguments, "set", &settings, error))
    return false;
  *problem = (tr_layout_problem){{arguments->fields}, NULL, settings.items, (int)settings.count};
  tr_set_text(&problem->question.row, TR_OP, "step");
  if (tr_is(&problem->question.row, TR_MODE, "best")) /* which is what the search finds */
    tr_set_text(&problem->question.row, TR_MODE, NULL);
  if (!tr_catalog_attach(tr_catalog_new(arena), &problem->question, settings.items,
                         (int)settings.count, error) ||
      !tr_find_runners(arena, problem, error))
    return false;
  tr_question completed =
      problem->question; /* the defaults may be impossible, but no typing error */
  return tr_complete(&completed, error) || error->status == TR_IMPOSSIBLE;
}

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

static tr_node *as_json(tr_arena *arena, const tr_layout_problem *problem,
                        const tr_exploration *found, tr_error *error) {
  tr_node *json = tr_node_new(arena, TR_NODE_MAP);
  bool fits = found->best.items[0].candidate.fits;
  tr_add_text(arena, json, "framework", tr_text(&found->best.items[0].row, TR_FRAMEWORK));
  tr_add_integer(arena, json, "layouts", found->layouts);
  tr_add_integer(arena, json, "estimated", found->estimated);
  tr_add_integer(arena, json, "simulated", found->simulated);
  if (fits)
    tr_add_real(arena, json, "tie_pct", found->tie_pct);
  tr_node *best = tr_add_node(arena, json, "best", TR_NODE_LIST);
  tr_node *closest = tr_add_node(arena, json, "closest", TR_NODE_LIST);
  for (int64_t i = 0; i < found->best.count; i++)
    if (!add_layout(arena, problem, &found->best.items[i], fits ? best : closest, error))
      return NULL;
  add_texts(arena, json, "advice", found->advice);
  add_texts(arena, json, "notes", found->notes);
  return json;
}

static bool explore_and_print(tr_arena *arena, const tr_arguments *arguments,
                              tr_layout_problem *problem, int top, tr_error *error) {
  const char *database = tr_option_value(arguments, "db");
  tr_exploration found;
  if ((database && !(problem->store = tr_store_open(arena, database, error))) ||
      !tr_explore(arena, problem, top, tr_option_value(arguments, "exhaustive"), &found, error))
    return false;
  if (database)
    tr_print_notices(tr_store_notes(problem->store).items, tr_store_notes(problem->store).count);
  if (!tr_option_value(arguments, "json"))
    return tr_print_exploration(arena, problem, &found, error);
  const tr_node *json = as_json(arena, problem, &found, error);
  if (json)
    tr_print_json(arena, json);
  return json;
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_layout_problem problem;
  int top = USUAL_TOP;
  if (!tr_integer_option(arguments, "top", 1, MOST_TOP, &top, error) ||
      !read_problem(arena, arguments, &problem, error))
    return false;
  if (!(problem.workspace = tr_workspace_new()))
    return tr_fail(error, "out of memory");
  bool explored = explore_and_print(arena, arguments, &problem, top, error);
  tr_store_close(problem.store);
  tr_workspace_free(problem.workspace);
  return explored;
}

static bool print_axes(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  (void)arguments, (void)error;
  tr_string axes = {arena}, models = {arena};
  tr_concat_item(&axes, "dp");
  for (int i = 0; i < TR_LAYOUT_AXES; i++)
    tr_concat_item(&axes, tr_fields[tr_layout_axis(i)].name);
  for (const char *const *name = tr_model_names(arena); *name; name++)
    tr_concat_item(&models, *name);
  tr_print_wrapped(
      tr_format(arena, "\nThe model is one of %s, or a Hugging Face config.json.", models.bytes),
      0);
  tr_print_wrapped(tr_format(arena,
                             "Every field of `tilerank sim step --help` can be given. These are "
                             "searched unless they are: %s. --fidelity event simulates every "
                             "layout that is shown, and estimate none.",
                             axes.bytes),
                   0);
  return true;
}

const tr_command tr_explore_command = {
    .name = "explore",
    .usage = "--model M --machine X --ranks N --global-batch B --seq S [--FIELD VALUE]...",
    .summary = "find the fastest way to split a model's training over some chips",
    .example = "--model llama3-70b --machine h100-sxm --ranks 512 --global-batch 1024 --seq 4096",
    .options =
        (const tr_option[]){
            {"top", "N", "layouts to show; 5 if not given"},
            {"exhaustive", NULL, "also estimate the layouts that a lower bound rules out"},
            {"set", "PATH=VALUE", "change a machine parameter, as in 'fabric.1.bandwidth=100 GB/s'",
             true},
            {"db", "FILE", "store every estimate and simulation, for `report` and `plot`"},
            {"json", NULL, "print the result as JSON"},
            {0},
        },
    .takes_fields = true,
    .run = run,
    .more_help = print_axes,
};
