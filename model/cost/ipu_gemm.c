/* The cost of one split. The matrix unit's cycle counts are the estimates of PopLibs
 * (github.com/graphcore/poplibs at 7eac0f2), without their special cases for one and two rows a
 * worker, which the measurements do not show. */
#include "model/cost/ipu_gemm.h"

#include "model/base/integer.h"
#include "model/cost/ipu_vertex.h"

#include <assert.h>
#include <math.h>

/* The supervisor loads each block of weights, and the workers then share the rows. The first block
 * of inputs for a block of outputs also zeroes its partials. */
double tr_amp_cycles(const tr_ipu *ipu, tr_amp amp, int64_t rows, int64_t input_blocks,
                     int64_t output_blocks) {
  assert(input_blocks >= 1);
  bool wide = amp.input_bytes == 4;
  double own_rows = (double)tr_ceil_div(rows, ipu->workers);
  double further = (double)(input_blocks - 1);
  double block = 25 + 4 * amp.outputs + (wide ? ipu->gemm.fp32_pass_cycles : 0) +
                 ipu->workers * ((wide ? 22 : 19) + amp.row_cycles * own_rows);
  double zeroing = ipu->workers * (wide ? 2 + own_rows * amp.outputs / 2 : -1);
  double control = wide ? 74 + 15 * further : 116 + 33 * further;
  return control + (double)output_blocks * ((double)input_blocks * block + zeroing);
}

static int64_t bytes_of(int64_t rounds, int64_t rows, int64_t cols, int64_t element_bytes) {
  return tr_product(tr_product(rounds, rows), tr_product(cols, element_bytes));
}

/* A tile needs `bytes` that `sharers` tiles need alike, and already has its own part of them. */
static double receive_cycles(const tr_ipu *ipu, int64_t bytes, int64_t sharers, bool paired) {
  return (double)tr_exchange_cycles(ipu, bytes - bytes / sharers, paired);
}

static double with_set_up(const tr_ipu *ipu, double exchange_cycles) {
  return exchange_cycles > 0 ? exchange_cycles + ipu->gemm.exchange_cycles : 0;
}

/* Adding to Y makes the sum one deeper. */
static double reduce_cycles(const tr_ipu *ipu, const tr_gemm *gemm, tr_amp amp, int64_t partials,
                            int64_t parts) {
  int64_t depth = parts + gemm->accumulate;
  if (depth > 1)
    return (double)tr_reduce_cycles(ipu, tr_ceil_div(partials, parts), depth, amp.partial_bytes,
                                    amp.input_bytes);
  return amp.partial_bytes == amp.input_bytes ? 0 : (double)tr_cast_cycles(ipu, partials);
}

tr_ipu_gemm tr_price_ipu_gemm(const tr_ipu *ipu, const tr_gemm *gemm, tr_tile_split split) {
  tr_amp amp = tr_ipu_amp(ipu, gemm->dtype, gemm->half_partials);
  int64_t all_rows = split.holds_x ? gemm->n : gemm->m;
  int64_t all_outputs = split.holds_x ? gemm->m : gemm->n;
  int64_t input_blocks = tr_ceil_div(gemm->k, amp.inputs * split.inputs);
  int64_t output_blocks = tr_ceil_div(all_outputs, amp.outputs * split.outputs * split.steps);
  split.steps = tr_ceil_div(all_outputs, amp.outputs * split.outputs * output_blocks);
  tr_ipu_gemm cost = {
      split,
      tr_ceil_div(tr_max(gemm->batch, 1), split.rounds) * split.rows * split.inputs * split.outputs,
      tr_ceil_div(all_rows, split.rows), input_blocks * amp.inputs, output_blocks * amp.outputs};
  int64_t outputs = tr_min(cost.outputs, all_outputs);
  cost.row_bytes = bytes_of(split.rounds, cost.rows, cost.inputs, amp.input_bytes);
  int64_t weight_bytes = bytes_of(split.rounds, cost.inputs, outputs, amp.input_bytes);
  int64_t operand_bytes = tr_sum(cost.row_bytes, weight_bytes);
  int64_t partials = bytes_of(split.rounds, cost.rows, outputs, 1);
  int64_t partial_bytes = tr_product(partials, amp.partial_bytes);
  cost.temporary_bytes =
      tr_sum(partial_bytes, tr_max(operand_bytes, split.inputs > 1 ? partial_bytes : 0));
  if (cost.tiles > 1)
    cost.regroup =
        ipu->gemm.regroup_cycles_per_byte * (double)cost.row_bytes / (double)split.outputs;
  cost.spread =
      with_set_up(ipu, receive_cycles(ipu, cost.row_bytes, split.outputs, split.outputs % 2 == 0) +
                           receive_cycles(ipu, weight_bytes, split.rows, false));
  /* Only a matrix unit that is wider than any IPU's can outrun the tile's memory. */
  cost.amp =
      fmax((double)split.rounds * tr_amp_cycles(ipu, amp, cost.rows, input_blocks, output_blocks),
           (double)tr_sum(operand_bytes, partial_bytes) / ipu->memory_bytes_per_cycle);
  cost.gather = with_set_up(ipu, receive_cycles(ipu, partial_bytes, split.inputs, false));
  cost.reduce = reduce_cycles(ipu, gemm, amp, partials, split.inputs);
  double syncs = ipu->sync_cycles * ((cost.spread > 0) + (cost.gather > 0));
  cost.cycles = cost.regroup +
                (double)split.steps * (syncs + cost.spread + cost.amp + cost.gather + cost.reduce);
  return cost;
}
