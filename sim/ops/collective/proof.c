#include "sim/ops/collective/proof.h"

#include "model/base/text.h"

#include <inttypes.h>

/* A prime, so that no count of ranks, rings or segments divides it. */
enum { PROOF_ROWS = 4099, PROOF_MESSAGE_BYTES = 13 };

typedef struct {
  tr_proof *proof;
  const tr_plan *plan;
  int root;
  tr_matrix *inputs, sum;
} setting;

static tr_piece block_rows(const setting *s, int rank) {
  return tr_cut(s->sum.rows, s->plan->ranks, rank);
}

static tr_matrix block_of(const setting *s, tr_matrix whole, int rank) {
  return tr_block(whole, rank, s->plan->ranks, 0, 1);
}

static void give(const setting *s, tr_collective_kind kind, int rank) {
  if (kind == TR_ALL_GATHER)
    tr_proof_give(s->proof, rank, TR_DATA, block_rows(s, rank).start,
                  block_of(s, s->inputs[rank], rank));
  else if (kind != TR_BROADCAST || rank == s->root)
    tr_proof_give(s->proof, rank, TR_DATA, 0, s->inputs[rank]);
}

static void expect(const setting *s, tr_collective_kind kind, int rank) {
  int ranks = s->plan->ranks;
  if (kind == TR_ALL_REDUCE || (kind == TR_REDUCE && rank == s->root))
    tr_proof_expect(s->proof, rank, TR_DATA, 0, s->sum);
  if (kind == TR_REDUCE_SCATTER)
    tr_proof_expect(s->proof, rank, TR_DATA, block_rows(s, rank).start, block_of(s, s->sum, rank));
  if (kind == TR_BROADCAST)
    tr_proof_expect(s->proof, rank, TR_DATA, 0, s->inputs[s->root]);
  if (kind == TR_SENDRECV)
    tr_proof_expect(s->proof, rank, TR_RECEIVED, 0, s->inputs[tr_wrap(rank - 1, ranks)]);
  for (int from = 0; kind == TR_ALL_GATHER && from < ranks; from++)
    tr_proof_expect(s->proof, rank, TR_DATA, block_rows(s, from).start,
                    block_of(s, s->inputs[from], from));
  for (int from = 0; kind == TR_ALL_TO_ALL && from < ranks; from++)
    tr_proof_expect(s->proof, rank, TR_RECEIVED, from * tr_ceil_div(s->sum.rows, ranks),
                    block_of(s, s->inputs[from], rank));
}

/* Sorted by source, then destination, the messages fill both buffers in order. */
static void pose_traffic(tr_arena *arena, tr_proof *proof, const tr_collective_plan *of) {
  const tr_entries *matrix = of->spec.matrix;
  int64_t *sent = TR_ARRAY(arena, int64_t, of->plan.ranks);
  int64_t *received = TR_ARRAY(arena, int64_t, of->plan.ranks);
  for (int64_t i = 0; i < matrix->list.count; i++) {
    tr_entry entry = matrix->list.items[i];
    tr_matrix message = tr_random_matrix(arena, entry.value, 1, (uint64_t)i);
    tr_proof_give(proof, (int)entry.row, TR_DATA, sent[entry.row], message);
    tr_proof_expect(proof, (int)entry.col, TR_RECEIVED, received[entry.col], message);
    sent[entry.row] += entry.value;
    received[entry.col] += entry.value;
  }
}

tr_proof *tr_collective_proof(tr_arena *arena, const tr_collective_plan *of) {
  const tr_collective *spec = &of->spec;
  tr_proof *proof = tr_proof_new(arena, &of->plan);
  if (spec->matrix) {
    pose_traffic(arena, proof, of);
    return proof;
  }
  setting s = {proof, &of->plan, spec->root, TR_ARRAY(arena, tr_matrix, of->plan.ranks),
               tr_zero_matrix(arena, spec->rows, spec->cols)};
  for (int rank = 0; rank < of->plan.ranks; rank++) {
    s.inputs[rank] = tr_random_matrix(arena, spec->rows, spec->cols, (uint64_t)rank);
    tr_matrix_add(s.sum, s.inputs[rank]);
  }
  for (int rank = 0; rank < of->plan.ranks; rank++) {
    give(&s, spec->kind, rank);
    expect(&s, spec->kind, rank);
  }
  return proof;
}

/* The messages among the first ranks, cut short to sizes that still differ. */
static const tr_entries *shrink_traffic(tr_arena *arena, const tr_entries *matrix, int ranks) {
  tr_entries *small = TR_NEW(arena, tr_entries);
  small->rows = small->cols = ranks;
  for (int64_t i = 0; i < matrix->list.count; i++) {
    tr_entry entry = matrix->list.items[i];
    entry.value = entry.value ? (entry.value - 1) % PROOF_MESSAGE_BYTES + 1 : 0;
    if (entry.row < ranks && entry.col < ranks)
      *TR_PUSH(arena, &small->list) = entry;
  }
  return small;
}

static const tr_collective_plan *plan_smaller(tr_job *job, tr_collective spec, int ranks,
                                              tr_error *error) {
  tr_site site;
  spec.rows = tr_min(spec.rows, PROOF_ROWS);
  spec.matrix = spec.matrix ? shrink_traffic(job->arena, spec.matrix, ranks) : NULL;
  return tr_job_proof_site(job, ranks, &site, error) ? tr_plan_collective(site, spec, error) : NULL;
}

bool tr_verify_collective(tr_job *job, const tr_collective_plan *timed, tr_error *error) {
  const tr_collective_plan *small = NULL;
  /* Some algorithms apply only to counts that fill the nodes. */
  for (int ranks = (int)tr_min(timed->plan.ranks, TR_PROOF_RANKS); !small && ranks > 0; ranks--)
    small = plan_smaller(job, timed->spec, ranks, error);
  if (!small)
    return false;
  const char *shape = timed->spec.matrix
                          ? tr_format(job->arena, "messages of up to %d bytes on %d ranks",
                                      PROOF_MESSAGE_BYTES, small->plan.ranks)
                          : tr_format(job->arena, "%" PRId64 " bytes on %d ranks", small->spec.rows,
                                      small->plan.ranks);
  bool same = !timed->spec.matrix && small->spec.rows == timed->spec.rows &&
              small->plan.ranks == timed->plan.ranks;
  return tr_job_prove(job, tr_collective_proof(job->arena, small), same ? NULL : shape, error);
}
