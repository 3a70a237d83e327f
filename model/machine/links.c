#include "model/machine/links.h"

#include "model/base/text.h"

#include <string.h>

tr_links *tr_links_new(tr_arena *arena, const tr_cluster *cluster, const tr_fold *fold) {
  const tr_chip *chip = &cluster->machine->chip;
  tr_links *links = TR_NEW(arena, tr_links);
  *links = (tr_links){arena, fold, {cluster, {arena}}, .rare_numbers = {arena}};
  /* Leaving out a memory that cannot fill up keeps a rank's sends and receives uncoupled. */
  links->memory_limits =
      chip->kind == TR_CHIP_GPU &&
      2 * tr_ingress_bandwidth(cluster, cluster->tier_count - 1) > chip->memory_bandwidth;
  return links;
}

/* The place of 1 + the link's number, with 0 in it if the link is new. */
static int *number_of(tr_links *links, tr_hop hop) {
  int owner = tr_fold_slot(links->fold, hop.first);
  int64_t owners = links->router.cluster->ranks / links->fold->factor;
  if (hop.slot < TR_COMMON_SLOTS && owner < owners) { /* not an empty place of the last node */
    int **table = &links->numbers[hop.tier - TR_MEMORY_TIER];
    if (!*table)
      *table = TR_ARRAY(links->arena, int, TR_COMMON_SLOTS *owners);
    return &(*table)[owner * TR_COMMON_SLOTS + hop.slot];
  }
  void **rare = tr_map_at(&links->rare_numbers, (int[]){hop.tier, owner, hop.slot}, sizeof(int[3]));
  return *rare ? *rare : (*rare = TR_NEW(links->arena, int));
}

static void use_link(tr_links *links, tr_route *route, tr_hop hop) {
  int *number = number_of(links, hop);
  if (!*number) {
    *TR_PUSH(links->arena, &links->list) =
        (tr_link){hop, tr_fold_factor_within(links->fold, hop.span)};
    *number = (int)links->list.count;
  }
  route->links[route->link_count++] = *number - 1;
}

static void use_chips(tr_links *links, tr_route *route) {
  const tr_chip *chip = &links->router.cluster->machine->chip;
  tr_trip trip = route->trip;
  double engines = chip->gpu.copy_engines * chip->gpu.copy_engine_bandwidth;
  if (trip.by_copy_engine && chip->kind == TR_CHIP_GPU && engines > 0)
    use_link(links, route, (tr_hop){TR_COPY_ENGINE_TIER, trip.from, 1, 0, engines});
  if (links->memory_limits && trip.leg != TR_FROM_SWITCH)
    use_link(links, route, (tr_hop){TR_MEMORY_TIER, trip.from, 1, 0, chip->memory_bandwidth});
  if (links->memory_limits && trip.leg != TR_TO_SWITCH)
    use_link(links, route, (tr_hop){TR_MEMORY_TIER, trip.to, 1, 0, chip->memory_bandwidth});
}

tr_route *tr_links_route(tr_links *links, tr_trip trip) {
  enum { CHIP_LINKS = 3 };
  int hops = tr_find_route(&links->router, trip.from, trip.to);
  int64_t count = links->router.hops.count;
  tr_route *route =
      tr_allocate(links->arena, 1, sizeof *route + (size_t)(count + CHIP_LINKS) * sizeof(int));
  *route = (tr_route){trip, links->router.hops.items[0].tier, hops};
  int64_t end = trip.leg == TR_TO_SWITCH ? count / 2 : count;
  for (int64_t i = trip.leg == TR_FROM_SWITCH ? count / 2 : 0; i < end; i++)
    use_link(links, route, links->router.hops.items[i]);
  use_chips(links, route);
  return route;
}

const char *tr_link_name(tr_arena *arena, const tr_cluster *cluster, const tr_hop *hop) {
  if (hop->tier < 0)
    return hop->tier == TR_MEMORY_TIER ? "memory bandwidth" : "copy engines";
  const tr_level *level = cluster->tiers[hop->tier].level;
  bool uplink =
      level->topology == TR_SWITCH && (hop->slot == TR_UPLINK_OUT || hop->slot == TR_UPLINK_IN);
  const char *name = level->name ? level->name : tr_format(arena, "fabric.%d", hop->tier);
  if (!uplink && strstr(name, "link"))
    return name;
  return tr_format(arena, "%s %s", name, uplink ? "uplink" : "link");
}
