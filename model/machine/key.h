/* The keys of a machine file. Each part of a machine (machine.h, gpu.h, ipu.h, library.h) has a
 * table of them in the .c file beside it, and that table drives reading, --set, writing and
 * calibration. A new parameter is one struct member and one row. */
#pragma once

#include "model/base/units.h"
#include "model/machine/machine.h"

/* What a machine, or one level of it, is. A key exists only where one of its traits holds. */
#define TR_ON_CHIP(kind) (1U << (kind))
#define TR_ON_TOPOLOGY(topology) (1U << (4 + (topology)))
#define TR_ON_PROTOCOL(protocol) (1U << (12 + (protocol)))
enum { TR_ON_LIBRARY = 1 << 16, TR_ON_NETWORK = 1 << 17, TR_ON_REDUCING_SWITCH = 1 << 18 };

typedef struct tr_key tr_key;

/* The struct that holds `member` at `place`, for a list that keeps its count beside it. */
#define TR_HOLDER(type, member, place) ((type *)((char *)(place)-offsetof(type, member)))

/* How a value passes between a file and its place in a struct. */
typedef struct {
  bool (*read)(tr_arena *arena, const tr_key *key, const tr_node *node, void *place,
               tr_error *error);
  void (*write)(tr_arena *arena, const tr_key *key, const void *place, tr_node *node);
  size_t size; /* of the place */
} tr_key_type;

extern const tr_key_type tr_quantity_key; /* double, in the key's dimension */
extern const tr_key_type tr_integer_key;  /* int */
extern const tr_key_type tr_bool_key;     /* bool */
extern const tr_key_type tr_text_key;     /* const char * */
extern const tr_key_type tr_choice_key;   /* an enum, named by the key's choices */

/* For `fallback`: the key may be left out, and its value is then zero and is not written. */
#define TR_OPTIONAL ""

struct tr_key {
  const char *path; /* within its section; calibration may change those under "fitted." */
  const tr_key_type *type;
  unsigned offset;
  tr_dimension dimension;
  const char *fallback; /* the default, as a file would spell it; NULL if the key is required */
  double least, most;
  const char *help;           /* a row of zeros ends a table */
  unsigned only;              /* traits, set by earlier keys; 0 for everywhere */
  bool own;                   /* never taken over from a base */
  const char *const *choices; /* then NULL */
};

/* The middle of a row, from its type to its limits, for the common kinds of value. */
#define TR_INTEGER(at, fallback, least, most)                                                      \
  &tr_integer_key, at, TR_UNITLESS, fallback, least, most
#define TR_DELAY(at, fallback) &tr_quantity_key, at, TR_IN_SECONDS, fallback, 0, 100
#define TR_SIZE(at, fallback) &tr_quantity_key, at, TR_IN_BYTES, fallback, 1, 1e18
#define TR_RATE(at, fallback) &tr_quantity_key, at, TR_IN_BYTES_PER_S, fallback, 1e3, 1e18
#define TR_SHARE(at, fallback) &tr_quantity_key, at, TR_UNITLESS, fallback, 0.001, 1
#define TR_FACTOR(at, fallback) &tr_quantity_key, at, TR_UNITLESS, fallback, 0, 1000

extern const tr_key tr_machine_keys[], tr_chip_keys[], tr_level_keys[];
extern const tr_key tr_gpu_keys[], tr_ipu_keys[], tr_library_keys[];
extern const tr_key tr_framework_keys[], tr_software_keys[]; /* of a framework file */

/* Fills in what follows from the IPU's keys: the chip's peaks and memory. */
void tr_ipu_derive(tr_chip *chip);

/* The one checker of the whole structure, for what no single key's limits can say. It also fills
 * in derived values. `level` tells where the fault lies: an index, or -1 for the chip. */
bool tr_machine_complete(tr_arena *arena, tr_machine *machine, int *level, tr_error *error);

/* A key of one machine. */
typedef struct {
  const char *path; /* in full, by level index: "fabric.0.bandwidth" */
  const tr_key *key;
  void *place;
  int level;     /* or -1 */
  unsigned only; /* the traits of its table, which must hold as well as the key's */
} tr_slot;

/* Every key that a machine with these levels could have, in the order of reading. */
typedef TR_LIST(tr_slot) tr_slots;
tr_slots tr_machine_slots(tr_arena *arena, tr_machine *machine);
bool tr_slot_applies(const tr_machine *machine, const tr_slot *slot);

/* `section` gives the prefix and the struct that the table's paths and offsets start from. */
void tr_add_slots(tr_arena *arena, tr_slots *slots, const tr_key *table, tr_slot section);

/* For the readers of lists. Text, as --set and defaults give, is parsed as YAML first; a single
 * value counts as a list of one. */
const tr_node *tr_key_list(tr_arena *arena, const tr_node *node, int64_t most, tr_error *error);
bool tr_key_scalar(const tr_node *node, tr_error *error);
bool tr_key_integer(const tr_node *node, int least, int most, int *value, tr_error *error);
