#include "sim/cli/measured.h"

#include "sim/cli/print.h"

bool tr_read_operands(tr_arena *arena, const tr_arguments *arguments, bool timed,
                      tr_measurements *all, tr_error *error) {
  const char *fidelity_text = tr_option_value(arguments, "fidelity");
  tr_value fidelity = {0};
  if (fidelity_text && !tr_parse_value(arena, TR_FIDELITY, fidelity_text, &fidelity, error))
    return false;
  for (int64_t i = 0; i < arguments->operands.count; i++)
    if (!tr_read_measurements(arena, arguments->operands.items[i], timed, all, error))
      return false;
  for (int64_t i = 0; fidelity.given && i < all->rows.count; i++)
    all->rows.items[i]->question.row.values[TR_FIDELITY] = fidelity;
  tr_print_notices(all->notes.items, all->notes.count);
  return true;
}

bool tr_predict_operands(tr_arena *arena, const tr_arguments *arguments, bool timed,
                         tr_predicted_files *files, tr_error *error) {
  const char *machine = tr_option_value(arguments, "machine");
  tr_catalog *catalog = tr_catalog_new(arena);
  *files = (tr_predicted_files){0};
  if (!tr_pair_options(arena, arguments, "set", &files->settings, error))
    return false;
  const tr_setting *settings = files->settings.items;
  int count = (int)files->settings.count;
  if ((machine && !tr_catalog_machine(catalog, machine, settings, count, error)) ||
      !tr_read_operands(arena, arguments, timed, &files->all, error))
    return false;
  for (int64_t i = 0; i < files->all.rows.count; i++)
    if (!tr_attach_measurement(catalog, files->all.rows.items[i], machine, settings, count, error))
      return false;
  files->predictions = tr_predict(arena, &files->all, error);
  return files->predictions;
}
