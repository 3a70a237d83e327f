/* A collective matmul under construction. Every schedule is a sequence: what prepares the operands,
 * a core in which GEMMs and transfers overlap, and what finishes the result. A builder appends
 * those steps, and their estimates add up. Each schedule is one file, and one row of the table in
 * overlap.c. */
#pragma once

#include "sim/schedule/estimate.h"
#include "sim/schedule/overlap/overlap.h"

typedef struct {
  tr_action action;
  bool to_own_block; /* the second operand is narrowed to the rank's block of rows */
  bool from_own_block;
} tr_draft_step;

typedef struct {
  tr_overlap_plan base;
  tr_site site;
  tr_gemm local;      /* the rank's whole GEMM, on the three regions below */
  tr_region x, w, y;  /* the arguments, or the scratch that stands in for one */
  int64_t block_rows; /* of one rank's shard; all the rows in matmul_ar */
  TR_LIST(tr_draft_step) steps;
  const tr_callee *barrier, *host; /* NULL until they are needed */
  bool calls_library;
} tr_draft;

/* Appends a schedule's steps, or declines with a reason. */
typedef bool tr_schedule_builder(tr_draft *draft, tr_error *error);

tr_schedule_builder tr_build_serial, tr_build_ring_matmul, tr_build_bidirectional,
    tr_build_decomposed, tr_build_pipelined, tr_build_fused;

tr_draft *tr_draft_new(tr_site site, tr_overlap spec);
const tr_overlap_plan *tr_draft_finish(tr_draft *draft);

/* ---- Steps */

tr_region tr_draft_scratch(tr_draft *draft, const char *name, int64_t rows, int64_t cols);
tr_draft_step *tr_draft_run(tr_draft *draft, tr_kernel kernel, const tr_region *operands,
                            int count);

/* The plan runs on all the ranks, or on each by itself. */
void tr_draft_call(tr_draft *draft, const tr_plan *plan, const tr_region *operands, int count);

/* A move within the rank that a library's out-of-place form would not need, and so is free. */
tr_draft_step *tr_draft_alias(tr_draft *draft, tr_region from, tr_region to);

/* A launch and no more. */
void tr_draft_launch(tr_draft *draft, const char *name);

void tr_draft_barrier(tr_draft *draft);
void tr_draft_clear(tr_draft *draft, tr_region region);

/* Makes X row-major, for a core whose GEMMs take scattered rows of it. */
void tr_draft_untranspose_x(tr_draft *draft);

/* An IPU's GEMM transposes a transposed W first. This does so once, for all the sub-GEMMs. */
bool tr_draft_untranspose_w(tr_draft *draft, tr_error *error);

typedef enum {
  TR_GATHER_TO_OUTPUT, /* a library gathers anywhere, so `gather_out` needs no copy */
  TR_GATHER_TO_BUFFER, /* peers write to a buffer that they know, and `gather_out` is a copy */
  TR_GATHER_STAGED,    /* the same, and the rank's own shard is copied there too */
} tr_gathering;

/* For ag_matmul: `x` becomes all of X, row-major, with the rank's own shard in place. */
void tr_draft_gather(tr_draft *draft, tr_gathering gathering);

/* The host queues this many kernels, copies and barriers. It runs ahead of the chip, so it delays
 * no step, but the schedule cannot end before it does. */
void tr_draft_queue(tr_draft *draft, int calls);
tr_plan tr_plan_host(const tr_draft *draft, int calls);

/* ---- Cores */

/* A plan whose arguments are the draft's x, w and y. */
tr_plan tr_start_core(const tr_draft *draft, tr_carrier carrier);
void tr_draft_call_core(tr_draft *draft, const tr_plan *core);

/* The library's collective for this kind of matmul, on `rows` rows. */
tr_collective tr_draft_collective(const tr_draft *draft, int64_t rows);

/* Records the library's choices in the spec. */
void tr_draft_chose(tr_draft *draft, const tr_plan *collective);

static inline bool tr_gathers(const tr_draft *draft) {
  return draft->base.spec.kind == TR_SHAPE_AG_MATMUL;
}

/* Of so many rows of the matrix that travels: X in ag_matmul, else Y. */
static inline int64_t tr_travelling_bytes(const tr_draft *draft, int64_t rows) {
  int64_t cols = tr_gathers(draft) ? draft->local.k : draft->local.n;
  return tr_product(tr_product(rows, cols), tr_travelling_element_bytes(&draft->base.spec));
}

/* Scratch for so many rows of partial products. */
static inline tr_buffer tr_partials(const tr_draft *draft, const char *name, int64_t rows) {
  return (tr_buffer){name, rows, draft->local.n, tr_dtype_bytes(tr_result_dtype(&draft->local))};
}

/* Block `index` of a buffer that is cut into blocks of `rows`. */
static inline tr_region tr_nth_block(const tr_plan *plan, int buffer, int64_t rows, int64_t index) {
  return tr_rows(plan, buffer, (tr_piece){index * rows, rows});
}
