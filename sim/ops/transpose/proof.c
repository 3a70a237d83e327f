/* Proofs of transposes. Every element is different, so none can stand in for another. */
#include "sim/ops/transpose/transpose.h"

#include <inttypes.h>

enum { MOST_ELEMENTS = TR_PROOF_CELLS / 4 }; /* there are up to five copies */

static tr_matrix numbered_matrix(tr_arena *arena, int64_t rows, int64_t cols) {
  tr_matrix made = tr_zero_matrix(arena, rows, cols);
  for (int64_t i = 0; i < rows * cols; i++)
    made.cells[i] = (double)(i + 1);
  return made;
}

/* A rank's rows of every matrix, each share followed by zeros up to the longest. */
static tr_matrix shard(tr_arena *arena, tr_matrix all, tr_transpose spec, bool transposed, int rank,
                       int ranks) {
  int64_t height = tr_ceil_div(transposed ? spec.cols : spec.rows, ranks);
  tr_matrix made =
      tr_zero_matrix(arena, spec.matrices * height, transposed ? spec.rows : spec.cols);
  for (int64_t i = 0; i < spec.matrices; i++) {
    tr_matrix one = tr_block(all, i, spec.matrices, 0, 1);
    tr_matrix share = tr_block(transposed ? tr_transposed(one) : one, rank, ranks, 0, 1);
    tr_matrix_add(tr_submatrix(made, i * height, 0, share.rows, share.cols), share);
  }
  return made;
}

tr_proof *tr_transpose_proof(tr_arena *arena, const tr_plan *plan, tr_transpose spec) {
  tr_proof *proof = tr_proof_new(arena, plan);
  tr_matrix all = numbered_matrix(arena, spec.matrices * spec.rows, spec.cols);
  int ranks = plan->ranks;
  int64_t height = tr_ceil_div(spec.cols, ranks);
  for (int rank = 0; rank < ranks; rank++) {
    tr_proof_give(proof, rank, TR_SOURCE, 0, shard(arena, all, spec, false, rank, ranks));
    tr_matrix result = shard(arena, all, spec, true, rank, ranks);
    int64_t own = tr_cut(spec.cols, ranks, rank).size;
    for (int64_t row = 0; row < result.rows; row += height)
      tr_proof_expect(proof, rank, TR_RESULT, row, tr_submatrix(result, row, 0, own, spec.rows));
  }
  return proof;
}

/* About half, with the same remainder by 8, so that blocks divide it as they did before. */
static int64_t halved(int64_t side) {
  return side / 16 * 8 + side % 8;
}

static tr_transpose shrunk(tr_transpose spec) {
  while (tr_transpose_elements(spec) > MOST_ELEMENTS) {
    int64_t *longer = spec.rows >= spec.cols ? &spec.rows : &spec.cols;
    if (spec.matrices > TR_MAX_WORKERS)
      spec.matrices /= 2;
    else
      *longer = halved(*longer);
  }
  return spec;
}

static const tr_plan *plan_smaller(tr_job *job, tr_transpose spec, int ranks,
                                   const tr_transpose_plan *timed, tr_error *error) {
  tr_site site;
  tr_collective transfer = timed->all_to_all ? timed->all_to_all->spec : (tr_collective){0};
  return tr_job_proof_site(job, ranks, &site, error)
             ? tr_plan_sharded_transpose(site, spec, transfer, error)
             : NULL;
}

bool tr_verify_transpose(tr_job *job, tr_transpose spec, const tr_transpose_plan *timed,
                         tr_error *error) {
  int ranks = (int)tr_min(timed->plan.ranks, TR_PROOF_RANKS);
  if (ranks == timed->plan.ranks && tr_transpose_elements(spec) <= MOST_ELEMENTS)
    return tr_job_prove(job, tr_transpose_proof(job->arena, &timed->plan, spec), NULL, error);
  spec = shrunk(spec);
  const tr_plan *small = NULL;
  while (!small && ranks > 0) /* some algorithms apply only to some counts */
    small = plan_smaller(job, spec, ranks--, timed, error);
  if (!small)
    return false;
  tr_job_note(job,
              "Verified on a smaller shape, planned in the same way: rows=%" PRId64 " cols=%" PRId64
              " matrices=%" PRId64 " ranks=%d.",
              spec.rows, spec.cols, spec.matrices, small->ranks);
  return tr_job_prove(job, tr_transpose_proof(job->arena, small, spec), NULL, error);
}
