#include "sim/ops/experts/proof.h"

#include "model/base/text.h"
#include "sim/ops/collective/proof.h"
#include "sim/schedule/experts/deduplicated.h"
#include "sim/schedule/experts/routes.h"

/* Enough tokens that a small chunk has some. */
enum { PROOF_TOKENS = 61, PROOF_COLS = 2 };

static bool chose(const tr_drawn_tokens *drawn, int64_t token, int rank) {
  for (int choice = 0; choice < drawn->top_k; choice++)
    if (drawn->ranks[token * drawn->top_k + choice] == rank)
      return true;
  return false;
}

static tr_matrix row_of(tr_matrix matrix, int64_t row) {
  return tr_submatrix(matrix, row, 0, 1, matrix.cols);
}

/* `tokens` has those of the whole group. A combine adds the rank's results to them. */
static void pose_routed_rows(tr_arena *arena, tr_proof *proof, const tr_dispatch_plan *of, int rank,
                             tr_matrix tokens) {
  int64_t rows = 0, room = of->plan->buffers[TR_ROUTED_ROWS].rows;
  tr_matrix routed = of->spec.combine ? tr_random_matrix(arena, room, tokens.cols, (uint64_t)rank)
                                      : tr_zero_matrix(arena, room, tokens.cols);
  for (int64_t token = 0; token < tokens.rows; token++) {
    if (!chose(of->spec.drawn, token, rank))
      continue;
    tr_matrix there = row_of(routed, rows++), home = row_of(tokens, token);
    tr_matrix_add(of->spec.combine ? home : there, of->spec.combine ? there : home);
  }
  (of->spec.combine ? tr_proof_give : tr_proof_expect)(
      proof, rank, TR_ROUTED_ROWS, 0, tr_submatrix(routed, 0, 0, rows, tokens.cols));
}

static void give_zeros(tr_arena *arena, tr_proof *proof, const tr_plan *plan, int rank) {
  for (int i = 0; i < plan->buffer_count; i++)
    if (i != TR_ROUTED_ROWS)
      tr_proof_give(proof, rank, i, 0,
                    tr_zero_matrix(arena, plan->buffers[i].rows, plan->buffers[i].cols));
}

tr_proof *tr_deduplicated_proof(tr_arena *arena, const tr_dispatch_plan *of) {
  const tr_plan *plan = of->plan;
  const tr_drawn_tokens *drawn = of->spec.drawn;
  int64_t rows = plan->ranks * drawn->tokens;
  tr_matrix tokens = of->spec.combine ? tr_zero_matrix(arena, rows, drawn->cols)
                                      : tr_random_matrix(arena, rows, drawn->cols, 1);
  tr_proof *proof = tr_proof_new(arena, plan);
  for (int rank = 0; rank < plan->ranks; rank++)
    pose_routed_rows(arena, proof, of, rank, tokens);
  for (int rank = 0; rank < plan->ranks; rank++) {
    if (of->spec.combine)
      give_zeros(arena, proof, plan, rank);
    (of->spec.combine ? tr_proof_expect : tr_proof_give)(proof, rank, TR_OWN_ROWS, 0,
                                                         tr_block(tokens, rank, plan->ranks, 0, 1));
  }
  return proof;
}

/* On fewer ranks each keeps its experts. */
static const tr_dispatch_plan *plan_drawn(tr_job *job, tr_dispatch spec, int ranks,
                                          tr_error *error) {
  tr_site site;
  tr_router_shape shape;
  spec.experts = spec.experts / job->group.size * ranks;
  spec.top_k = (int)tr_min(spec.top_k, spec.experts);
  if (!tr_job_proof_site(job, ranks, &site, error) ||
      !tr_find_router_shape(site, &spec, &shape, error))
    return NULL;
  spec.drawn = tr_draw_tokens(job->arena, shape, PROOF_TOKENS, PROOF_COLS);
  return tr_plan_dispatch(site, spec, error);
}

/* A collective's proof takes rows of one byte. */
static bool verify_all_to_all(tr_job *job, const tr_dispatch_plan *timed, tr_error *error) {
  tr_collective_plan narrow = *(const tr_collective_plan *)timed->plan;
  narrow.spec.rows = tr_product(narrow.spec.rows, narrow.spec.cols);
  narrow.spec.cols = 1;
  return tr_verify_collective(job, &narrow, error);
}

bool tr_verify_dispatch(tr_job *job, const tr_dispatch_plan *timed, tr_error *error) {
  if (timed->spec.dispatcher == TR_DISPATCHER_ALL_TO_ALL)
    return verify_all_to_all(job, timed, error);
  const tr_dispatch_plan *small = NULL;
  for (int ranks = (int)tr_min(job->group.size, TR_PROOF_RANKS); !small && ranks > 0; ranks--)
    small = plan_drawn(job, timed->spec, ranks, error);
  return small &&
         tr_job_prove(job, tr_deduplicated_proof(job->arena, small),
                      tr_format(job->arena, "%d randomly routed tokens on each of %d ranks",
                                PROOF_TOKENS, small->plan->ranks),
                      error);
}
