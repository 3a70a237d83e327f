/* Collective matmuls: Y (m x n) = X (m x k) W (k x n) on P ranks, with the collective that its
 * layout needs. Rank r's arguments are these, X and W stored transposed if the GEMM says so:
 *
 *               TR_X                  TR_W                  TR_Y
 *   ag_matmul   rows r: m/P x k       columns r: k x n/P    columns r: m x n/P
 *   matmul_rs   columns r: m x k/P    rows r: k/P x n       rows r: m/P x n
 *   matmul_ar   columns r: m x k/P    rows r: k/P x n       all: m x n
 *
 * With `gather_out`, ag_matmul also leaves all of X in TR_GATHERED, as m x k. Where P does not
 * divide n or k, every rank holds a shard padded to ceil(n/P) or ceil(k/P). */
#pragma once

#include "model/layout/shape.h"
#include "sim/schedule/action_list.h"
#include "sim/schedule/collective/collective.h"
#include "sim/schedule/gemm.h"
#include "sim/schedule/overlap/tiles.h"

typedef enum {
  TR_SCHEDULE_BEST, /* the one with the least estimate */
  TR_SCHEDULE_SERIAL,
  TR_SCHEDULE_RING,
  TR_SCHEDULE_BIDIRECTIONAL,
  TR_SCHEDULE_DECOMPOSED,
  TR_SCHEDULE_PIPELINED,
  TR_SCHEDULE_FUSED,
  TR_SCHEDULE_COUNT,
} tr_schedule;

extern const char *const tr_schedule_names[]; /* by schedule, then NULL */

enum { TR_GATHERED = TR_Y + 1 };

typedef struct {
  tr_shape_op kind;
  tr_gemm gemm; /* the global problem */
  bool gather_out;
  tr_schedule schedule;
  const tr_custom *custom; /* in place of that */

  /* The tiles of pipelined, and of a fused matmul_ar. */
  int chunks;       /* 0 searches */
  int short_pct;    /* the short tile's rows, in percent of a long one's; 0 searches */
  bool short_first; /* it comes before the long ones */

  /* For the library's collectives, as in tr_collective. The ring schedules take `rings` too. */
  tr_algorithm algorithm;
  const char *protocol;
  int rings;
  double shrunk_by; /* in a proof, the timed collective's size over this one's; else 0 */
} tr_overlap;

typedef struct {
  union {
    tr_plan plan;
    tr_action_list list;
  };
  /* With the choices made. `chunks` is 0 unless it runs in tiles, and `algorithm` is
   * TR_ALGORITHM_AUTO unless it calls the library. */
  tr_overlap spec;
  tr_tiles tiles; /* of one block's rows */
} tr_overlap_plan;

bool tr_has_schedule(tr_shape_op kind, tr_schedule schedule);

/* TR_IMPOSSIBLE says why a schedule does not apply. P must divide m, except in matmul_ar. */
const tr_overlap_plan *tr_plan_overlap(tr_site site, tr_overlap spec, tr_error *error);

/* Builds it as a callee of `plan`, for these groups of the site's ranks. */
const tr_callee *tr_add_overlap(tr_site site, tr_plan *plan, tr_group group, tr_overlap spec,
                                tr_error *error);

/* All that one rank multiplies, as one GEMM. */
tr_gemm tr_local_gemm(const tr_overlap *spec, int ranks);

/* The collective that it stands for, and that one's size as nccl-tests counts it. */
tr_collective_kind tr_overlap_collective(tr_shape_op kind);
double tr_overlap_bytes(const tr_overlap *spec);

/* Of X where that is gathered, and else of Y. */
static inline int64_t tr_travelling_element_bytes(const tr_overlap *spec) {
  return tr_dtype_bytes(spec->kind == TR_SHAPE_AG_MATMUL ? spec->gemm.dtype
                                                         : tr_result_dtype(&spec->gemm));
}

/* The longer of the local GEMM's roofline and of the collective's bound. */
double tr_overlap_bound_s(tr_site site, const tr_overlap *spec);
