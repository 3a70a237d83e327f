#include "sim/schedule/sparse/schedule.h"

#include "sim/schedule/gemm.h"
#include "sim/schedule/sparse/load.h"
#include "sim/schedule/sparse/pass_costs.h"
#include "sim/schedule/sparse/routines.h"
#include "sim/schedule/transpose/transpose.h"

#include <assert.h>

/* The scratch buffers. Each pass has its own partials. */
enum { VISITORS = TR_VALUE_GRADIENTS + 1, PARTIALS };

/* Loop conditions that the device tests: on its way in and out, and in each step. */
enum { ENTRY_TESTS = 2, STEP_TESTS = 2 };

/* A pass in the making. */
typedef struct {
  tr_phases *phases;
  const tr_sparse_layout *layout;
  const tr_sparse_task *task;
  tr_pass_costs costs;
  tr_sparse_load load;
  tr_operand left, right, partials, visitors, result;
} builder;

static tr_kernel *compute(const builder *pass, const char *name, int64_t cycles) {
  return tr_add_compute(pass->phases, name, tr_volume(pass->layout->choice.split), cycles);
}

/* It takes as long to set up as one of the dense matmul. */
static tr_kernel *exchange(const builder *pass, const char *name, int64_t cycles) {
  int64_t set_up = cycles ? tr_whole_cycles(pass->layout->kernel.ipu->gemm.exchange_cycles) : 0;
  return tr_add_exchange(pass->phases, name, tr_volume(pass->layout->choice.split),
                         set_up + cycles);
}

static void regroup(const builder *pass, int64_t bytes, int64_t rows) {
  const tr_ipu *ipu = pass->layout->kernel.ipu;
  compute(pass, "regroup",
          tr_whole_cycles(ipu->sparse.regroup_cycles_per_byte * (double)bytes +
                          ipu->sparse.cycles_per_row * (double)rows));
}

/* Each test has a sync of its own. */
static void test_conditions(const builder *pass, int64_t count) {
  const tr_ipu *ipu = pass->layout->kernel.ipu;
  compute(pass, "control", count * (ipu->sync_cycles + ipu->sparse.control_cycles));
}

static void shift(const builder *pass, const char *name, tr_xyz by) {
  tr_ring_shift *data = TR_NEW(pass->phases->list.site.arena, tr_ring_shift);
  *data = (tr_ring_shift){pass->layout->choice.split, by};
  tr_xyz along = pass->costs.shift;
  int64_t cycles = by.x * along.x + by.y * along.y + by.z * along.z;
  tr_phase_runs(pass->phases, exchange(pass, name, cycles), tr_shift_routine, data,
                TR_WITH(pass->visitors));
}

static void visit(const builder *pass, const char *name, int64_t distance) {
  tr_phase_runs(pass->phases, compute(pass, name, pass->load.single[distance]),
                tr_one_bucket_routine, pass->task,
                TR_WITH(pass->left, pass->right, pass->partials, pass->visitors));
}

static void start(const builder *pass) {
  tr_phase_runs(pass->phases, compute(pass, "zero", pass->costs.zero), tr_start_routine, NULL,
                TR_WITH(pass->partials, pass->visitors));
}

/* The program cannot know the pattern, so it always asks whether anything has spilled. */
static void propagate(const builder *pass, tr_propagation steps) {
  test_conditions(pass, ENTRY_TESTS);
  for (int64_t i = 0; i < steps.count; i++) {
    test_conditions(pass, STEP_TESTS);
    shift(pass, "propagate", steps.items[i].shift);
    if (steps.items[i].computes)
      visit(pass, "spills", steps.items[i].distance);
  }
}

static void finish(const builder *pass) {
  exchange(pass, "gather", pass->costs.gather);
  tr_phase_runs(pass->phases, compute(pass, "reduce", pass->costs.finish), tr_reduce_routine, NULL,
                TR_WITH(pass->partials, pass->result));
}

static void add_product(const builder *pass, tr_propagation steps) {
  compute(pass, "rearrange", pass->costs.rearrange);
  exchange(pass, "spread", pass->costs.spread);
  exchange(pass, "share", pass->costs.share);
  start(pass);
  tr_phase_runs(pass->phases, compute(pass, "multiply", pass->load.distribution),
                tr_distribution_routine, pass->task,
                TR_WITH(pass->left, pass->right, pass->partials));
  propagate(pass, steps);
  finish(pass);
}

/* Turns a part of `blocks` for the AMP: each block of it with each grain of the batch. */
static int64_t rearrange_cycles(const builder *pass, int64_t blocks) {
  const tr_sparse_layout *layout = pass->layout;
  tr_transpose turn = {layout->grain.z, layout->kernel.block, blocks * layout->per_tile.z,
                       layout->element_bytes};
  return layout->linear->options.structured_rearrangements
             ? tr_tile_transpose_cycles(pass->phases->list.site, turn)
             : tr_copy_rearrange_cycles(layout->kernel, turn.matrices, turn.rows);
}

static void add_sampling(const builder *pass, tr_propagation steps) {
  const tr_sparse_layout *layout = pass->layout;
  exchange(pass, "spread", pass->costs.spread);
  if (layout->choice.amp_grad_w)
    compute(pass, "rearrange",
            rearrange_cycles(pass, layout->per_tile.x) +
                rearrange_cycles(pass, layout->per_tile.y));
  start(pass);
  for (int64_t z = 0; z < layout->choice.split.z; z++) {
    visit(pass, "multiply", 0);
    if (layout->choice.split.z > 1)
      shift(pass, "circulate", (tr_xyz){.z = 1});
  }
  propagate(pass, steps);
  if (steps.count && layout->choice.mover == TR_BUCKETS_MOVE)
    exchange(pass, "propagate", pass->costs.shift.z); /* back to their own tiles */
  finish(pass);
}

static const int operands[TR_SPARSE_PASSES][3] = {
    [TR_FORWARD] = {TR_VALUES, TR_INPUT, TR_OUTPUT},
    [TR_GRAD_A] = {TR_VALUES, TR_OUTPUT_GRADIENT, TR_INPUT_GRADIENT},
    [TR_GRAD_W] = {TR_OUTPUT_GRADIENT, TR_INPUT, TR_VALUE_GRADIENTS},
};

static void add_sparse_pass(tr_sparse_schedule *made, tr_sparse_pass which, tr_propagation steps) {
  tr_arena *arena = made->phases->list.site.arena;
  const tr_sparse_layout *layout = &made->buckets->layout;
  tr_sparse_task *task = TR_NEW(arena, tr_sparse_task);
  *task = (tr_sparse_task){made->buckets, which};
  builder pass = {made->phases,
                  layout,
                  task,
                  tr_cost_pass(layout, which),
                  tr_measure_load(arena, made->buckets, which),
                  .left = {operands[which][0]},
                  .right = {operands[which][1]},
                  .partials = {PARTIALS + (int)which},
                  .visitors = {VISITORS},
                  .result = {operands[which][2]}};
  regroup(&pass, pass.costs.operand_bytes, pass.costs.operand_rows);
  (which == TR_GRAD_W ? add_sampling : add_product)(&pass, steps);
  regroup(&pass, pass.costs.result_bytes, pass.costs.result_rows);
  made->propagation_steps += steps.count;
}

tr_gemm tr_dense_equivalent(const tr_sparse_linear *linear, tr_xyz size, tr_sparse_pass pass) {
  const tr_gemm products[] = {
      [TR_FORWARD] = {size.x, size.z, size.y},
      [TR_GRAD_A] = {size.y, size.z, size.x, .trans_a = true},
      [TR_GRAD_W] = {size.x, size.y, size.z, .trans_b = true},
  };
  tr_gemm gemm = products[pass];
  gemm.dtype = linear->dtype;
  gemm.half_partials = linear->options.half_partials;
  return gemm;
}

static tr_xyz padded_size(const tr_sparse_layout *layout) {
  tr_xyz grains = layout->grains, grain = layout->grain;
  return (tr_xyz){grains.x * grain.x, grains.y * grain.y, grains.z * grain.z};
}

static bool add_dense_pass(tr_sparse_schedule *made, tr_sparse_pass which, tr_error *error) {
  const tr_sparse_layout *layout = &made->buckets->layout;
  const tr_plan *dense =
      tr_plan_gemm(made->phases->list.site,
                   tr_dense_equivalent(layout->linear, padded_size(layout), which), error);
  if (dense)
    tr_add_phase_call(made->phases, dense,
                      TR_WITH({TR_DENSE_WEIGHTS}, {operands[which][1]}, {operands[which][2]}));
  return dense;
}

/* These only name data. What they take on the tiles is in one last buffer. */
static void add_buffers(tr_plan *plan, const tr_nonzero_buckets *buckets) {
  const tr_sparse_layout *layout = &buckets->layout;
  const tr_sparse_options *options = &layout->linear->options;
  tr_xyz size = padded_size(layout), split = layout->choice.split;
  int64_t tiles = buckets->count, values = buckets->most_nonzeros * tr_block_elements(layout);
  tr_add_argument(plan, (tr_buffer){"input", size.y, size.z});
  tr_add_argument(plan, (tr_buffer){"values", tiles, values});
  tr_add_argument(plan, (tr_buffer){"dense weights", options->use_dense * size.x, size.y});
  tr_add_argument(plan, (tr_buffer){"output", size.x, size.z});
  tr_add_argument(plan, (tr_buffer){"output gradient", size.x, size.z});
  tr_add_argument(plan, (tr_buffer){"input gradient", size.y, size.z});
  tr_add_argument(plan, (tr_buffer){"value gradients", tiles, values});
  tr_add_scratch(plan, (tr_buffer){"visitors", tiles, 1});
  tr_add_scratch(plan, (tr_buffer){"output partials", split.y * size.x, size.z});
  tr_add_scratch(plan, (tr_buffer){"input partials", split.x * size.y, size.z});
  tr_add_scratch(plan, (tr_buffer){"value partials", tiles, values});
}

const tr_sparse_schedule *tr_schedule_sparse(tr_site site, tr_sparse_layout planned,
                                             const tr_pattern *pattern, tr_error *error) {
  const tr_sparse_linear *linear = planned.linear;
  const tr_nonzero_buckets *buckets =
      tr_fill_buckets(site.arena, tr_as_executed(planned), pattern, error);
  if (!buckets)
    return NULL;
  tr_sparse_schedule *made = TR_NEW(site.arena, tr_sparse_schedule);
  *made = (tr_sparse_schedule){tr_phases_new(site, "sparse", TR_GEMM_TIME), buckets};
  add_buffers(&made->phases->plan, buckets);
  assert(made->phases->plan.buffer_count == PARTIALS + TR_SPARSE_PASSES);
  tr_propagation steps = tr_plan_propagation(site.arena, buckets);
  for (tr_sparse_pass pass = TR_FORWARD; pass < TR_SPARSE_PASSES; pass++) {
    int64_t before = made->phases->cycles;
    if (tr_runs_sparse(&linear->options, pass))
      add_sparse_pass(made, pass, steps);
    else if (linear->options.passes[pass] && !add_dense_pass(made, pass, error))
      return NULL;
    made->pass_cycles[pass] = made->phases->cycles - before;
  }
  tr_reserve_tile_memory(&made->phases->plan, 0, linear->ipu->tiles,
                         tr_tile_peak_bytes(&buckets->layout));
  return made;
}
