#include "sim/schedule/sparse/planner.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_OFFSET = UINT16_MAX };

typedef TR_LIST(int64_t) splits;

/* Of the splits that give a tile the same size, only the smallest is worth trying. */
static splits list_splits(tr_arena *arena, int64_t grains, int64_t tiles, int64_t pinned,
                          bool even) {
  splits list = {0};
  for (int64_t split = 1; split <= tr_min(grains, tiles); split++) {
    bool wanted =
        pinned ? split == pinned : split == tr_ceil_div(grains, tr_ceil_div(grains, split));
    if (wanted && (!even || grains % split == 0))
      *TR_PUSH(arena, &list) = split;
  }
  return list;
}

/* The element-wise kernels find a row of each operand by a 16-bit offset. */
static bool offsets_fit(const tr_sparse_layout *layout, int64_t outputs, int64_t inputs) {
  int64_t row_bytes = layout->per_tile.z * layout->grain.z * layout->element_bytes;
  return (inputs - 1) * row_bytes <= MOST_OFFSET && outputs - 1 <= MOST_OFFSET;
}

static bool is_addressable(const tr_sparse_layout *layout) {
  tr_xyz tile = layout->per_tile;
  return layout->kernel.block > 1 ||
         (offsets_fit(layout, tile.x, tile.y) &&
          (!layout->transposed_words || offsets_fit(layout, tile.y, tile.x)));
}

static void price_partitions(tr_arena *arena, const tr_sparse_linear *linear,
                             tr_sparse_choice choice, tr_ranking *ranking) {
  tr_xyz grains = tr_sparse_grains(linear, choice.amp_grad_w), pinned = linear->options.pinned;
  int64_t tiles = linear->ipu->tiles;
  splits xs = list_splits(arena, grains.x, tiles, pinned.x, false);
  splits ys = list_splits(arena, grains.y, tiles, pinned.y, false);
  splits zs = list_splits(arena, grains.z, tiles, pinned.z, true);
  for (int64_t x = 0; x < xs.count; x++)
    for (int64_t y = 0; y < ys.count; y++)
      for (int64_t z = 0; z < zs.count; z++) {
        choice.split = (tr_xyz){xs.items[x], ys.items[y], zs.items[z]};
        if (tr_volume(choice.split) > tiles)
          break;
        tr_sparse_layout layout = tr_lay_out(linear, choice);
        if (is_addressable(&layout))
          *TR_PUSH(arena, &ranking->plans) = tr_planner_cost(&layout);
      }
}

static void price_all(tr_arena *arena, const tr_sparse_linear *linear, tr_ranking *ranking) {
  const tr_sparse_options *options = &linear->options;
  if (!options->passes[TR_GRAD_W]) {
    price_partitions(arena, linear, (tr_sparse_choice){0}, ranking);
    return;
  }
  bool amp_applies = linear->block > 1 && linear->size.z % tr_sparse_grain(linear, true).z == 0;
  for (int amp = 0; amp <= amp_applies; amp++)
    for (tr_mover mover = TR_BUCKETS_MOVE; mover <= TR_OPERANDS_MOVE; mover++)
      if (options->mover == TR_EITHER_MOVES || options->mover == mover)
        price_partitions(arena, linear, (tr_sparse_choice){.amp_grad_w = amp, mover}, ranking);
}

static bool check_pin(char axis, int64_t pinned, int64_t grains, int64_t grain, tr_error *error) {
  if (pinned > grains)
    return tr_impossible(error,
                         "planConstraints.partition.%c: no plan satisfies %" PRId64
                         ", since that axis has only %" PRId64 " grains of %" PRId64,
                         axis, pinned, grains, grain);
  return axis != 'z' || !pinned || grains % pinned == 0 ||
         tr_impossible(error,
                       "planConstraints.partition.z: no plan satisfies %" PRId64
                       ", since it must divide the batch's %" PRId64 " grains of %" PRId64,
                       pinned, grains, grain);
}

static bool check_pins(const tr_sparse_linear *linear, tr_error *error) {
  tr_xyz pinned = linear->options.pinned;
  tr_xyz grain = tr_sparse_grain(linear, false), grains = tr_sparse_grains(linear, false);
  int64_t tiles =
      tr_product(tr_product(tr_max(pinned.x, 1), tr_max(pinned.y, 1)), tr_max(pinned.z, 1));
  return check_pin('x', pinned.x, grains.x, grain.x, error) &&
         check_pin('y', pinned.y, grains.y, grain.y, error) &&
         check_pin('z', pinned.z, grains.z, grain.z, error) &&
         (tiles <= linear->ipu->tiles ||
          tr_impossible(error,
                        "planConstraints.partition: no plan satisfies it, since it takes %" PRId64
                        " tiles and the chip has %d",
                        tiles, linear->ipu->tiles));
}

/* Keeps the plans under the first limit that admits any. */
static void apply_limit(const tr_sparse_linear *linear, tr_ranking *ranking) {
  int64_t least = INT64_MAX, kept = 0;
  for (int64_t i = 0; i < ranking->plans.count; i++)
    least = tr_min(least, ranking->plans.items[i].temporary_bytes);
  double proportion = linear->options.memory_proportion;
  while ((double)least > proportion * linear->ipu->tile_bytes)
    proportion = 2 * proportion < 2 ? 2 * proportion : INFINITY;
  for (int64_t i = 0; i < ranking->plans.count; i++)
    if ((double)ranking->plans.items[i].temporary_bytes <= proportion * linear->ipu->tile_bytes)
      ranking->plans.items[kept++] = ranking->plans.items[i];
  assert(kept > 0);
  ranking->plans.count = kept;
  ranking->proportion = proportion;
}

/* A total order, so that the result does not depend on the sort. */
static int by_cost(const void *left, const void *right) {
  const tr_planned *a = left, *b = right;
  const int64_t differences[] = {
      a->cycles - b->cycles,
      a->temporary_bytes - b->temporary_bytes,
      a->choice.split.x - b->choice.split.x,
      a->choice.split.y - b->choice.split.y,
      a->choice.split.z - b->choice.split.z,
      a->choice.amp_grad_w - b->choice.amp_grad_w,
      (int64_t)a->choice.mover - b->choice.mover,
  };
  for (int i = 0; i < TR_COUNT(differences); i++)
    if (differences[i])
      return differences[i] < 0 ? -1 : 1;
  return 0;
}

bool tr_rank_plans(tr_arena *arena, const tr_sparse_linear *linear, tr_ranking *ranking,
                   tr_error *error) {
  *ranking = (tr_ranking){0};
  if (linear->options.memory_proportion == 0)
    return tr_impossible(error, "availableMemoryProportion: at 0 PopSparse skips its planner and "
                                "returns an empty plan; give a share above 0, such as 0.6");
  if (!check_pins(linear, error))
    return false;
  price_all(arena, linear, ranking);
  if (!ranking->plans.count) {
    tr_xyz pinned = linear->options.pinned;
    return tr_impossible(
        error,
        "no plan keeps a tile within the 16-bit offsets of the element-wise "
        "kernels (64 KiB of input, 65536 outputs); %suse blocks, smaller sizes, or "
        "an n with more divisors",
        pinned.x || pinned.y || pinned.z ? "loosen planConstraints.partition, or " : "");
  }
  apply_limit(linear, ranking);
  qsort(ranking->plans.items, (size_t)ranking->plans.count, sizeof(tr_planned), by_cost);
  return true;
}
