#include "sim/schedule/sparse/pass_costs.h"

#include "model/cost/ipu_vertex.h"

enum { WORD_BYTES = 2 };

/* What a tile needs of a dense matrix with the batch as its columns, and x or y as its rows. */
typedef struct {
  int64_t elements;   /* of a tile's part */
  int64_t bytes;      /* the same */
  int64_t home_bytes; /* of the share that lives on a tile */
  int64_t fetched;    /* the part's bytes, or 0 if it is that share */
  int64_t copies;     /* tiles that need the same part */
  int64_t neighbours; /* those of them in a row */
  int64_t rows;
} tile_part;

static tile_part part_of(const tr_sparse_layout *layout, int64_t rows, int64_t tile_rows,
                         int64_t copies, int64_t neighbours) {
  int64_t grain = layout->grain.x * layout->grain.z, tiles = tr_volume(layout->choice.split);
  tile_part made = {tile_rows * layout->per_tile.z * grain, .copies = copies, neighbours,
                    tile_rows * layout->grain.x};
  made.bytes = made.elements * layout->element_bytes;
  made.home_bytes = tr_ceil_div(rows * layout->grains.z, tiles) * grain * layout->element_bytes;
  made.fetched = made.bytes > made.home_bytes ? made.bytes : 0;
  return made;
}

/* Tiles are numbered with x fastest, then z, then y; if operands circulate, z, then y, then x. */
static tile_part input_part(const tr_sparse_layout *layout, bool circulates) {
  tr_xyz split = layout->choice.split;
  return part_of(layout, layout->grains.y, layout->per_tile.y, split.x,
                 !circulates || split.y * split.z == 1 ? split.x : 1);
}

static tile_part output_part(const tr_sparse_layout *layout, bool circulates) {
  tr_xyz split = layout->choice.split;
  return part_of(layout, layout->grains.x, layout->per_tile.x, split.y,
                 (circulates ? split.z : split.x * split.z) == 1 ? split.y : 1);
}

/* `neighbours` tiles in a row receive the same bytes. */
static int64_t exchange(const tr_sparse_layout *layout, int64_t bytes, int64_t neighbours) {
  bool paired =
      neighbours % 2 == 0 || (neighbours > 1 && neighbours == tr_volume(layout->choice.split));
  return tr_exchange_cycles(layout->kernel.ipu, bytes, paired);
}

static int64_t bucket_elements(const tr_sparse_layout *layout) {
  return layout->values * tr_block_elements(layout);
}

static bool casts(const tr_sparse_layout *layout) {
  return layout->element_bytes != layout->partial_bytes;
}

static int64_t finish_cycles(const tr_sparse_layout *layout, int64_t partials, int64_t depth) {
  const tr_ipu *ipu = layout->kernel.ipu;
  if (depth > 1)
    return tr_reduce_cycles(ipu, tr_ceil_div(partials, depth), depth, layout->partial_bytes,
                            layout->element_bytes);
  return casts(layout) ? tr_cast_cycles(ipu, partials) : 0;
}

/* Sparse times dense: the forward pass, or with `transposed` the input gradient. */
static tr_pass_costs cost_product(const tr_sparse_layout *layout, bool transposed) {
  tr_xyz split = layout->choice.split;
  tile_part in = (transposed ? output_part : input_part)(layout, false);
  tile_part out = (transposed ? input_part : output_part)(layout, false);
  int64_t depth = out.copies, value_bytes = bucket_elements(layout) * layout->element_bytes;
  int64_t words = transposed && layout->transposed_words ? layout->transposed_words : layout->words;
  int64_t bucket = value_bytes + WORD_BYTES * words, shift = exchange(layout, bucket, 1);
  bool turns_blocks = transposed && layout->kernel.block > 1;

  /* The planner asks whether z is split, where it means the summed axis. */
  bool has_partials = casts(layout) || (layout->kernel.executed ? depth : split.z) > 1;
  int64_t partials = has_partials ? out.elements * layout->partial_bytes : 0;
  int64_t gathered = depth > 1 ? out.elements * layout->partial_bytes : 0;
  int64_t result =
      casts(layout) || depth > 1 ? tr_ceil_div(out.elements, depth) * layout->element_bytes : 0;
  int64_t computing = in.fetched + tr_max(split.z - 1, 2) * bucket + turns_blocks * value_bytes;
  return (tr_pass_costs){
      .spread = exchange(layout, in.fetched, in.neighbours),
      .rearrange = turns_blocks ? tr_block_transpose_cycles(layout->kernel, layout->values) : 0,
      .share = split.z > 1 ? exchange(layout, split.z * bucket, split.x == 1 ? split.z : 1) : 0,
      .zero = tr_round_up(out.elements, layout->kernel.ipu->workers),
      .shift = {shift, shift, shift},
      .gather = exchange(layout, gathered, 1),
      .finish = finish_cycles(layout, out.elements, depth),
      .temporary_bytes = partials + tr_max(computing, gathered + result),
      .operand_bytes = in.home_bytes,
      .result_bytes = out.home_bytes,
      .operand_rows = in.rows,
      .result_rows = out.rows,
  };
}

/* Dense times dense, sampled at the non-zeros. */
static tr_pass_costs cost_sampling(const tr_sparse_layout *layout) {
  bool operands_move = layout->choice.mover == TR_OPERANDS_MOVE;
  tile_part in = input_part(layout, operands_move), out = output_part(layout, operands_move);
  int64_t elements = bucket_elements(layout), ring = layout->choice.split.z;
  int64_t partials = elements * layout->partial_bytes, meta = WORD_BYTES * layout->words;
  int64_t held = in.fetched + out.fetched, shift = exchange(layout, partials + meta, 1);
  tr_pass_costs costs = {
      .spread = exchange(layout, in.fetched, in.neighbours) +
                exchange(layout, out.fetched, out.neighbours),
      .zero = tr_round_up(elements, layout->kernel.ipu->workers),
      .shift = {shift, shift, shift},
      .finish = finish_cycles(layout, elements, 1),
      .operand_bytes = in.home_bytes + out.home_bytes,
      .operand_rows = in.rows + out.rows,
  };
  if (layout->choice.amp_grad_w) {
    tr_xyz tile = layout->per_tile;
    costs.rearrange = tr_amp_rearrange_cycles(layout->kernel, tile.x, tile.z) +
                      tr_amp_rearrange_cycles(layout->kernel, tile.y, tile.z);
    costs.temporary_bytes = held + in.bytes + out.bytes;
    held = in.bytes + out.bytes;
  }
  /* The planner counts the meta-info where it means the partials. */
  int64_t uncast = layout->kernel.executed ? partials : meta;
  int64_t computing = held + 2 * (partials + meta);
  if (operands_move) {
    costs.shift = (tr_xyz){exchange(layout, out.bytes, ring), exchange(layout, in.bytes, ring)};
    costs.shift.z = costs.shift.x + costs.shift.y;
    computing = 2 * held + casts(layout) * uncast;
  }
  int64_t casting = casts(layout) * (uncast + elements * layout->element_bytes);
  costs.temporary_bytes = tr_max(costs.temporary_bytes, tr_max(computing, casting));
  return costs;
}

tr_pass_costs tr_cost_pass(const tr_sparse_layout *layout, tr_sparse_pass pass) {
  return pass == TR_GRAD_W ? cost_sampling(layout) : cost_product(layout, pass == TR_GRAD_A);
}

static int64_t weight_bytes(const tr_sparse_layout *layout) {
  const tr_sparse_linear *linear = layout->linear;
  int64_t values = bucket_elements(layout) * layout->element_bytes;
  int64_t meta = WORD_BYTES * layout->words, gradients = linear->options.passes[TR_GRAD_W] * values;
  if (!linear->options.use_dense)
    return values + gradients + meta + WORD_BYTES * layout->transposed_words;
  return tr_ceil_div(linear->size.x * linear->size.y, linear->ipu->tiles) * layout->element_bytes +
         (linear->options.passes[TR_GRAD_W] ? gradients + meta : 0);
}

int64_t tr_resident_bytes(const tr_sparse_layout *layout) {
  const bool *passes = layout->linear->options.passes;
  int64_t inputs = 1 + passes[TR_GRAD_A], outputs = 1 + (passes[TR_GRAD_A] || passes[TR_GRAD_W]);
  return inputs * input_part(layout, false).home_bytes +
         outputs * output_part(layout, false).home_bytes + weight_bytes(layout);
}

int64_t tr_tile_peak_bytes(const tr_sparse_layout *layout) {
  int64_t most = 0;
  for (tr_sparse_pass pass = TR_FORWARD; pass < TR_SPARSE_PASSES; pass++)
    if (tr_runs_sparse(&layout->linear->options, pass))
      most = tr_max(most, tr_cost_pass(layout, pass).temporary_bytes);
  return tr_resident_bytes(layout) + most;
}
