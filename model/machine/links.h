/* The links of a folded cluster, numbered as routes first touch them, so that memory follows the
 * traffic and not the machine. Links that the fold maps on to each other count as one. */
#pragma once

#include "model/machine/fold.h"
#include "model/machine/route.h"

/* The tiers of a chip's own resources, which messages share as they share links. */
enum { TR_COPY_ENGINE_TIER = -1, TR_MEMORY_TIER = -2 };

typedef struct {
  tr_hop hop;
  int weight; /* the real flows that one representative's flow puts on it */
} tr_link;

/* A switch that sums or multicasts joins several messages, so all but one of them go half way. */
typedef enum { TR_WHOLE_WAY, TR_TO_SWITCH, TR_FROM_SWITCH } tr_leg;

typedef struct {
  int from, to;
  tr_leg leg;
  int by_copy_engine; /* a boolean, as an int so that the struct has no padding */
} tr_trip;

typedef struct {
  tr_trip trip;
  int tier, hops;
  struct tr_flow *flows; /* the engine's */
  int link_count;
  int links[]; /* indices into the table's list */
} tr_route;

enum { TR_COMMON_SLOTS = 2 * TR_MAX_DIMS };

typedef struct {
  tr_arena *arena;
  const tr_fold *fold;
  tr_router router;
  bool memory_limits; /* the fabric is fast enough to fill a chip's memory bandwidth */
  /* By tier, then by representative and slot. A map has those that do not fit. */
  int *numbers[TR_MAX_LEVELS - TR_MEMORY_TIER];
  tr_map rare_numbers;
  TR_LIST(tr_link) list;
} tr_links;

tr_links *tr_links_new(tr_arena *arena, const tr_cluster *cluster, const tr_fold *fold);

/* May add links to the list. */
tr_route *tr_links_route(tr_links *links, tr_trip trip);

/* Such as "nvlink", "network link", "fabric.1 uplink" or "copy engines". */
const char *tr_link_name(tr_arena *arena, const tr_cluster *cluster, const tr_hop *hop);
