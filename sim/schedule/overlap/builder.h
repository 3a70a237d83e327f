/* A collective matmul under construction. Every schedule is an action list: what prepares the
 * operands, a loop in which GEMMs and transfers overlap, and what finishes the result. Each
 * schedule is one file, and one row of the table in overlap.c. */
#pragma once

#include "sim/schedule/overlap/overlap.h"

typedef struct {
  tr_overlap_plan base;
  tr_site site;
  tr_gemm local;                   /* the rank's whole GEMM, on the three buffers below */
  int x, w, y;                     /* the arguments, or the scratch that stands in for one */
  int64_t block_rows;              /* of one rank's shard; all the rows in matmul_ar */
  const tr_callee *barrier, *host; /* NULL until they are needed */
  bool calls_library;              /* so that the spec's algorithm and protocol mean something */
} tr_overlap_builder;

/* Appends a schedule's actions, or declines with a reason. */
typedef bool tr_schedule_function(tr_overlap_builder *builder, tr_error *error);

tr_schedule_function tr_build_serial, tr_build_ring_matmul, tr_build_bidirectional,
    tr_build_decomposed, tr_build_pipelined, tr_build_fused;

tr_overlap_builder *tr_start_overlap(tr_site site, tr_overlap spec);
const tr_overlap_plan *tr_finish_overlap(tr_overlap_builder *builder);

/* ---- Around the loop */

/* A buffer for the matrix that travels. */
int tr_overlap_scratch(tr_overlap_builder *builder, const char *name, int64_t rows, int64_t cols);

/* A launch and no more. */
void tr_enqueue_launch(tr_overlap_builder *builder, const char *name);

void tr_enqueue_barrier(tr_overlap_builder *builder);
void tr_enqueue_clear(tr_overlap_builder *builder, int buffer);

/* Makes X row-major, for a loop whose GEMMs take scattered rows of it. */
void tr_untranspose_x(tr_overlap_builder *builder);

/* An IPU's GEMM transposes a transposed W first. This does so once, for all the sub-GEMMs. */
bool tr_untranspose_w(tr_overlap_builder *builder, tr_error *error);

typedef enum {
  TR_GATHER_TO_OUTPUT, /* a library gathers anywhere, so `gather_out` needs no copy */
  TR_GATHER_TO_BUFFER, /* peers write to a buffer that they know, and `gather_out` is a copy */
  TR_GATHER_STAGED,    /* the same, and the rank's own shard is copied there too */
} tr_gathering;

/* For ag_matmul: `x` becomes all of X, row-major, with the rank's own shard in place. */
void tr_prepare_gather(tr_overlap_builder *builder, tr_gathering gathering);

/* The host queues this many kernels, copies and barriers. It runs ahead of the chip, so it delays
 * no action, but the schedule cannot end before it does. */
void tr_count_host_calls(tr_overlap_builder *builder, int calls);
tr_plan tr_plan_host(const tr_overlap_builder *builder, int calls);

/* ---- The loop */

/* A plan whose arguments are the builder's x, w and y. */
tr_plan tr_start_loop(const tr_overlap_builder *builder, tr_carrier carrier);
void tr_enqueue_loop(tr_overlap_builder *builder, const tr_plan *loop);

/* The library's collective for this kind of matmul, on `rows` rows. */
tr_collective tr_library_collective(const tr_overlap_builder *builder, int64_t rows);

/* Records the library's choices in the spec. */
void tr_record_choices(tr_overlap_builder *builder, const tr_plan *collective);

static inline const tr_buffer *tr_overlap_buffer(const tr_overlap_builder *builder, int buffer) {
  return &builder->base.plan.buffers[buffer];
}

/* The rank's own block of the buffer's rows. */
static inline tr_operand tr_own_block(const tr_overlap_builder *builder, int buffer) {
  return (tr_operand){buffer, {1, builder->base.plan.ranks}};
}

static inline bool tr_gathers(const tr_overlap_builder *builder) {
  return builder->base.spec.kind == TR_SHAPE_AG_MATMUL;
}

/* Of so many rows of the matrix that travels: X in ag_matmul, else Y. */
static inline int64_t tr_travelling_bytes(const tr_overlap_builder *builder, int64_t rows) {
  int64_t cols = tr_gathers(builder) ? builder->local.k : builder->local.n;
  return tr_product(tr_product(rows, cols), tr_travelling_element_bytes(&builder->base.spec));
}

/* Scratch for so many rows of partial products. */
static inline tr_buffer tr_partials(const tr_overlap_builder *builder, const char *name,
                                    int64_t rows) {
  return (tr_buffer){name, rows, builder->local.n,
                     tr_dtype_bytes(tr_result_dtype(&builder->local))};
}

/* Block `index` of a buffer that is cut into blocks of `rows`. */
static inline tr_region tr_nth_block(const tr_plan *plan, int buffer, int64_t rows, int64_t index) {
  return tr_rows(plan, buffer, (tr_piece){index * rows, rows});
}
