#include "sim/ops/matmul/proof.h"

#include "model/base/text.h"

#include <inttypes.h>

enum { MOST_MESSAGES = 1 << 15, MOST_CALLS = 1 << 9 };

static tr_matrix stored(tr_matrix matrix, bool transposed) {
  return transposed ? tr_transposed(matrix) : matrix;
}

tr_proof *tr_matmul_proof(tr_arena *arena, const tr_overlap_plan *of) {
  const tr_overlap *spec = &of->spec;
  int ranks = of->plan.ranks;
  bool gathers = spec->kind == TR_SHAPE_AG_MATMUL;
  tr_gemm local = tr_local_gemm(spec, ranks);
  /* The padding of a shard counts as data. */
  int64_t n = local.n * (gathers ? ranks : 1), k = local.k * (gathers ? 1 : ranks);
  tr_matrix x = tr_random_matrix(arena, local.m, k, 1), w = tr_random_matrix(arena, k, n, 2);
  tr_matrix before = tr_random_matrix(arena, local.m, n, 3), y = tr_matrix_product(arena, x, w);
  if (local.accumulate)
    tr_matrix_add(y, before);
  int y_rows = spec->kind == TR_SHAPE_MATMUL_RS ? ranks : 1, y_cols = gathers ? ranks : 1;
  tr_proof *proof = tr_proof_new(arena, &of->plan);
  for (int rank = 0; rank < ranks; rank++) {
    tr_matrix own_x = gathers ? tr_block(x, rank, ranks, 0, 1) : tr_block(x, 0, 1, rank, ranks);
    tr_matrix own_w = gathers ? tr_block(w, 0, 1, rank, ranks) : tr_block(w, rank, ranks, 0, 1);
    int i = rank % y_rows, j = rank % y_cols;
    tr_proof_give(proof, rank, TR_X, 0, stored(own_x, local.trans_a));
    tr_proof_give(proof, rank, TR_W, 0, stored(own_w, local.trans_b));
    if (local.accumulate)
      tr_proof_give(proof, rank, TR_Y, 0, tr_block(before, i, y_rows, j, y_cols));
    tr_proof_expect(proof, rank, TR_Y, 0, tr_block(y, i, y_rows, j, y_cols));
    if (spec->gather_out)
      tr_proof_expect(proof, rank, TR_GATHERED, 0, x);
  }
  return proof;
}

/* A rank holds X, W and Y, and at most two more of the larger of X and Y. */
static bool is_provable(const tr_overlap *spec, int ranks) {
  tr_gemm local = tr_local_gemm(spec, ranks);
  double m = (double)local.m, n = (double)local.n, k = (double)local.k;
  return ranks <= TR_PROOF_RANKS && ranks * tr_gemm_flops(local) <= TR_PROOF_FLOPS &&
         ranks * (k * n + 2 * m * (k + n)) <= TR_PROOF_CELLS;
}

/* Keeps enough rows in a block for every tile and ring, and the same pieces in a fused kernel. */
static tr_overlap shrink(const tr_overlap_plan *timed, int ranks) {
  enum { SIDE = 3, GRAIN = 4 };
  tr_overlap spec = timed->spec;
  bool sharded = spec.kind != TR_SHAPE_MATMUL_AR, gathers = spec.kind == TR_SHAPE_AG_MATMUL;
  int64_t rows = spec.gemm.m / (sharded ? timed->plan.ranks : 1);
  int64_t least = tr_max(spec.chunks, 1) * tr_max(spec.rings, 2) * (sharded ? 1 : ranks);
  tr_gemm local = tr_local_gemm(&spec, timed->plan.ranks);
  spec.gemm.m =
      tr_min(rows, tr_round_up(least, GRAIN) + GRAIN + rows % GRAIN) * (sharded ? ranks : 1);
  spec.gemm.n = tr_min(local.n, SIDE) * (gathers ? ranks : 1);
  spec.gemm.k = tr_min(local.k, SIDE + 2) * (gathers ? 1 : ranks);
  spec.shrunk_by = tr_overlap_bytes(&timed->spec) / tr_overlap_bytes(&spec);
  return spec;
}

/* The order of every message and call is checked too. */
static bool is_quick(const tr_overlap_plan *built) {
  return built->plan.estimate.messages_per_rank * built->plan.ranks <= MOST_MESSAGES &&
         built->spec.chunks * built->plan.ranks <= MOST_CALLS;
}

static const tr_overlap_plan *plan_smaller(tr_job *job, const tr_overlap_plan *timed,
                                           tr_error *error) {
  for (int ranks = (int)tr_min(timed->plan.ranks, TR_PROOF_RANKS); ranks > 0;) {
    tr_overlap spec = shrink(timed, ranks);
    tr_site site;
    const tr_overlap_plan *small =
        tr_job_proof_site(job, ranks, &site, error) ? tr_plan_overlap(site, spec, error) : NULL;
    if (small && (ranks <= 2 || (is_provable(&spec, ranks) && is_quick(small))))
      return small;
    /* Some algorithms apply only to counts that fill the nodes. */
    ranks = small ? 1 << tr_log2(ranks - 1) : ranks - 1;
  }
  return NULL;
}

bool tr_verify_matmul(tr_job *job, const tr_overlap_plan *timed, tr_error *error) {
  if (is_provable(&timed->spec, timed->plan.ranks) && is_quick(timed))
    return tr_job_prove(job, tr_matmul_proof(job->arena, timed), NULL, error);
  const tr_overlap_plan *small = plan_smaller(job, timed, error);
  if (!small)
    return false;
  const tr_gemm *gemm = &small->spec.gemm;
  return tr_job_prove(job, tr_matmul_proof(job->arena, small),
                      tr_format(job->arena, "m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " on %d ranks",
                                gemm->m, gemm->n, gemm->k, small->plan.ranks),
                      error);
}
