/* The plain types of key, and the list of a machine's keys. */
#include "model/machine/key.h"

#include "model/base/document.h"
#include "model/base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_TEXT = 500 };

_Static_assert(TR_ON_CHIP(TR_CHIP_IPU) < TR_ON_TOPOLOGY(0) &&
                   TR_ON_TOPOLOGY(TR_LINKS) < TR_ON_PROTOCOL(0),
               "the traits have bits of their own");

bool tr_key_scalar(const tr_node *node, tr_error *error) {
  return node->kind == TR_NODE_TEXT ||
         tr_refuse(error, node->kind == TR_NODE_NULL ? "the value is missing"
                                                     : "give one value, not a list or a map");
}

bool tr_key_integer(const tr_node *node, int least, int most, int *value, tr_error *error) {
  int64_t wide;
  if (!tr_key_scalar(node, error) || !tr_parse_integer(node->text, least, most, &wide, error))
    return false;
  *value = (int)wide;
  return true;
}

const tr_node *tr_key_list(tr_arena *arena, const tr_node *node, int64_t most, tr_error *error) {
  if (node->kind == TR_NODE_TEXT) {
    const char *text = node->text[0] == '[' ? node->text : tr_format(arena, "[%s]", node->text);
    if (!(node = tr_parse_yaml(arena, "the value", text, error)))
      return NULL;
  }
  if (node->kind == TR_NODE_LIST && node->children.count > 0 && node->children.count <= most)
    return node;
  tr_refuse(error, "give a list of 1 to %" PRId64 " values, in [brackets]", most);
  return NULL;
}

static bool read_quantity(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                          tr_error *error) {
  double *value = place;
  if (!tr_key_scalar(node, error) || !tr_parse_quantity(node->text, key->dimension, value, error))
    return false;
  return (*value >= key->least && *value <= key->most) ||
         tr_refuse(error, "'%.100s' is beyond the limits; give from %s to %s", node->text,
                   tr_format_quantity(arena, key->least, key->dimension),
                   tr_format_quantity(arena, key->most, key->dimension));
}

static void write_quantity(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  node->text = tr_format_quantity(arena, *(const double *)place, key->dimension);
}

static bool read_integer(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                         tr_error *error) {
  (void)arena;
  return tr_key_integer(node, (int)key->least, (int)key->most, place, error);
}

static void write_integer(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)key;
  node->text = tr_format(arena, "%d", *(const int *)place);
}

static bool read_bool(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                      tr_error *error) {
  (void)arena, (void)key;
  return tr_key_scalar(node, error) && tr_parse_bool(node->text, place, error);
}

static void write_bool(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)arena, (void)key;
  node->text = *(const bool *)place ? "true" : "false";
}

static bool read_text(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                      tr_error *error) {
  (void)key;
  if (!tr_key_scalar(node, error))
    return false;
  *(const char **)place = tr_format(arena, "%s", node->text);
  return (*node->text && strlen(node->text) <= LONGEST_TEXT) ||
         tr_refuse(error, "give a text of 1 to %d characters", LONGEST_TEXT);
}

static void write_text(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)arena, (void)key;
  node->text = *(const char *const *)place;
}

static bool read_choice(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
                        tr_error *error) {
  (void)arena;
  return tr_key_scalar(node, error) &&
         tr_choose_name(key->path, key->choices, node->text, place, error);
}

static void write_choice(tr_arena *arena, const tr_key *key, const void *place, tr_node *node) {
  (void)arena;
  node->text = key->choices[*(const int *)place];
}

const tr_key_type tr_quantity_key = {read_quantity, write_quantity, sizeof(double)};
const tr_key_type tr_integer_key = {read_integer, write_integer, sizeof(int)};
const tr_key_type tr_bool_key = {read_bool, write_bool, sizeof(bool)};
const tr_key_type tr_text_key = {read_text, write_text, sizeof(const char *)};
const tr_key_type tr_choice_key = {read_choice, write_choice, sizeof(int)};

void tr_add_slots(tr_arena *arena, tr_slots *slots, const tr_key *table, tr_slot section) {
  for (const tr_key *key = table; key->path; key++) {
    assert(key->type && key->help && (key->type != &tr_choice_key || key->choices));
    tr_slot *slot = TR_PUSH(arena, slots);
    *slot = section;
    slot->path = tr_format(arena, "%s%s", section.path, key->path);
    slot->key = key;
    slot->place = (char *)section.place + key->offset;
  }
}

tr_slots tr_machine_slots(tr_arena *arena, tr_machine *machine) {
  tr_slots slots = {0};
  tr_chip *chip = &machine->chip;
  tr_add_slots(arena, &slots, tr_machine_keys, (tr_slot){"", NULL, machine, -1});
  tr_add_slots(arena, &slots, tr_chip_keys, (tr_slot){"chip.", NULL, chip, -1});
  tr_add_slots(arena, &slots, tr_gpu_keys,
               (tr_slot){"chip.", NULL, &chip->gpu, -1, TR_ON_CHIP(TR_CHIP_GPU)});
  tr_add_slots(arena, &slots, tr_ipu_keys,
               (tr_slot){"chip.", NULL, &chip->ipu, -1, TR_ON_CHIP(TR_CHIP_IPU)});
  tr_add_slots(arena, &slots, tr_library_keys, (tr_slot){"library.", NULL, &machine->library, -1});
  for (int i = 0; i < machine->level_count; i++)
    tr_add_slots(arena, &slots, tr_level_keys,
                 (tr_slot){tr_format(arena, "fabric.%d.", i), NULL, &machine->levels[i], i});
  return slots;
}

static unsigned traits_of(const tr_machine *machine, int level) {
  const tr_library *library = &machine->library;
  unsigned traits = TR_ON_CHIP(machine->chip.kind) | (library->protocol_count ? TR_ON_LIBRARY : 0);
  for (int i = 0; i < library->protocol_count; i++)
    traits |= TR_ON_PROTOCOL(library->protocols[i].kind);
  if (level < 0)
    return traits;
  const tr_level *own = &machine->levels[level];
  if (library->protocol_count)
    traits |= (own->network ? TR_ON_NETWORK : 0) | (own->reduces ? TR_ON_REDUCING_SWITCH : 0);
  return traits | TR_ON_TOPOLOGY(own->topology);
}

bool tr_slot_applies(const tr_machine *machine, const tr_slot *slot) {
  unsigned traits = traits_of(machine, slot->level);
  return (!slot->only || slot->only & traits) && (!slot->key->only || slot->key->only & traits);
}
