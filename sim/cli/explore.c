/* tilerank explore: the best way to split a model over some chips. */
#include "sim/cli/explore.h"

#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/study/input/input.h"
#include "sim/study/threads.h"

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_settings settings = {0};
  tr_cases found;
  if (!tr_pair_options(arena, arguments, "set", &settings, error))
    return false;
  tr_cases_request request = {arguments->fields,
                              tr_option_value(arguments, "machine"),
                              tr_option_value(arguments, "ranks"),
                              tr_option_value(arguments, "price"),
                              settings.items,
                              (int)settings.count,
                              TR_USUAL_TOP,
                              tr_option_value(arguments, "exhaustive"),
                              tr_option_value(arguments, "db")};
  if (!tr_integer_option(arguments, "top", 1, TR_MOST_TOP, &request.top, error) ||
      !tr_integer_option(arguments, "threads", 1, TR_MAX_THREADS, &request.threads, error) ||
      !tr_explore_cases(arena, &request, &found, error))
    return false;
  tr_print_notices(found.notices.items, found.notices.count);
  if (tr_option_value(arguments, "json")) {
    const tr_node *json = tr_cases_tree(arena, &found, error);
    if (json)
      tr_print_json(arena, json);
    return json;
  }
  if (found.cases.count == 1)
    return tr_print_exploration(arena, &found.cases.items->problem, &found.cases.items->found,
                                error);
  tr_print_cases(arena, &found);
  return true;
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
    .summary =
        "find the fastest way to split a model's training over some chips, and compare machines",
    .example = "--model llama3-70b --machine h100-sxm --ranks 512 --global-batch 1024 --seq 4096",
    .options =
        (const tr_option[]){
            {"machine", "X[,X]...", "built-in machines or machine files"},
            {"ranks", "N[,N]...",
             "chips; lists here, or in --set, give a table of all their cases"},
            {"price", "P|X=P,...",
             "of one chip for an hour; with --train-tokens it gives the cost"},
            {"top", "N", "layouts to show; 5 if not given"},
            {"exhaustive", NULL, "also estimate the layouts that a lower bound rules out"},
            {"set", "PATH=VALUE",
             "change the machine, as in 'fabric.network.bandwidth=400 Gb/s,800 Gb/s'", true},
            {"db", "FILE", "store every estimate and simulation, for `report` and `plot`"},
            {"threads", "N", "one for each core if not given; the result is the same"},
            {"json", NULL, "print the result as JSON"},
            {0},
        },
    .takes_fields = true,
    .run = run,
    .more_help = print_axes,
};
