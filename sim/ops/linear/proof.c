#include "sim/ops/linear/proof.h"

#include "model/base/text.h"

#include <inttypes.h>

typedef void proof_step(tr_proof *proof, int rank, int buffer, int64_t row, tr_matrix values);

typedef struct {
  tr_proof *proof;
  const tr_stacked_linear *l;
} setting;

/* Gives each rank its shard of the whole matrix, or expects it. A buffer with the rows of several
 * shards is the gathered one that holds the rank's. */
static void deal(setting s, proof_step *step, int matrix, int buffer, int64_t rows,
                 tr_matrix whole) {
  tr_buffer shard = s.l->shards.held[matrix];
  for (int rank = 0; rank < s.l->shards.grid.size; rank++) {
    tr_shard_place place = tr_place_shard(&s.l->linear, &s.l->shards.grid, matrix, rank);
    step(s.proof, rank, buffer, 0,
         tr_submatrix(whole, place.row * shard.rows / rows * rows, place.col * shard.cols, rows,
                      shard.cols));
  }
}

static void deal_shards(setting s, proof_step *step, int matrix, const int *buffers,
                        tr_matrix whole) {
  deal(s, step, matrix, buffers[matrix], s.l->shards.held[matrix].rows, whole);
}

/* `values` are the projection's X, W and Y. */
static void pose_forward(setting s, bool runs, bool first, const tr_matrix *values) {
  if (!runs) {
    for (int matrix = TR_X; matrix <= TR_W; matrix++)
      deal(s, tr_proof_give, matrix, s.l->kept[matrix], s.l->shards.kept[matrix].rows,
           values[matrix]);
    return;
  }
  if (first)
    deal_shards(s, tr_proof_give, TR_X, s.l->held, values[TR_X]);
  deal_shards(s, tr_proof_give, TR_W, s.l->held, values[TR_W]);
  deal_shards(s, tr_proof_expect, TR_Y, s.l->held, values[TR_Y]);
}

/* Returns dX. */
static tr_matrix pose_backward(tr_arena *arena, setting s, const tr_matrix *values, tr_matrix dy) {
  tr_matrix dx = tr_matrix_product(arena, dy, tr_transposed(values[TR_W]));
  deal_shards(s, tr_proof_expect, TR_X, s.l->gradients, dx);
  deal_shards(s, tr_proof_expect, TR_W, s.l->gradients,
              tr_matrix_product(arena, tr_transposed(values[TR_X]), dy));
  return dx;
}

tr_proof *tr_stack_proof(tr_arena *arena, const tr_stack_plan *stack) {
  tr_proof *proof = tr_proof_new(arena, &stack->plan);
  tr_matrix values[TR_MAX_STACK][TR_LINEAR_MATRICES] = {0};
  uint64_t seed = 0;
  tr_matrix flow = tr_random_matrix(arena, stack->spec.first.m, stack->spec.first.k, seed++);
  for (int i = 0; i < stack->count; i++) {
    const tr_stacked_linear *l = &stack->linears[i];
    values[i][TR_X] = flow;
    values[i][TR_W] = tr_random_matrix(arena, l->linear.k, l->linear.n, seed++);
    values[i][TR_Y] = flow = tr_matrix_product(arena, flow, values[i][TR_W]);
    pose_forward((setting){proof, l}, stack->spec.forward, i == 0, values[i]);
  }
  if (!stack->spec.backward)
    return proof;
  const tr_stacked_linear *last = &stack->linears[stack->count - 1];
  flow = tr_random_matrix(arena, flow.rows, flow.cols, seed);
  deal_shards((setting){proof, last}, tr_proof_give, TR_Y, last->gradients, flow);
  for (int i = stack->count - 1; i >= 0; i--)
    flow = pose_backward(arena, (setting){proof, &stack->linears[i]}, values[i], flow);
  return proof;
}

/* A proof keeps every message, and each check for a race may search through those of all ranks. */
static bool has_few_messages(const tr_plan *plan) {
  static const double most_entries = 1e7;
  return plan->estimate.messages_per_rank * plan->ranks * plan->ranks <= most_entries;
}

static bool is_small(const tr_stack_plan *stack) {
  const tr_linear *linear = &stack->spec.first;
  const tr_plan *plan = &stack->plan;
  double cells = (double)tr_estimate_memory(plan) / (double)tr_dtype_bytes(linear->dtype);
  double flops = 3 * stack->count * tr_gemm_flops((tr_gemm){linear->m, linear->n, linear->k});
  return plan->ranks <= TR_PROOF_RANKS && has_few_messages(plan) &&
         cells * plan->ranks <= TR_PROOF_CELLS && flops <= TR_PROOF_FLOPS;
}

/* The largest grid of the same kind that has at most so many ranks. Its depth stays above 1. */
static tr_tensor_grid shrink_grid(tr_tensor_grid grid, int most) {
  int depth = grid.depth, side_ranks = grid.side > 1 ? 4 : 1;
  if (grid.size > most)
    depth = (int)tr_min(depth, tr_max(most / side_ranks / side_ranks, 2));
  tr_error unused;
  for (int ranks = (int)tr_min(grid.size, most); ranks > 1; ranks--)
    if (tr_make_tensor_grid(grid.mode, ranks, depth, &grid, &unused))
      break;
  return grid;
}

/* n and k get a few grains, and differ, so that a transposed block shows. m gets all that there is
 * room for, since pipelines and rings cut the rows. */
static const tr_stack_plan *plan_smaller(tr_job *job, const tr_stack_plan *timed, int most_ranks,
                                         tr_error *error) {
  enum { M_GRAINS = 1021, N_GRAINS = 3, K_GRAINS = 5 };
  tr_tensor_grid grid = shrink_grid(timed->linears[0].shards.grid, most_ranks);
  tr_stack spec = timed->spec;
  tr_linear *linear = &spec.first;
  tr_site site;
  if (!tr_job_proof_site(job, grid.size, &site, error))
    return NULL;
  tr_grain grain = tr_stack_grain(&spec, &grid);
  linear->depth = grid.depth;
  linear->n = grain.n * tr_min(tr_ceil_div(linear->n, grain.n), N_GRAINS);
  linear->k = grain.k * tr_min(tr_ceil_div(linear->k, grain.k), K_GRAINS);
  for (int64_t grains = tr_min(tr_ceil_div(linear->m, grain.m), M_GRAINS); grains > 0;
       grains /= 2) {
    linear->m = grain.m * grains;
    const tr_stack_plan *small = tr_plan_stack(site, spec, timed, error);
    if (!small || is_small(small))
      return small;
    if (!has_few_messages(&small->plan))
      break;
  }
  tr_impossible(error, "verify: no shape on %d ranks is small enough", grid.size);
  return NULL;
}

bool tr_verify_stack(tr_job *job, const tr_stack_plan *timed, tr_error *error) {
  if (is_small(timed))
    return tr_job_prove(job, tr_stack_proof(job->arena, timed), NULL, error);
  const tr_stack_plan *small = NULL;
  /* Some choices apply only to counts that fill the nodes, or to rows that few ranks share. */
  for (int ranks = TR_PROOF_RANKS / 2; !small && ranks > 1; ranks /= 2)
    small = plan_smaller(job, timed, ranks, error);
  if (!small)
    return false;
  const tr_linear *linear = &small->spec.first;
  return tr_job_prove(job, tr_stack_proof(job->arena, small),
                      tr_format(job->arena, "m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " on %d ranks",
                                linear->m, linear->n, linear->k, small->plan.ranks),
                      error);
}
