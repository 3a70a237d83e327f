/* Collectives on a buffer of `rows` x `cols`, whose rows tr_cut divides into one block a rank.
 *
 *   all_reduce      in place
 *   all_gather      in place: rank r brings block r
 *   reduce_scatter  in place: rank r ends with the sum of block r; its other blocks are spoilt
 *   broadcast       in place
 *   reduce          in place: the root ends with the sum; the others' buffers are spoilt
 *   all_to_all      block j of rank r goes to row r ceil(rows / P) of rank j's second buffer
 *   sendrecv        rank r's buffer goes to the second buffer of rank r + 1
 *
 * A library's out-of-place form is a free put to the rank itself, before or after. */
#pragma once

#include "model/base/entries.h"
#include "sim/schedule/custom/custom.h"

typedef enum {
  TR_ALL_REDUCE,
  TR_ALL_GATHER,
  TR_REDUCE_SCATTER,
  TR_ALL_TO_ALL,
  TR_BROADCAST,
  TR_REDUCE,
  TR_SENDRECV,
} tr_collective_kind;

extern const char *const tr_collective_names[]; /* by kind, then NULL */

typedef enum {
  TR_ALGORITHM_AUTO, /* what the machine's library would choose */
  TR_ALGORITHM_BEST, /* the one with the least estimate */
  TR_ALGORITHM_RING,
  TR_ALGORITHM_DIRECT,
  TR_ALGORITHM_HALVING_DOUBLING,
  TR_ALGORITHM_TREE,
  TR_ALGORITHM_HIERARCHICAL,
  TR_ALGORITHM_IN_SWITCH,
  TR_ALGORITHM_PAT,
  TR_ALGORITHM_NVLS_TREE,
  TR_ALGORITHM_COUNT,
} tr_algorithm;

extern const char *const tr_algorithm_names[]; /* by algorithm, then NULL */

enum { TR_DATA, TR_RECEIVED }; /* the arguments */

typedef struct {
  tr_collective_kind kind;
  int64_t rows, cols, element_bytes;
  int root;
  tr_algorithm algorithm;
  const char *protocol; /* NULL leaves it to the library */
  int rings;            /* 0 takes the machine's */
  bool without_launch;  /* it is a phase of a kernel that is already running */
  /* The size that is timed and that every choice follows; 0 takes the buffer's. A proof keeps it
   * while it shrinks the buffer. */
  double bytes;
  const tr_entries *matrix; /* for an uneven all_to_all, in place of the sizes above */
  const tr_custom *custom;  /* in place of an algorithm */
} tr_collective;

typedef struct {
  tr_plan plan;
  tr_collective spec; /* with the choices made */
} tr_collective_plan;

/* TR_IMPOSSIBLE says why an algorithm does not apply. */
const tr_collective_plan *tr_plan_collective(tr_site site, tr_collective spec, tr_error *error);

/* Builds it as a callee of `plan`, for these groups of the site's ranks. */
const tr_callee *tr_add_collective(tr_site site, tr_plan *plan, tr_group group, tr_collective spec,
                                   tr_error *error);

/* What must cross the links of one rank or of one node, at their datasheet rates. */
double tr_collective_bound_s(tr_site site, tr_collective_kind kind, double bytes);

/* nccl-tests' factor from algorithm bandwidth to bus bandwidth. */
double tr_bus_factor(tr_collective_kind kind, int ranks);
