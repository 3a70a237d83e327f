#include "sim/schedule/overlap/builder.h"

#include "sim/schedule/overlap/barrier.h"
#include "sim/schedule/transpose/transpose.h"

#include <assert.h>
#include <math.h>

enum { HOST = 1 }; /* the stream beside the list's */

static bool emit_with_host(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_overlap_builder *builder = (const tr_overlap_builder *)plan;
  const tr_action_list *list = &builder->base.list;
  if (at.stream == HOST)
    return at.step == 0 && tr_call(batch, builder->host, NULL, 0);
  return at.step < list->entries.count &&
         tr_emit_entry(plan, &list->entries.items[at.step], at.rank, batch);
}

static int64_t bytes_of(const tr_overlap_builder *builder, int buffer) {
  const tr_buffer *of = tr_overlap_buffer(builder, buffer);
  return tr_product(tr_product(of->rows, of->cols),
                    tr_travelling_element_bytes(&builder->base.spec));
}

static void add_arguments(tr_overlap_builder *builder) {
  tr_plan *plan = &builder->base.plan;
  const tr_overlap *spec = &builder->base.spec;
  tr_gemm held = builder->local;
  held.m = tr_gathers(builder) ? builder->block_rows : held.m;
  tr_add_gemm_arguments(plan, held);
  plan->buffers[TR_Y].rows = spec->kind == TR_SHAPE_MATMUL_RS ? builder->block_rows : spec->gemm.m;
  if (spec->gather_out)
    tr_add_argument(plan,
                    (tr_buffer){"gathered X", spec->gemm.m, held.k, tr_dtype_bytes(held.dtype)});
}

/* Scratch of the buffer's shape, or of its transpose's. */
static int scratch_like(tr_overlap_builder *builder, const char *name, int buffer,
                        bool transposed) {
  const tr_buffer *like = tr_overlap_buffer(builder, buffer);
  return tr_overlap_scratch(builder, name, transposed ? like->cols : like->rows,
                            transposed ? like->rows : like->cols);
}

tr_overlap_builder *tr_start_overlap(tr_site site, tr_overlap spec) {
  int ranks = site.group.size;
  assert(spec.kind == TR_SHAPE_MATMUL_AR || spec.gemm.m % ranks == 0);
  tr_overlap_builder *builder = TR_NEW(site.arena, tr_overlap_builder);
  *builder =
      (tr_overlap_builder){.base.spec = spec,
                           .site = site,
                           tr_local_gemm(&spec, ranks),
                           TR_X,
                           TR_W,
                           TR_Y,
                           spec.kind == TR_SHAPE_MATMUL_AR ? spec.gemm.m : spec.gemm.m / ranks};
  tr_start_action_list(&builder->base.list, site, tr_shape_op_names[spec.kind]);
  add_arguments(builder);
  bool adds_at_the_end = spec.gemm.accumulate && !tr_gathers(builder) && ranks > 1;
  if (adds_at_the_end) {
    builder->local.accumulate = false;
    builder->y = scratch_like(builder, "product", TR_Y, false);
  }
  return builder;
}

const tr_overlap_plan *tr_finish_overlap(tr_overlap_builder *builder) {
  tr_action_list *list = &builder->base.list;
  tr_plan *plan = &list->plan;
  assert(plan->streams == HOST);
  if (builder->base.spec.gather_out && builder->x != TR_GATHERED)
    tr_enqueue_kernel(list, tr_copy_kernel(bytes_of(builder, builder->x)),
                      TR_WITH({builder->x}, {TR_GATHERED}));
  if (builder->y != TR_Y)
    tr_enqueue_kernel(list, tr_sum_kernel(bytes_of(builder, builder->y)),
                      TR_WITH({builder->y}, {TR_Y}));
  /* A host that is well ahead is left out, or waits for transfers would be charged to it. */
  if (builder->host && builder->host->plan->estimate.time_s > 0.9 * plan->estimate.time_s) {
    plan->emit = emit_with_host;
    plan->streams = HOST + 1;
    plan->estimate = tr_beside(plan->estimate, builder->host->plan->estimate);
  }
  return &builder->base;
}

/* ---- Around the loop */

int tr_overlap_scratch(tr_overlap_builder *builder, const char *name, int64_t rows, int64_t cols) {
  tr_buffer buffer = {name, rows, cols, tr_travelling_element_bytes(&builder->base.spec)};
  return tr_add_scratch(&builder->base.plan, buffer);
}

static const tr_callee *add_callee(tr_overlap_builder *builder, const tr_plan *plan) {
  return tr_add_callee(builder->site.arena, &builder->base.plan, plan, (tr_group){1, plan->ranks});
}

void tr_enqueue_launch(tr_overlap_builder *builder, const char *name) {
  tr_enqueue_kernel(&builder->base.list, (tr_kernel){TR_KERNEL_STAGING, name, TR_OTHER_KERNEL_TIME},
                    NULL, 0);
}

void tr_enqueue_barrier(tr_overlap_builder *builder) {
  if (!builder->barrier)
    builder->barrier = add_callee(builder, tr_plan_barrier(builder->site));
  tr_enqueue_call(&builder->base.list, TR_MAIN, builder->barrier, NULL, 0);
}

void tr_enqueue_clear(tr_overlap_builder *builder, int buffer) {
  tr_kernel kernel = {TR_KERNEL_STAGING, "clear", TR_OTHER_KERNEL_TIME,
                      .bytes = bytes_of(builder, buffer), .routine = tr_clear_routine};
  if (tr_overlap_buffer(builder, buffer)->rows)
    tr_enqueue_kernel(&builder->base.list, kernel, TR_WITH({buffer}));
}

/* Copies X to a row-major place, whose buffer then stands in for it. */
static void stage_x(tr_overlap_builder *builder, tr_operand to) {
  tr_kernel kernel = tr_copy_kernel(bytes_of(builder, builder->x));
  if (builder->local.trans_a) {
    kernel.name = "transpose";
    kernel.routine = tr_transpose_routine;
  }
  tr_enqueue_kernel(&builder->base.list, kernel, TR_WITH({builder->x}, to));
  builder->local.trans_a = false;
  builder->x = to.buffer;
}

void tr_untranspose_x(tr_overlap_builder *builder) {
  if (builder->local.trans_a)
    stage_x(builder, (tr_operand){scratch_like(builder, "row-major X", builder->x, true)});
}

bool tr_untranspose_w(tr_overlap_builder *builder, tr_error *error) {
  tr_gemm *gemm = &builder->local;
  if (!gemm->trans_b || tr_site_machine(builder->site)->chip.kind != TR_CHIP_IPU)
    return true;
  tr_transpose spec = {gemm->n, gemm->k, 1, tr_dtype_bytes(gemm->dtype)};
  const tr_plan *plan = tr_plan_transpose(tr_site_within(builder->site, TR_ALONE), spec, error);
  builder->w = scratch_like(builder, "row-major W", TR_W, true);
  gemm->trans_b = false;
  return tr_enqueue_plan(&builder->base.list, plan, TR_WITH({TR_W}, {builder->w}));
}

void tr_prepare_gather(tr_overlap_builder *builder, tr_gathering gathering) {
  assert(tr_gathers(builder));
  int all = gathering == TR_GATHER_TO_OUTPUT && builder->base.spec.gather_out
                ? TR_GATHERED
                : tr_overlap_scratch(builder, "all of X", builder->local.m, builder->local.k);
  if (gathering == TR_GATHER_STAGED || builder->local.trans_a)
    stage_x(builder, tr_own_block(builder, all));
  else
    tr_enqueue_alias(&builder->base.list, TR_MAIN, (tr_operand){builder->x},
                     tr_own_block(builder, all));
  builder->x = all;
}

static bool emit_nothing(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  (void)plan, (void)at, (void)batch;
  return false;
}

tr_plan tr_plan_host(const tr_overlap_builder *builder, int calls) {
  const tr_overlap *spec = &builder->base.spec;
  bool fused = spec->schedule == TR_SCHEDULE_FUSED && !spec->custom;
  tr_plan host = {"host",
                  1,
                  1,
                  .emit = emit_nothing,
                  .launch = fused ? TR_LAUNCH_FUSED : TR_LAUNCH_DECOMPOSED,
                  .transport = {.reduces = spec->kind == TR_SHAPE_MATMUL_RS, .host_calls = calls}};
  host.estimate = tr_estimate_launch(builder->site, &host);
  return host;
}

void tr_count_host_calls(tr_overlap_builder *builder, int calls) {
  assert(!builder->host && calls > 0);
  tr_plan *host = TR_NEW(builder->site.arena, tr_plan);
  *host = tr_plan_host(builder, calls);
  builder->host = add_callee(builder, host);
}

/* ---- The loop */

tr_plan tr_start_loop(const tr_overlap_builder *builder, tr_carrier carrier) {
  int ranks = builder->base.plan.ranks;
  tr_plan loop = {tr_schedule_names[builder->base.spec.schedule], ranks,
                  .preserved_by = tr_any_rotation, .transport = {carrier, .ranks = ranks}};
  tr_add_gemm_arguments(&loop, builder->local);
  loop.buffers[TR_X].rows = tr_overlap_buffer(builder, builder->x)->rows;
  loop.buffers[TR_Y].rows = tr_overlap_buffer(builder, builder->y)->rows;
  return loop;
}

void tr_enqueue_loop(tr_overlap_builder *builder, const tr_plan *loop) {
  tr_enqueue_plan(&builder->base.list, loop, TR_WITH({builder->x}, {builder->w}, {builder->y}));
}

tr_collective tr_library_collective(const tr_overlap_builder *builder, int64_t rows) {
  const tr_overlap *spec = &builder->base.spec;
  return (tr_collective){tr_overlap_collective(spec->kind),
                         rows,
                         tr_gathers(builder) ? builder->local.k : builder->local.n,
                         tr_travelling_element_bytes(spec),
                         .algorithm = spec->algorithm,
                         .protocol = spec->protocol,
                         .rings = spec->rings,
                         .bytes = (double)rows * (double)tr_travelling_bytes(builder, 1) *
                                  fmax(spec->shrunk_by, 1)};
}

void tr_record_choices(tr_overlap_builder *builder, const tr_plan *collective) {
  const tr_collective *chosen = &((const tr_collective_plan *)collective)->spec;
  builder->calls_library = true;
  builder->base.spec.algorithm = chosen->algorithm;
  builder->base.spec.protocol = chosen->protocol;
  builder->base.spec.rings = chosen->rings;
}
