/* Writing a machine, and listing what calibration may change: two walks over its keys. */
#include "model/base/document.h"
#include "model/machine/key_file.h"
#include "model/machine/machine_file.h"

char *tr_machine_format(tr_arena *arena, const tr_machine *machine) {
  tr_machine copy = *machine;
  tr_slots slots = tr_machine_slots(arena, &copy);
  tr_node *root = tr_node_new(arena, TR_NODE_MAP), *fabric = tr_node_new(arena, TR_NODE_LIST);
  tr_add_integer(arena, root, "format", TR_MACHINE_FORMAT);
  for (int i = 0; i < machine->level_count; i++)
    tr_add_node(arena, fabric, NULL, TR_NODE_MAP);
  for (int64_t i = 0; i < slots.count; i++) {
    const tr_slot *slot = &slots.items[i];
    if (tr_slot_applies(machine, slot))
      tr_write_slot(arena, slot->level < 0 ? root : fabric->children.items[slot->level], slot);
  }
  fabric->key = "fabric";
  *TR_PUSH(arena, &root->children) = fabric;
  tr_write_note(arena, root, "sources", machine->sources);
  tr_write_note(arena, root, "calibration", machine->calibration);
  return tr_format_yaml(arena, root);
}

tr_parameters tr_machine_parameters(tr_arena *arena, tr_machine *machine) {
  tr_parameters parameters = {0};
  tr_slots slots = tr_machine_slots(arena, machine);
  for (int64_t i = 0; i < slots.count; i++)
    if (tr_slot_applies(machine, &slots.items[i]))
      tr_add_if_fitted(arena, &slots.items[i], &parameters);
  return parameters;
}
