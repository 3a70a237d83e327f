/* tilerank calibrate: measurements and a base machine or framework in, a fitted file out. */
#include "sim/study/calibrate/calibrate.h"
#include "model/base/concat.h"
#include "model/base/file.h"
#include "model/base/text.h"
#include "sim/cli/measured.h"
#include "sim/cli/print.h"

#include <string.h>

enum { MOST_NAMED = 24 }; /* of the undetermined parameters; --json lists all */

static const char *stem_of(tr_arena *arena, const char *path) {
  const char *name = tr_file_name(path), *dot = strrchr(name, '.');
  return dot && dot > name ? tr_copy_text(arena, name, (size_t)(dot - name)) : name;
}

static tr_paths paths_of(tr_arena *arena, const tr_arguments *arguments, const char *option) {
  tr_paths paths = {0};
  for (int64_t i = 0; i < arguments->options.count; i++)
    if (tr_same_name(arguments->options.items[i].name, option))
      *TR_PUSH(arena, &paths) = arguments->options.items[i].value;
  return paths;
}

static bool read_options(tr_arena *arena, const tr_arguments *arguments, const char *path,
                         tr_calibration_options *options, tr_error *error) {
  const char *name = tr_option_value(arguments, "name");
  options->name = name ? name : stem_of(arena, path);
  options->rows.only_related = tr_option_value(arguments, "only-related");
  options->fit = paths_of(arena, arguments, "fit");
  options->keep = paths_of(arena, arguments, "keep");
  tr_settings settings = {0};
  if (!tr_pair_options(arena, arguments, "set", &settings, error))
    return false;
  options->rows.settings = settings.items;
  options->rows.setting_count = (int)settings.count;
  options->rows.base = tr_option_value(arguments, "machine");
  return options->rows.base || tr_option_value(arguments, "framework") ||
         tr_refuse(error, "--machine is required: the machine to start from; or, for training "
                          "steps, --framework");
}

/* Each name once. */
static void print_names(tr_arena *arena, const char *title, const tr_node *list) {
  tr_string text = {arena};
  for (int64_t i = 0; i < tr_node_length(list); i++) {
    int64_t first = 0;
    while (strcmp(list->children.items[first]->text, list->children.items[i]->text) != 0)
      first++;
    if (first == i)
      tr_concat_item(&text, list->children.items[i]->text);
  }
  if (!text.length)
    return;
  printf("\n%s\n  ", title);
  tr_print_wrapped(text.bytes, 2);
}

/* "chip.fitted.gemm.{wave, stage}" for neighbours in one map. In a long list, only their number. */
static tr_node *with_shared_stems(tr_arena *arena, const tr_node *paths) {
  tr_node *list = tr_node_new(arena, TR_NODE_LIST), *const *path = paths->children.items;
  for (int64_t first = 0, end; first < paths->children.count; first = end) {
    const char *text = path[first]->text;
    int stem = (int)(strrchr(text, '.') + 1 - text);
    const char *leaves = text + stem;
    for (end = first + 1;
         end < paths->children.count && !strncmp(path[end]->text, text, (size_t)stem) &&
         !strchr(path[end]->text + stem, '.');
         end++)
      leaves = tr_format(arena, "%s, %s", leaves, path[end]->text + stem);
    if (paths->children.count > MOST_NAMED && end - first > 2)
      leaves = tr_format(arena, "%d keys", (int)(end - first));
    tr_add_text(arena, list, NULL,
                end - first > 1 ? tr_format(arena, "%.*s{%s}", stem, text, leaves) : text);
  }
  return list;
}

static void print_section(tr_arena *arena, const char *title, const tr_node *table) {
  if (!tr_node_length(table))
    return;
  printf("\n%s\n", title);
  tr_print_table(arena, table);
}

static void print_errors(const char *of, const tr_node *map, const char *held_out_by) {
  const tr_node *held_out = tr_node_get(map, "held_out_error_pct");
  if (!tr_node_get(map, "base_error_pct"))
    return;
  printf(" %s %.1f%% before, %.1f%% fitted", of, tr_node_get(map, "base_error_pct")->real,
         tr_node_get(map, "fitted_error_pct")->real);
  if (held_out)
    printf(", %.1f%% held out (%s)", held_out->real, held_out_by);
  putchar('.');
}

static void print_report(tr_arena *arena, const tr_node *report, const char *path) {
  const tr_node *parameters = tr_node_get(report, "parameters");
  puts(parameters->children.count ? "Parameters, with one standard deviation"
                                  : "No parameter moved.");
  if (parameters->children.count)
    tr_print_table(arena, parameters);
  print_names(arena, "Not determined by these rows, so kept at the base's values",
              with_shared_stems(arena, tr_node_get(report, "undetermined")));
  print_names(arena, "Intervals inherited from the base", tr_node_get(report, "inherited"));
  print_names(arena, "Intervals dropped, since the fit moves these ops and no row tests them",
              tr_node_get(report, "dropped"));
  print_section(arena, "Mean error of each model", tr_node_get(report, "by_model"));
  print_section(arena, "Mean error, and the 90% interval as a multiple of the prediction",
                tr_node_get(report, "by_op"));
  const char *folds =
      tr_node_get(report, "framework") ? "by model" : tr_format(arena, "%d folds", TR_FOLDS);
  printf("\nWrote %s.", path);
  print_errors("Mean error", report, folds);
  print_errors("Reserved memory:", tr_node_get(report, "memory"), folds);
  putchar('\n');
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  const char *path = tr_required_option(arguments, "o", error);
  tr_calibration_options options = {0};
  tr_measurements all = {0};
  tr_calibration calibration;
  if (!path || !tr_spares_inputs(arguments, "o", error) ||
      !read_options(arena, arguments, path, &options, error) ||
      !tr_read_operands(arena, arguments, true, &all, error))
    return false;
  const char *framework = tr_option_value(arguments, "framework");
  bool done = framework
                  ? tr_calibrate_framework(arena, &all, framework, &options, &calibration, error)
                  : tr_calibrate(arena, &all, &options, &calibration, error);
  tr_print_notices(calibration.notes.items, calibration.notes.count);
  if (!done || !tr_write_text(arena, path, calibration.file, error))
    return false;
  if (tr_option_value(arguments, "json"))
    tr_print_json(arena, calibration.report);
  else
    print_report(arena, calibration.report, path);
  return true;
}

const tr_command tr_calibrate_command = {
    .name = "calibrate",
    .usage = "FILE.csv... --machine BASE | --framework BASE -o NEW.yaml",
    .summary = "fit a machine to measured kernels, or a framework to training runs",
    .example = "gemm.csv collectives.csv --machine h100-sxm -o ours.yaml",
    .options =
        (const tr_option[]){
            {"machine", "NAME|FILE",
             "the machine to start from; with --framework, that of every row"},
            {"framework", "NAME|FILE", "the framework to start from; machines are then left alone"},
            {"o", "NEW.yaml", "the file to write"},
            {"name", "NAME", "the name within it; the file's if not given"},
            {"set", "PATH=VALUE", "correct the base first, such as 'chip.memory.bandwidth=2 TB/s'",
             true},
            {"fit", "PATH",
             "move the parameters under this path, such as chip or fabric.0, and no others", true},
            {"keep", "PATH", "hold those under this path", true},
            {"fidelity", "NAME",
             "event or estimate, for every row; a framework takes estimate if not given"},
            {"only-related", NULL,
             "leave out rows of machines or frameworks that are not the base's"},
            {"json", NULL, "print the report as one JSON object"},
            {0}},
    .least_operands = 1,
    .most_operands = TR_ANY_NUMBER,
    .run = run,
};
