/* The search for a split. It tries the cuts of the inputs and of the outputs, and gives the rows
 * the tiles that are left, or just one. More steps cost time, so they are tried only for a split
 * that is too large. A few thousand splits are priced. */
#include "model/base/integer.h"
#include "model/cost/ipu_gemm.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

enum {
  MOST_STEPS = 256,
  ROUNDS_TRIED = 4,
  FINEST_CHANGE = 32 /* counts of parts that are tried differ by 1 in this many, or more */
};

typedef struct {
  const tr_ipu *ipu;
  const tr_gemm *gemm;
  tr_amp amp;
  double usual_bytes, free_bytes; /* for a tile's temporaries */
  tr_ipu_gemm best;
  int best_concessions;
} search;

/* How often the limit on the temporaries must give way: first to all the free memory, and then,
 * for a product that cannot fit, to the usual limit and its doublings. */
static int count_concessions(const search *s, double bytes) {
  if (bytes <= s->free_bytes)
    return bytes > s->usual_bytes;
  return bytes < s->usual_bytes ? 2 : 3 + ilogb(bytes / s->usual_bytes);
}

static bool is_better(const search *s, int concessions, double cycles) {
  return concessions != s->best_concessions ? concessions < s->best_concessions
                                            : cycles < s->best.cycles;
}

/* Returns whether more steps could make the split the best. They do not shrink its rows. */
static bool offer(search *s, tr_tile_split split) {
  tr_ipu_gemm priced = tr_price_ipu_gemm(s->ipu, s->gemm, split);
  int concessions = count_concessions(s, (double)priced.temporary_bytes);
  if (is_better(s, concessions, priced.cycles)) {
    s->best = priced;
    s->best_concessions = concessions;
  }
  int fewest = count_concessions(s, (double)priced.row_bytes);
  return fewest < concessions && is_better(s, fewest, priced.cycles) &&
         priced.outputs > s->amp.outputs;
}

static void try_steps(search *s, tr_tile_split split) {
  split.steps = 1;
  while (split.steps <= MOST_STEPS && offer(s, split))
    split.steps *= 2;
}

/* The fewest parts that are as small as `parts` makes them. */
static int64_t tightened(int64_t whole, int64_t parts) {
  return tr_ceil_div(whole, tr_ceil_div(whole, parts));
}

/* The next count that makes the parts smaller. */
static int64_t more_parts(int64_t whole, int64_t parts) {
  int64_t size = tr_ceil_div(whole, parts + parts / FINEST_CHANGE);
  return size > 1 ? tr_ceil_div(whole, size - 1) : parts < whole ? whole : INT32_MAX;
}

static void try_rows(search *s, tr_tile_split split, int64_t tiles) {
  int64_t rows = split.holds_x ? s->gemm->n : s->gemm->m;
  split.rows = tightened(rows, tiles / (split.inputs * split.outputs));
  try_steps(s, split);
  if (split.rows > 1) { /* the weights then stay where they are */
    split.rows = 1;
    try_steps(s, split);
  }
}

static void try_cuts(search *s, bool holds_x, int64_t rounds) {
  int64_t tiles = s->ipu->tiles / tr_ceil_div(tr_max(s->gemm->batch, 1), rounds);
  int64_t inputs = tr_ceil_div(s->gemm->k, s->amp.inputs);
  int64_t outputs = tr_ceil_div(holds_x ? s->gemm->m : s->gemm->n, s->amp.outputs);
  tr_tile_split split = {holds_x, .rounds = rounds};
  for (split.inputs = 1; split.inputs <= tiles; split.inputs = more_parts(inputs, split.inputs))
    for (split.outputs = 1; split.outputs <= tiles / split.inputs;
         split.outputs = more_parts(outputs, split.outputs))
      try_rows(s, split, tiles);
}

/* A transposed operand is there twice. */
static double resident_bytes(const tr_gemm *gemm) {
  double m = (double)gemm->m, n = (double)gemm->n, k = (double)gemm->k;
  return ((1 + gemm->trans_a) * m * k + (1 + gemm->trans_b) * k * n + m * n) *
         (double)(tr_dtype_bytes(gemm->dtype) * tr_max(gemm->batch, 1));
}

tr_ipu_gemm tr_plan_ipu_gemm(const tr_ipu *ipu, const tr_gemm *gemm) {
  assert(gemm->m > 0 && gemm->n > 0 && gemm->k > 0);
  search s = {ipu,
              gemm,
              tr_ipu_amp(ipu, gemm->dtype, gemm->half_partials),
              ipu->temporary_share * ipu->tile_bytes,
              ipu->tile_bytes - resident_bytes(gemm) / ipu->tiles,
              .best_concessions = INT_MAX};
  int64_t batch = tr_max(gemm->batch, 1), fewest = tr_ceil_div(batch, ipu->tiles);
  for (int64_t rounds = fewest; rounds < fewest + ROUNDS_TRIED && rounds <= batch; rounds++) {
    try_cuts(&s, false, rounds);
    if (gemm->m != gemm->n)
      try_cuts(&s, true, rounds);
  }
  return s.best;
}
