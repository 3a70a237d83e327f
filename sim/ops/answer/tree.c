#include "sim/ops/answer/tree.h"

tr_node *tr_add_field(tr_arena *arena, tr_node *map, const tr_row *row, tr_field_id field) {
  const char *name = tr_fields[field].name;
  if (!tr_has(row, field))
    return NULL;
  switch (tr_fields[field].type) {
  case TR_TYPE_INTEGER:
    return tr_add_integer(arena, map, name, tr_integer(row, field));
  case TR_TYPE_REAL:
    return tr_add_real(arena, map, name, tr_real(row, field));
  case TR_TYPE_BOOL:
    return tr_add_bool(arena, map, name, tr_flag(row, field));
  default:
    return tr_add_text(arena, map, name, tr_text(row, field));
  }
}

tr_node *tr_answer_tree(tr_arena *arena, const tr_answer *answer, const tr_setting *settings,
                        int count) {
  tr_node *json = tr_node_new(arena, TR_NODE_MAP);
  for (int id = 0; id < TR_FIELD_COUNT; id++)
    tr_add_field(arena, json, &answer->row, (tr_field_id)id);
  tr_node *set = count ? tr_add_node(arena, json, "set", TR_NODE_MAP) : NULL;
  for (int i = 0; i < count; i++)
    tr_add_text(arena, set, settings[i].path, settings[i].value);
  for (int64_t i = 0; answer->details && i < answer->details->children.count; i++)
    *TR_PUSH(arena, &json->children) = answer->details->children.items[i];
  tr_node *notes = tr_add_node(arena, json, "notes", TR_NODE_LIST);
  for (int64_t i = 0; i < answer->notes.count; i++)
    tr_add_text(arena, notes, NULL, answer->notes.items[i]);
  return json;
}
