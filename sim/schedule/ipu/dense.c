#include "sim/schedule/ipu/dense.h"

#include "model/cost/ipu_gemm.h"
#include "sim/schedule/gemm.h"
#include "sim/schedule/ipu/phases.h"
#include "sim/schedule/transpose/transpose.h"

#include <assert.h>

enum { PARTIALS = TR_Y + 1 }; /* a plane for each part of the inputs, of rows by a step's outputs */

/* Far beyond what a chip holds, and few enough for its cycles to be counted in 64 bits. */
static const double most_flops = 1e17;

/* What the routines of one step need. */
typedef struct {
  const tr_ipu_gemm *cost;
  int64_t rows, inputs;
  tr_piece outputs;
  bool accumulate;
} step;

/* Piece `index` of a range, when all but the last ones have the same size. It may be empty. */
static tr_piece nth_piece(tr_piece range, int64_t size, int64_t index) {
  int64_t skipped = tr_min(tr_product(index, size), range.size);
  return (tr_piece){range.start + skipped, tr_min(size, range.size - skipped)};
}

/* What a tile receives of an operand: for each of the rows of X, or columns of W, its inputs. */
static void receive(tr_kernel_io *io, bool of_x, tr_piece lines, tr_piece inputs, double *into) {
  for (int64_t i = lines.start; i < lines.start + lines.size; i++)
    for (int64_t l = inputs.start; l < inputs.start + inputs.size; l++)
      *into++ = of_x ? io->load(io, TR_X, i, l) : io->load(io, TR_W, l, i);
}

static double dot(const double *a, const double *b, int64_t length) {
  double sum = 0;
  for (int64_t i = 0; i < length; i++)
    sum += a[i] * b[i];
  return sum;
}

/* Operands X, W and the partials. Each tile sees only its own pieces. */
static void multiply_on_tiles(const tr_kernel *kernel, tr_kernel_io *io) {
  const step *s = kernel->data;
  const tr_ipu_gemm *cost = s->cost;
  tr_tile_split split = cost->split;
  double *streamed = TR_ARRAY(io->scratch, double, cost->rows * cost->inputs);
  double *held = TR_ARRAY(io->scratch, double, cost->outputs * cost->inputs);
  for (int64_t tile = 0; tile < split.rows * split.inputs * split.outputs; tile++) {
    int64_t plane = tile / split.outputs % split.inputs;
    tr_piece rows =
        nth_piece((tr_piece){0, s->rows}, cost->rows, tile / split.outputs / split.inputs);
    tr_piece inputs = nth_piece((tr_piece){0, s->inputs}, cost->inputs, plane);
    tr_piece outputs = nth_piece(s->outputs, cost->outputs, tile % split.outputs);
    receive(io, !split.holds_x, rows, inputs, streamed);
    receive(io, split.holds_x, outputs, inputs, held);
    for (int64_t i = 0; i < rows.size; i++)
      for (int64_t j = 0; j < outputs.size; j++)
        io->store(io, 2, plane * s->rows + rows.start + i, outputs.start - s->outputs.start + j,
                  dot(streamed + i * inputs.size, held + j * inputs.size, inputs.size));
  }
}

/* Operands the partials and Y. */
static void sum_planes(const tr_kernel *kernel, tr_kernel_io *io) {
  const step *s = kernel->data;
  bool holds_x = s->cost->split.holds_x;
  for (int64_t row = 0; row < s->rows; row++)
    for (int64_t j = 0; j < s->outputs.size; j++) {
      double sum = 0;
      for (int64_t plane = 0; plane < s->cost->split.inputs; plane++)
        sum += io->load(io, 0, plane * s->rows + row, j);
      int64_t output = s->outputs.start + j;
      (s->accumulate ? io->add : io->store)(io, 1, holds_x ? output : row, holds_x ? row : output,
                                            sum);
    }
}

static void add_step(tr_phases *phases, step described) {
  const tr_ipu_gemm *cost = described.cost;
  step *kept = TR_NEW(phases->list.site.arena, step);
  *kept = described;
  tr_add_exchange(phases, "spread", cost->tiles, tr_whole_cycles(cost->spread));
  tr_phase_runs(phases, tr_add_compute(phases, "amp", cost->tiles, tr_whole_cycles(cost->amp)),
                multiply_on_tiles, kept, TR_WITH({TR_X}, {TR_W}, {PARTIALS}));
  tr_add_exchange(phases, "gather", cost->tiles, tr_whole_cycles(cost->gather));
  tr_phase_runs(phases,
                tr_add_compute(phases, "reduce", cost->tiles, tr_whole_cycles(cost->reduce)),
                sum_planes, kept, TR_WITH({PARTIALS}, {TR_Y}));
}

/* The planner takes a millisecond, and a search over layouts meets the same products often. */
static tr_ipu_gemm planned(tr_site site, tr_gemm gemm) {
  const tr_ipu *ipu = &tr_site_machine(site)->chip.ipu;
  if (!site.memo)
    return tr_plan_ipu_gemm(ipu, &gemm);
  const struct {
    char tag[8];
    int64_t values[9];
  } key = {"ipugemm",
           {gemm.m, gemm.n, gemm.k, gemm.dtype, gemm.accumulate, gemm.half_partials, gemm.batch,
            gemm.trans_a, gemm.trans_b}};
  void **known = tr_map_at(site.memo, &key, sizeof key);
  if (!*known) {
    *known = TR_NEW(site.memo->arena, tr_ipu_gemm);
    *(tr_ipu_gemm *)*known = tr_plan_ipu_gemm(ipu, &gemm);
  }
  return *(const tr_ipu_gemm *)*known;
}

/* The product alone: its caller transposes the operands first. */
static const tr_plan *plan_product(tr_site site, tr_gemm gemm) {
  assert(gemm.m > 0 && gemm.n > 0 && gemm.k > 0);
  const tr_ipu *ipu = &tr_site_machine(site)->chip.ipu;
  tr_ipu_gemm *cost = TR_NEW(site.arena, tr_ipu_gemm);
  *cost = planned(site, gemm);
  tr_tile_split split = cost->split;
  tr_piece outputs = {0, split.holds_x ? gemm.m : gemm.n};
  int64_t rows = split.holds_x ? gemm.n : gemm.m;
  int64_t width = tr_min(cost->outputs * split.outputs, outputs.size);

  tr_phases *phases = tr_phases_new(site, "gemm", TR_GEMM_TIME);
  gemm.trans_a = gemm.trans_b = false;
  tr_add_gemm_arguments(&phases->plan, gemm);
  tr_add_scratch(&phases->plan,
                 (tr_buffer){"partials", tr_product(split.inputs, rows), width,
                             tr_ipu_amp(ipu, gemm.dtype, gemm.half_partials).partial_bytes});
  tr_reserve_tile_memory(&phases->plan, PARTIALS, ipu->tiles, cost->temporary_bytes);
  tr_add_compute(phases, "regroup", cost->tiles, tr_whole_cycles(cost->regroup));
  for (int64_t i = 0; i < split.steps; i++)
    add_step(phases, (step){cost, rows, gemm.k, nth_piece(outputs, width, i), gemm.accumulate});
  return &phases->plan;
}

/* Points `operand` at its transposed copy. A batch's buffers stand for one of its products, so its
 * transposes become one plain phase. */
static bool add_transpose(tr_phases *phases, tr_gemm gemm, int *operand, tr_error *error) {
  tr_site site = phases->list.site;
  tr_buffer stored = phases->plan.buffers[*operand];
  tr_transpose spec = {stored.rows, stored.cols, tr_max(gemm.batch, 1), stored.element_bytes};
  const tr_plan *transpose = tr_plan_transpose(site, spec, error);
  if (!transpose)
    return false;
  tr_buffer turned = {"transposed operand", stored.cols, stored.rows, stored.element_bytes};
  tr_operand both[] = {{*operand}, {tr_add_scratch(&phases->plan, turned)}};
  if (spec.matrices == 1)
    tr_add_phase_call(phases, transpose, both, 2);
  else
    tr_phase_runs(phases,
                  tr_add_compute(phases, "transpose", tr_site_machine(site)->chip.ipu.tiles,
                                 tr_plan_cycles(site, transpose)),
                  tr_transpose_routine, NULL, both, 2);
  *operand = both[1].buffer;
  return true;
}

const tr_plan *tr_plan_gemm_on_tiles(tr_site site, tr_gemm gemm, tr_error *error) {
  if (tr_gemm_flops(gemm) > most_flops) {
    tr_impossible(error, "on an IPU a product may have up to %.2g FLOP, not %.2g; give less",
                  most_flops, tr_gemm_flops(gemm));
    return NULL;
  }
  const tr_plan *product = plan_product(site, gemm);
  if (!gemm.trans_a && !gemm.trans_b)
    return product;
  tr_phases *phases = tr_phases_new(site, "gemm", TR_GEMM_TIME);
  const tr_plan *plan = &phases->plan;
  tr_add_gemm_arguments(&phases->plan, gemm);
  int x = TR_X, w = TR_W;
  if ((gemm.trans_a && !add_transpose(phases, gemm, &x, error)) ||
      (gemm.trans_b && !add_transpose(phases, gemm, &w, error)))
    return NULL;
  tr_add_phase_call(phases, product, TR_WITH({x}, {w}, {TR_Y}));
  return plan;
}
