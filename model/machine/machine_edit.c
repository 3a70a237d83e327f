#include "model/machine/machine_edit.h"

#include "model/base/text.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

static const char fabric_prefix[] = "fabric.";

bool tr_edit_error_at(const tr_edits *edits, int line, const char *path, tr_error *error) {
  if (path)
    tr_error_at(error, "%s%.200s", edits->file ? "" : "--set ", path);
  if (!edits->file)
    return path ? false : tr_error_at(error, "--set");
  return line ? tr_error_at(error, "%s:%d", edits->file, line)
              : tr_error_at(error, "%s", edits->file);
}

/* The slot's path with its level's name in place of the index, or NULL. */
static const char *path_by_name(tr_arena *arena, const tr_machine *machine, const tr_slot *slot) {
  const char *name = slot->level < 0 ? NULL : machine->levels[slot->level].name;
  return name ? tr_format(arena, "%s%s.%s", fabric_prefix, name, slot->key->path) : NULL;
}

static bool is_within(tr_arena *arena, const char *path, const char *part) {
  size_t length = strlen(part);
  return strlen(path) > length && path[length] == '.' &&
         tr_same_name(tr_copy_text(arena, path, length), part);
}

static bool refuse_unknown(tr_arena *arena, const tr_machine *machine, const tr_slots *slots,
                           const char *typed, tr_error *error) {
  tr_nearest nearest = {typed};
  for (int64_t i = 0; i < slots->count; i++) {
    const tr_slot *slot = &slots->items[i];
    const char *paths[] = {slot->path, path_by_name(arena, machine, slot)};
    for (int j = 0; j < 2 && paths[j]; j++) {
      if (is_within(arena, paths[j], typed))
        return tr_refuse(error, "'%s' holds keys, not a value; give one such as %s", typed,
                         paths[j]);
      tr_nearest_offer(&nearest, paths[j]);
    }
  }
  tr_refuse(error, "unknown key '%.200s'", typed);
  const char *command = machine ? "machines" : "frameworks";
  return tr_suggest(&nearest, tr_format(arena, "`tilerank %s --help` lists the keys", command),
                    error);
}

static bool resolve_path(tr_arena *arena, const tr_machine *machine, const tr_slots *slots,
                         tr_edit *edit, tr_error *error) {
  const char *path = edit->path;
  for (int i = 0; machine && i < machine->level_count; i++) {
    const char *name = machine->levels[i].name;
    const char *level = name ? tr_format(arena, "%s%s", fabric_prefix, name) : NULL;
    if (level && is_within(arena, edit->path, level))
      path = tr_format(arena, "%s%d%s", fabric_prefix, i, edit->path + strlen(level));
  }
  for (int64_t i = 0; i < slots->count; i++)
    if (tr_same_name(slots->items[i].path, path)) {
      edit->path = slots->items[i].path;
      return true;
    }
  return refuse_unknown(arena, machine, slots, edit->path, error);
}

static tr_edit *find_edit(const tr_edits *edits, const char *path) {
  for (int64_t i = 0; i < edits->list.count; i++)
    if (!strcmp(edits->list.items[i].path, path))
      return &edits->list.items[i];
  return NULL;
}

static bool resolve_paths(tr_arena *arena, const tr_machine *machine, const tr_slots *slots,
                          tr_edits *edits, tr_error *error) {
  for (int64_t i = 0; i < edits->list.count; i++) {
    tr_edit *edit = &edits->list.items[i];
    if (!resolve_path(arena, machine, slots, edit, error))
      return tr_edit_error_at(edits, edit->value->line, NULL, error);
    if (find_edit(edits, edit->path) != edit) {
      tr_refuse(error, "given twice; keep one");
      return tr_edit_error_at(edits, edit->value->line, edit->path, error);
    }
  }
  return true;
}

/* Whether the machine has the slot's value, perhaps through another row for the same member. */
static bool has_value(const tr_machine *machine, const tr_slots *slots, const tr_slot *slot) {
  for (int64_t i = 0; i < slots->count; i++) {
    const tr_slot *other = &slots->items[i];
    if (other->place == slot->place && tr_slot_applies(machine, other))
      return true;
  }
  return false;
}

static bool inherits(const tr_machine *base, const tr_edits *edits, const tr_slots *slots,
                     const tr_slot *slot) {
  bool of_level = slot->level >= 0, is_variant = edits->file;
  if (!base || (of_level && edits->new_levels) || (slot->key->own && (of_level || is_variant)))
    return false;
  return has_value(base, slots, slot);
}

static void set_default(tr_arena *arena, const tr_slot *slot) {
  const tr_key *key = slot->key;
  memset(slot->place, 0, key->type->size);
  if (!key->fallback || !*key->fallback)
    return;
  tr_error error;
  tr_node node = {.kind = TR_NODE_TEXT, .text = key->fallback};
  bool valid = key->type->read(arena, key, &node, slot->place, &error);
  assert(valid);
}

static int line_of_part(const tr_edits *edits, int level) {
  return level < 0 ? edits->chip_line : edits->level_lines[level];
}

static bool fill_slot(tr_arena *arena, const tr_slot *slot, bool inherited, tr_edits *edits,
                      tr_error *error) {
  const tr_key *key = slot->key;
  tr_edit *edit = find_edit(edits, slot->path);
  if (edit) {
    edit->used = true;
    return key->type->read(arena, key, edit->value, slot->place, error) ||
           tr_edit_error_at(edits, edit->value->line, slot->path, error);
  }
  if (!inherited && !key->fallback) {
    tr_refuse(error, "the key '%s' is missing (%s)", slot->path, key->help);
    int line = strchr(slot->path, '.') ? line_of_part(edits, slot->level) : 0;
    return tr_edit_error_at(edits, line, NULL, error);
  }
  if (!inherited)
    set_default(arena, slot);
  return true;
}

static bool refuse_unused(const tr_edits *edits, tr_error *error) {
  for (int64_t i = 0; i < edits->list.count; i++) {
    const tr_edit *edit = &edits->list.items[i];
    if (!edit->used) {
      tr_refuse(error,
                "it does not apply with this chip's kind, library or topology; leave it out");
      return tr_edit_error_at(edits, edit->value->line, edit->path, error);
    }
  }
  return true;
}

static bool check_whole(tr_arena *arena, tr_machine *machine, const tr_edits *edits,
                        tr_error *error) {
  int level;
  return tr_machine_complete(arena, machine, &level, error) ||
         tr_edit_error_at(edits, line_of_part(edits, level),
                          level < 0 ? "chip" : tr_format(arena, "%s%d", fabric_prefix, level),
                          error);
}

/* The base's source for a figure does not vouch for its new value. */
static const tr_node *remaining_sources(tr_arena *arena, const tr_node *sources,
                                        const tr_edits *edits) {
  tr_node *kept = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; sources && i < sources->children.count; i++) {
    tr_node *source = sources->children.items[i];
    bool replaced = edits->new_levels && !strncasecmp(source->key, "fabric", strlen("fabric"));
    if (!replaced && !find_edit(edits, source->key))
      *TR_PUSH(arena, &kept->children) = source;
  }
  return kept;
}

bool tr_edit_slots(tr_arena *arena, const tr_slots *slots, bool has_base, tr_edits *edits,
                   const tr_node **sources, tr_error *error) {
  if (!resolve_paths(arena, NULL, slots, edits, error))
    return false;
  for (int64_t i = 0; i < slots->count; i++)
    if (!fill_slot(arena, &slots->items[i], has_base && !slots->items[i].key->own, edits, error))
      return false;
  *sources = remaining_sources(arena, *sources, edits);
  return true;
}

tr_machine *tr_machine_edit(tr_arena *arena, const tr_machine *base, tr_edits *edits,
                            tr_error *error) {
  tr_machine *machine = TR_NEW(arena, tr_machine);
  if (base)
    *machine = *base;
  if (edits->new_levels) {
    memset(machine->levels, 0, sizeof machine->levels);
    machine->level_count = edits->new_levels;
  }
  tr_slots slots = tr_machine_slots(arena, machine);
  if (!resolve_paths(arena, machine, &slots, edits, error))
    return NULL;
  for (int64_t i = 0; i < slots.count; i++) {
    const tr_slot *slot = &slots.items[i];
    if (!has_value(machine, &slots, slot))
      set_default(arena, slot); /* so that nothing lingers, such as a switch's keys on a ring */
    else if (tr_slot_applies(machine, slot) &&
             !fill_slot(arena, slot, inherits(base, edits, &slots, slot), edits, error))
      return NULL;
  }
  machine->sources = remaining_sources(arena, machine->sources, edits);
  return refuse_unused(edits, error) && check_whole(arena, machine, edits, error) ? machine : NULL;
}
