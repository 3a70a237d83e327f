/* A cluster is a number of ranks placed on a machine. Ranks fill the innermost level first. */
#pragma once

#include "model/layout/group.h"
#include "model/machine/machine.h"

/* One axis of a torus or a ring, as the ranks take it. */
typedef struct {
  int axis;   /* of the machine's dims */
  int extent; /* members along it */
  bool wraps; /* only a slice that takes the whole axis has its wrap-round link */
} tr_dim;

/* The part of a level that is in use. */
typedef struct {
  const tr_level *level;
  int span;                 /* ranks on one member */
  int chips;                /* chips in one member, used or not */
  int used;                 /* members */
  int dim_count;            /* 0 unless the level is a torus or a ring */
  tr_dim dims[TR_MAX_DIMS]; /* the fastest digit of the member's number first */
} tr_tier;

/* The block of ranks among which a switch's ports are dealt out: a member's, or all if each member
 * is one chip. */
static inline int tr_port_scope(const tr_tier *tier) {
  return tier->chips > 1 ? tier->span : tier->used;
}

typedef struct {
  const tr_machine *machine;
  int ranks;
  int tier_count; /* levels that the ranks span; 0 for one rank */
  tr_tier tiers[TR_MAX_LEVELS];
  uint64_t identity; /* equal for equal placements on one machine */
} tr_cluster;

enum { TR_MAX_BLOCKS = 8 };

typedef struct {
  int ranks;
  int ranks_per_node;  /* 0 packs them. In a rack it counts a host's, if a host has that many. */
  const char *mapping; /* the slice of each torus, such as "y4,x2"; NULL takes a compact one */
  /* The runs of consecutive ranks that work together, smallest first, then zeros: for tp 4 within
   * dp 16, they are 4 and 64. Racks take them whole, or fill them evenly. */
  int blocks[TR_MAX_BLOCKS];
} tr_placement;

bool tr_place(tr_arena *arena, const tr_machine *machine, tr_placement placement,
              tr_cluster *cluster, tr_error *error);

/* The innermost tier that joins two different ranks. */
int tr_joining_tier(const tr_cluster *cluster, int a, int b);

/* The outermost tier that any of the groups crosses; -1 for groups of one. */
int tr_outermost_tier(const tr_cluster *cluster, tr_group group);

/* The digits into which tiers and torus axes cut a group's index, fastest first: 8 and 4 for
 * 32 ranks on nodes of 8. A border that the groups straddle unevenly makes no digit. */
typedef struct {
  int count;
  int sizes[TR_MAX_LEVELS * TR_MAX_DIMS];
} tr_digits;
tr_digits tr_group_digits(const tr_cluster *cluster, tr_group group);

/* What one rank can receive at most over all its links together, in bytes a second. */
double tr_ingress_bandwidth(const tr_cluster *cluster, int outermost_tier);
