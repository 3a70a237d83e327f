#include "sim/cli/imported.h"

#include "sim/study/import/cells.h"

static bool read_given(tr_arena *arena, const tr_arguments *arguments, tr_node *given,
                       tr_error *error) {
  static const char *const counts[][2] = {{"ranks", "ranks"}, {"ranks-per-node", "ranks_per_node"}};
  for (tr_field_id field = 0; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_has(&arguments->fields, field))
      tr_put_text(arena, given, tr_fields[field].name,
                  tr_format_value(arena, field, arguments->fields.values[field]));
  for (int i = 0; i < 2; i++) {
    int count = 0;
    if (!tr_integer_option(arguments, counts[i][0], 1, TR_MAX_RANKS, &count, error))
      return false;
    if (count)
      tr_put_integer(arena, given, counts[i][1], count);
  }
  return true;
}

bool tr_import_operands(tr_arena *arena, const tr_arguments *arguments, tr_imported *imported,
                        tr_error *error) {
  tr_node *given = tr_node_new(arena, TR_NODE_MAP), *variables = tr_node_new(arena, TR_NODE_MAP);
  tr_settings pairs = {0};
  if (!read_given(arena, arguments, given, error) ||
      !tr_pair_options(arena, arguments, "var", &pairs, error))
    return false;
  for (int64_t i = 0; i < pairs.count; i++)
    tr_add_text(arena, variables, pairs.items[i].path, pairs.items[i].value);
  return tr_import_files(arena, arguments->operands.items, arguments->operands.count,
                         &(tr_import_hints){given, variables}, imported, error);
}
