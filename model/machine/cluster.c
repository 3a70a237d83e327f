#include "model/machine/cluster.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/machine/mapping.h"
#include "model/machine/rack.h"

#include <inttypes.h>
#include <math.h>

static bool refuse_size(const tr_machine *machine, tr_placement placement, int64_t most,
                        tr_error *error) {
  return tr_impossible(error, "ranks: %s has room for at most %" PRId64 " ranks%s, not %d",
                       machine->name, most,
                       placement.ranks_per_node ? " at this ranks_per_node" : "", placement.ranks);
}

static uint64_t identify(const tr_cluster *cluster) {
  uint64_t hash = tr_hash((uint64_t)cluster->ranks, &cluster->machine, sizeof cluster->machine);
  for (int i = 0; i < cluster->tier_count; i++) {
    const tr_tier *tier = &cluster->tiers[i];
    hash = tr_hash(hash, &tier->used, sizeof tier->used);
    for (int d = 0; d < tier->dim_count; d++)
      hash = tr_hash(hash, (int[]){tier->dims[d].axis, tier->dims[d].extent}, sizeof(int[2]));
  }
  return hash;
}

bool tr_place(tr_arena *arena, const tr_machine *machine, tr_placement placement,
              tr_cluster *cluster, tr_error *error) {
  *cluster = (tr_cluster){.machine = machine, .ranks = placement.ranks};
  int node_size = machine->level_count ? machine->levels[0].size : 1;
  if (placement.ranks_per_node > node_size)
    return tr_impossible(error, "ranks_per_node: a node of %s holds at most %d ranks, not %d",
                         machine->name, node_size, placement.ranks_per_node);
  int64_t span = 1, chips = 1;
  for (int i = 0; span < placement.ranks; i++) {
    if (i == machine->level_count)
      return refuse_size(machine, placement, span, error);
    const tr_level *level = &machine->levels[i];
    int room = i == 0 ? tr_innermost_room(level, placement) : level->size;
    int used = (int)tr_min(room, tr_ceil_div(placement.ranks, span));
    cluster->tiers[cluster->tier_count++] = (tr_tier){level, (int)span, (int)chips, used};
    span *= used;
    chips = tr_min(chips * level->size, INT32_MAX);
  }
  if (!tr_apply_mapping(arena, cluster, placement.mapping, error))
    return tr_error_at(error, "mapping");
  cluster->identity = identify(cluster);
  return true;
}

int tr_joining_tier(const tr_cluster *cluster, int a, int b) {
  int tier = cluster->tier_count - 1;
  while (tier > 0 && a / cluster->tiers[tier].span == b / cluster->tiers[tier].span)
    tier--;
  return tier;
}

int tr_outermost_tier(const tr_cluster *cluster, tr_group group) {
  if (group.size == 1)
    return -1;
  int tier = cluster->tier_count - 1;
  while (tier > 0 && cluster->tiers[tier].span % (group.stride * group.size) == 0)
    tier--;
  return tier;
}

/* Adds the digit that ends where `border` consecutive ranks do, if it cuts the group evenly. */
static void cut_at(tr_digits *digits, tr_group group, int64_t border, int *taken) {
  int64_t start = (int64_t)group.stride * *taken, end = (int64_t)group.stride * group.size;
  if (border > start && border % start == 0 && end % border == 0) {
    digits->sizes[digits->count++] = (int)(border / start);
    *taken = (int)(border / group.stride);
  }
}

tr_digits tr_group_digits(const tr_cluster *cluster, tr_group group) {
  tr_digits digits = {0};
  int taken = 1;
  for (int i = 0; i < cluster->tier_count; i++) {
    int64_t border = cluster->tiers[i].span;
    cut_at(&digits, group, border, &taken);
    for (int d = 0; d + 1 < cluster->tiers[i].dim_count; d++)
      cut_at(&digits, group, border *= cluster->tiers[i].dims[d].extent, &taken);
  }
  cut_at(&digits, group, (int64_t)group.stride * group.size, &taken);
  return digits;
}

static double listed_ingress(const tr_level *level) {
  double most = 0;
  for (int member = 0; member < level->size; member++) {
    double sum = 0;
    for (int64_t i = 0; i < level->cables.count; i++) {
      tr_cable cable = level->cables.items[i];
      if (cable.a == member || cable.b == member)
        sum += cable.bandwidth > 0 ? cable.bandwidth : level->bandwidth;
    }
    most = fmax(most, sum);
  }
  return most;
}

static double tier_ingress(const tr_tier *tier) {
  const tr_level *level = tier->level;
  switch (level->topology) {
  case TR_SWITCH:
    return level->bandwidth;
  case TR_FULL_MESH:
    return level->bandwidth * (tier->used - 1);
  case TR_LADDER:
    return 2 * level->bandwidth + fmax(level->bandwidth, level->rung_bandwidth);
  case TR_LINKS:
    return listed_ingress(level);
  default:
    return level->bandwidth * 2 * (level->topology == TR_RING ? 1 : level->dim_count);
  }
}

double tr_ingress_bandwidth(const tr_cluster *cluster, int outermost_tier) {
  double sum = 0;
  for (int i = 0; i <= outermost_tier; i++)
    if (cluster->tiers[i].used > 1)
      sum += tier_ingress(&cluster->tiers[i]);
  return sum;
}
