/* The proof of a sparse product: all enabled passes, out of the buckets, against dense products of
 * the pattern. A large one keeps its partition and options, with less on each tile. */
#include "model/base/text.h"
#include "sim/ops/sparse/sparse.h"

#include <inttypes.h>

/* Each product of a non-zero goes through the race detector, and so costs more than a plain one. */
enum { MOST_CELLS = TR_PROOF_CELLS / 4, MOST_SPARSE_PRODUCTS = 1 << 22 };
enum { MOST_TRIES = 8 };

static bool is_provable(const tr_sparse_layout *layout) {
  const tr_sparse_linear *linear = layout->linear;
  tr_xyz size = linear->size, split = layout->choice.split;
  int64_t partials = tr_max(split.y * size.x, split.x * size.y) * size.z;
  int64_t values = tr_volume(split) *
                   tr_min(layout->values, layout->per_tile.x * layout->per_tile.y) *
                   tr_block_elements(layout);
  return tr_max(tr_max(partials, values), size.x * size.y) <= MOST_CELLS &&
         2 * tr_volume(size) <= TR_PROOF_FLOPS &&
         (double)tr_volume(size) * linear->density <= MOST_SPARSE_PRODUCTS;
}

/* Halves what a tile has: of the batch first, since that leaves the buckets as they are. */
static bool halve(tr_sparse_linear *linear, const tr_sparse_layout *layout) {
  tr_xyz tile = layout->per_tile, split = layout->choice.split, grain = layout->grain;
  if (tile.z > 1)
    linear->size.z = tile.z / 2 * split.z * grain.z;
  else if (tile.x > tile.y)
    linear->size.x = tile.x / 2 * split.x * grain.x;
  else if (tile.y > 1)
    linear->size.y = tile.y / 2 * split.y * grain.y;
  return tr_volume(tile) > 1;
}

/* Smaller buckets have less slack for their headers, and get more where the pattern needs it. */
static const tr_sparse_schedule *schedule_with_room(tr_job *job, tr_sparse_linear *linear,
                                                    tr_sparse_choice choice,
                                                    const tr_pattern *pattern, tr_error *error) {
  for (int tries = 0; tries < MOST_TRIES; tries++) {
    const tr_sparse_schedule *schedule =
        tr_schedule_sparse(tr_job_site(job), tr_lay_out(linear, choice), pattern, error);
    if (schedule)
      return schedule;
    linear->options.oversize = 2 * linear->options.oversize + 0.25;
  }
  return NULL;
}

static const tr_sparse_schedule *shrink(tr_job *job, const tr_sparse_schedule *timed,
                                        tr_error *error) {
  tr_sparse_layout layout = timed->buckets->layout;
  const tr_pattern *pattern = timed->buckets->pattern;
  tr_sparse_linear *linear = TR_NEW(job->arena, tr_sparse_linear);
  *linear = *layout.linear;
  do
    layout = tr_lay_out(linear, layout.choice);
  while (!is_provable(&layout) && halve(linear, &layout));
  if (layout.grains.x != pattern->rows || layout.grains.y != pattern->cols)
    pattern =
        tr_random_pattern(job->arena, linear->size.x, linear->size.y, linear->block, linear->block,
                          linear->density, (uint64_t)tr_integer(job->row, TR_SEED));
  const tr_sparse_schedule *smaller =
      schedule_with_room(job, linear, layout.choice, pattern, error);
  if (!smaller || smaller->buckets->spilled || !timed->buckets->spilled)
    return smaller;
  linear->options.force_spills = true; /* the timed plan propagates, so its proof should too */
  return schedule_with_room(job, linear, layout.choice, pattern, error);
}

/* R as a dense matrix. It comes from the pattern, and knows nothing of buckets. */
static tr_matrix draw_weights(tr_arena *arena, const tr_pattern *pattern, int64_t side) {
  tr_matrix weights = tr_zero_matrix(arena, pattern->rows * side, pattern->cols * side);
  tr_matrix numbers = tr_random_matrix(arena, weights.rows, weights.cols, 1);
  for (int64_t row = 0; row < pattern->rows; row++)
    for (int64_t i = 0; i < tr_nonzeros_before(pattern, row, pattern->cols); i++) {
      int64_t col = tr_nonzero_column(pattern, row, i);
      tr_matrix_add(tr_submatrix(weights, row * side, col * side, side, side),
                    tr_submatrix(numbers, row * side, col * side, side, side));
    }
  return weights;
}

/* The cells of a dense matrix that each bucket holds, in its own order. */
static tr_matrix pack(tr_arena *arena, const tr_nonzero_buckets *buckets, tr_matrix dense) {
  const tr_sparse_layout *layout = &buckets->layout;
  tr_matrix packed =
      tr_zero_matrix(arena, buckets->count, buckets->most_nonzeros * tr_block_elements(layout));
  tr_bucket_cells held = {0};
  for (int64_t bucket = 0; bucket < buckets->count; bucket++) {
    tr_unpack_bucket(arena, buckets, bucket, TR_ANY_PARTITION, &held);
    for (int64_t i = 0; i < held.count; i++)
      *tr_cell(packed, bucket, held.items[i].slot) =
          *tr_cell(dense, held.items[i].row, held.items[i].col);
  }
  return packed;
}

static tr_proof *state_proof(tr_arena *arena, const tr_sparse_schedule *schedule) {
  const tr_nonzero_buckets *buckets = schedule->buckets;
  const tr_sparse_options *options = &buckets->layout.linear->options;
  int64_t batch = schedule->phases->plan.buffers[TR_INPUT].cols;
  tr_matrix weights = draw_weights(arena, buckets->pattern, buckets->layout.kernel.block);
  tr_matrix input = tr_random_matrix(arena, weights.cols, batch, 2);
  tr_matrix gradient = tr_random_matrix(arena, weights.rows, batch, 3);
  tr_proof *proof = tr_proof_new(arena, &schedule->phases->plan);
  tr_proof_give(proof, 0, TR_INPUT, 0, input);
  tr_proof_give(proof, 0, TR_OUTPUT_GRADIENT, 0, gradient);
  if (options->use_dense)
    tr_proof_give(proof, 0, TR_DENSE_WEIGHTS, 0, weights);
  else
    tr_proof_give(proof, 0, TR_VALUES, 0, pack(arena, buckets, weights));
  tr_proof_expect(proof, 0, TR_OUTPUT, 0, tr_matrix_product(arena, weights, input));
  if (options->passes[TR_GRAD_A])
    tr_proof_expect(proof, 0, TR_INPUT_GRADIENT, 0,
                    tr_matrix_product(arena, tr_transposed(weights), gradient));
  if (options->passes[TR_GRAD_W])
    tr_proof_expect(proof, 0, TR_VALUE_GRADIENTS, 0,
                    pack(arena, buckets, tr_matrix_product(arena, gradient, tr_transposed(input))));
  return proof;
}

bool tr_verify_sparse(tr_job *job, const tr_sparse_schedule *timed, tr_error *error) {
  if (is_provable(&timed->buckets->layout))
    return tr_job_prove(job, state_proof(job->arena, timed), NULL, error);
  const tr_sparse_schedule *smaller = shrink(job, timed, error);
  if (!smaller)
    return tr_error_at(error, "the smaller shape to verify");
  tr_xyz size = smaller->buckets->layout.linear->size;
  bool redrawn = smaller->buckets->pattern != timed->buckets->pattern;
  const char *shape =
      tr_format(job->arena, "m=%" PRId64 " k=%" PRId64 " n=%" PRId64 " and %s", size.x, size.y,
                size.z, redrawn ? "a random pattern" : "the same buckets");
  return tr_job_prove(job, state_proof(job->arena, smaller), shape, error);
}
