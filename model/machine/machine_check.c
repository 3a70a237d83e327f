/* What must hold between the keys of a machine. */
#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "model/machine/key.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static bool check_chip(tr_chip *chip, tr_error *error) {
  if (chip->kind == TR_CHIP_IPU)
    tr_ipu_derive(chip);
  bool computes = false;
  for (int dtype = 0; dtype < TR_DTYPE_COUNT; dtype++)
    computes |= chip->peak_flops[dtype] > 0;
  if (!computes)
    return tr_refuse(error, "no peak rate; add one such as peak: {bf16: 312 TFLOP/s}");
  return chip->reserve_bytes <= chip->memory_bytes ||
         tr_refuse(error, "memory.reserve is more than the memory; lower it");
}

static bool check_name(const tr_machine *machine, int index, tr_error *error) {
  const char *name = machine->levels[index].name;
  if (!name)
    return true;
  if (isdigit((unsigned char)*name) || strpbrk(name, ".="))
    return tr_refuse(error,
                     "--set could not find the name '%.100s'; start it with a letter, and "
                     "leave out dots and equals signs",
                     name);
  for (int i = 0; i < index; i++)
    if (machine->levels[i].name && tr_same_name(machine->levels[i].name, name))
      return tr_refuse(error, "level %d is also named '%.100s'; rename one", i, name);
  return true;
}

static bool check_torus(tr_level *level, tr_error *error) {
  int64_t members = 1;
  for (int i = 0; i < level->dim_count; i++)
    members *= level->dims[i];
  if (members > TR_MAX_RANKS)
    return tr_refuse(error, "dims make %" PRId64 " members; the limit is %d", members,
                     TR_MAX_RANKS);
  if (level->size && level->size != members)
    return tr_refuse(error, "size is %d, but dims make %" PRId64 "; change dims, or leave size out",
                     level->size, members);
  level->size = (int)members;
  return true;
}

/* `parents` is a forest with one tree for each set of members that links join. */
static int root_of(int *parents, int member) {
  while (parents[member] != member)
    member = parents[member] = parents[parents[member]];
  return member;
}

static bool check_cables(tr_arena *arena, const tr_level *level, tr_error *error) {
  tr_map seen = {.arena = arena};
  int *parents = TR_ARRAY(arena, int, level->size);
  for (int member = 0; member < level->size; member++)
    parents[member] = member;
  for (int64_t i = 0; i < level->cables.count; i++) {
    tr_cable *cable = &level->cables.items[i];
    int64_t ends[] = {tr_min(cable->a, cable->b), tr_max(cable->a, cable->b)};
    if (ends[0] == ends[1] || ends[1] >= level->size)
      return tr_refuse(error, "the link [%d, %d] must join two different members from 0 to %d",
                       cable->a, cable->b, level->size - 1);
    void **earlier = tr_map_at(&seen, ends, sizeof ends);
    if (*earlier)
      return tr_refuse(error,
                       "the link [%d, %d] is listed twice; a link is duplex, so list it "
                       "once, with the bandwidth of all its cables",
                       cable->a, cable->b);
    *earlier = cable;
    int root = root_of(parents, cable->a);
    parents[root] = root_of(parents, cable->b);
  }
  for (int member = 1; member < level->size; member++)
    if (root_of(parents, member) != root_of(parents, 0))
      return tr_refuse(error, "no links lead from member 0 to member %d; add one", member);
  return true;
}

/* `below` is the number of ranks in one member. */
static bool check_topology(tr_arena *arena, tr_level *level, int64_t below, tr_error *error) {
  int64_t sharing = below > 1 ? below : level->size;
  if ((level->topology == TR_FULL_MESH || level->topology == TR_LINKS) &&
      level->size > TR_MAX_WIRED_MEMBERS)
    return tr_refuse(error, "size is %d; the limit for %s is %d", level->size,
                     tr_topology_names[level->topology], TR_MAX_WIRED_MEMBERS);
  switch (level->topology) {
  case TR_SWITCH:
    return sharing % level->ranks_per_port == 0 ||
           tr_refuse(error, "ranks_per_port is %d; it must divide the %" PRId64 " ranks of %s",
                     level->ranks_per_port, sharing, below > 1 ? "a member" : "the level");
  case TR_TORUS:
    return check_torus(level, error);
  case TR_LADDER:
    return level->size % 2 == 0 ||
           tr_refuse(error, "size is %d; a ladder needs an even one", level->size);
  case TR_LINKS:
    return check_cables(arena, level, error);
  default:
    return true;
  }
}

static bool check_hosts(const tr_level *level, int index, tr_error *error) {
  return !level->host_size || index == 0 ||
         tr_refuse(error, "host_size belongs to the innermost level; leave it out here");
}

bool tr_machine_complete(tr_arena *arena, tr_machine *machine, int *level, tr_error *error) {
  *level = -1;
  if (!check_chip(&machine->chip, error))
    return false;
  if (machine->chip.kind == TR_CHIP_GPU && machine->library.sms >= machine->chip.gpu.sms)
    return tr_refuse(error, "library.sms leaves none of the %d sms for kernels; lower it",
                     machine->chip.gpu.sms);
  int64_t ranks = 1;
  for (*level = 0; *level < machine->level_count; ++*level) {
    tr_level *own = &machine->levels[*level];
    if (!check_name(machine, *level, error) || !check_topology(arena, own, ranks, error) ||
        !check_hosts(own, *level, error))
      return false;
    ranks *= own->size;
    if (ranks > TR_MAX_RANKS)
      return tr_refuse(error, "the levels up to here join %" PRId64 " ranks; the limit is %d",
                       ranks, TR_MAX_RANKS);
  }
  return true;
}
