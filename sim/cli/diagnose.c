/* tilerank diagnose: why a run is slow, and what to change. */
#include "sim/cli/diagnose.h"

#include "model/base/text.h"
#include "sim/cli/imported.h"
#include "sim/cli/print.h"
#include "sim/study/import/cells.h"
#include "sim/study/measure/measurements.h"

#include <string.h>

static bool read_cells(tr_arena *arena, const tr_node *cells, tr_measurement *row,
                       tr_error *error) {
  row->measured[0].real = tr_cell_number(cells, "time_us");
  row->peak_memory_bytes = (int64_t)tr_cell_number(cells, "peak_memory_bytes");
  row->reserved_bytes = (int64_t)tr_cell_number(cells, "reserved_bytes");
  row->outcome = tr_cell_text(cells, "outcome") ? TR_OUTCOME_OOM : TR_OUTCOME_OK;
  return tr_asked_cells(arena, cells, &row->question.row, error);
}

/* These two are options of the command, and so not among its fields. */
static bool override_count(const tr_arguments *arguments, const char *option, tr_field_id field,
                           tr_measurement *row, tr_error *error) {
  const char *typed = tr_option_value(arguments, option);
  return !typed ||
         tr_parse_value(arguments->arena, field, typed, &row->question.row.values[field], error);
}

static bool read_csv(tr_arena *arena, const tr_arguments *arguments, tr_other_file file,
                     tr_measurement *row, tr_error *error) {
  tr_measurements all = {0};
  if (!tr_parse_measurements(arena, file.path, file.text, &all, error)) {
    tr_print_notice(
        "%s is no training log, launch script or trace, so it is read as a measurement file",
        file.path);
    return false;
  }
  tr_print_notices(all.notes.items, all.notes.count);
  *row = **(all.rows.count ? all.rows.items : all.untimed.items);
  if (all.rows.count + all.untimed.count > 1 || !tr_is(&row->question.row, TR_OP, "step"))
    return tr_refuse(error,
                     "%s: diagnose takes one row, of the op step; `tilerank compare` takes any",
                     file.path);
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_has(&arguments->fields, field))
      row->question.row.values[field] = arguments->fields.values[field];
  return override_count(arguments, "ranks", TR_RANKS, row, error) &&
         override_count(arguments, "ranks-per-node", TR_RANKS_PER_NODE, row, error);
}

static bool read_step(tr_arena *arena, const tr_arguments *arguments, const tr_imported *imported,
                      tr_measurement *row, tr_error *error) {
  int64_t runs = imported->steps.count + imported->others.count;
  if (runs > 1)
    return tr_refuse(
        error, "the files are of %d runs, and diagnose takes one; `tilerank import` lists them",
        (int)runs);
  if (imported->steps.count)
    return read_cells(arena, imported->steps.items[0], row, error);
  row->question.row.values[TR_MACHINE] = arguments->fields.values[TR_MACHINE];
  return !runs || read_csv(arena, arguments, imported->others.items[0], row, error);
}

static bool read_run(tr_arena *arena, const tr_arguments *arguments, tr_observed_run *run,
                     tr_error *error) {
  tr_imported imported;
  tr_measurement row = {0};
  tr_settings settings = {0};
  if (!tr_import_operands(arena, arguments, &imported, error) ||
      !read_step(arena, arguments, &imported, &row, error))
    return false;
  for (int64_t i = 0; i < row.settings.count; i++)
    *TR_PUSH(arena, &settings) = row.settings.items[i];
  if (!tr_has(&row.question.row, TR_MACHINE))
    return tr_refuse(
        error, "--machine is required, as a log does not name it; `tilerank machines` lists them");
  if (!tr_pair_options(arena, arguments, "set", &settings, error) ||
      !tr_catalog_attach(tr_catalog_new(arena), &row.question, settings.items, (int)settings.count,
                         error))
    return false;
  *run = (tr_observed_run){
      {row.question, .settings = settings.items, .setting_count = (int)settings.count},
      tr_measured_us(&row),
      row.peak_memory_bytes,
      row.reserved_bytes,
      row.outcome == TR_OUTCOME_OOM,
      imported.profile};
  if (!tr_find_runners(arena, &run->problem, error))
    return false;
  run->problem.framework = run->problem.runners.items[0]; /* whose flags the changes are given in */
  run->problem.runners.count = 1;
  return true;
}

static bool check_page_name(const tr_arguments *arguments, tr_error *error) {
  const char *page = tr_option_value(arguments, "o"), *ending = page ? strrchr(page, '.') : NULL;
  if (page && (!ending || tr_find_name((const char *[]){".html", ".htm", NULL}, ending) < 0))
    return tr_refuse(error, "-o: the page's name must end in .html, unlike '%.200s'", page);
  return tr_spares_inputs(arguments, "o", error);
}

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  const char *page = tr_option_value(arguments, "o");
  tr_observed_run observed;
  tr_diagnosis found;
  if (!check_page_name(arguments, error) || !read_run(arena, arguments, &observed, error))
    return false;
  if (!(observed.problem.workspace = tr_workspace_new()))
    return tr_fail(error, "out of memory");
  bool diagnosed = tr_diagnose(arena, &observed, &found, error);
  tr_workspace_free(observed.problem.workspace);
  if (!diagnosed)
    return false;
  if (tr_option_value(arguments, "json"))
    tr_print_json(arena, tr_diagnosis_json(arena, &found));
  else
    tr_print_diagnosis(arena, &found);
  return !page || tr_write_diagnosis_page(arena, &found, page, error);
}

const tr_command tr_diagnose_command = {
    .name = "diagnose",
    .usage = "FILE... --machine M [--json] [-o FILE.html] [--FIELD VALUE]...",
    .summary = "say why a run is slow and what to change, from its log and its profiler traces",
    .example = "train.log rank0.json.gz rank1.json.gz --machine h100-sxm -o diagnosis.html",
    .options =
        (const tr_option[]){TR_IMPORT_OPTIONS,
                            {"set", "PATH=VALUE",
                             "change a machine parameter, as in 'fabric.1.bandwidth=25 GB/s'",
                             true},
                            {"json", NULL, "print one JSON object"},
                            {"o", "FILE.html", "also write one page, with pictures"},
                            {0}},
    .takes_fields = true,
    .least_operands = 1,
    .most_operands = TR_ANY_NUMBER,
    .run = run,
};
