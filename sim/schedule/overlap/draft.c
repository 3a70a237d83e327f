#include "sim/schedule/overlap/draft.h"

#include "sim/schedule/overlap/barrier.h"
#include "sim/schedule/transpose/transpose.h"

#include <math.h>

enum { STEPS, HOST }; /* the streams */

static tr_region own_block(const tr_draft *draft, tr_region all, int rank) {
  all.row = rank * draft->block_rows;
  all.rows = draft->block_rows;
  return all;
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_draft *draft = (const tr_draft *)plan;
  if (at.stream == HOST)
    return at.step == 0 && tr_call(batch, draft->host, NULL, 0);
  if (at.step >= draft->steps.count)
    return false;
  const tr_draft_step *step = &draft->steps.items[at.step];
  tr_action *action = tr_append(batch, step->action.kind);
  *action = step->action;
  if (action->kind == TR_DO_PUT)
    action->peer = at.rank;
  if (step->from_own_block)
    action->operands[0] = own_block(draft, action->operands[0], at.rank);
  if (step->to_own_block)
    action->operands[1] = own_block(draft, action->operands[1], at.rank);
  return true;
}

static int64_t bytes_of(const tr_draft *draft, tr_region region) {
  return tr_product(tr_product(region.rows, region.cols),
                    tr_travelling_element_bytes(&draft->base.spec));
}

static void add_arguments(tr_draft *draft) {
  tr_plan *plan = &draft->base.plan;
  const tr_overlap *spec = &draft->base.spec;
  tr_gemm held = draft->local;
  held.m = tr_gathers(draft) ? draft->block_rows : held.m;
  tr_add_gemm_arguments(plan, held);
  plan->buffers[TR_Y].rows = spec->kind == TR_SHAPE_MATMUL_RS ? draft->block_rows : spec->gemm.m;
  if (spec->gather_out)
    tr_add_argument(plan,
                    (tr_buffer){"gathered X", spec->gemm.m, held.k, tr_dtype_bytes(held.dtype)});
  draft->x = tr_whole(plan, TR_X);
  draft->w = tr_whole(plan, TR_W);
  draft->y = tr_whole(plan, TR_Y);
}

tr_draft *tr_draft_new(tr_site site, tr_overlap spec) {
  int ranks = site.group.size;
  tr_draft *draft = TR_NEW(site.arena, tr_draft);
  *draft = (tr_draft){
      {{tr_shape_op_names[spec.kind], ranks, 1, .emit = emit, .preserved_by = tr_any_shift}, spec},
      site,
      tr_local_gemm(&spec, ranks),
      .block_rows = spec.kind == TR_SHAPE_MATMUL_AR ? spec.gemm.m : spec.gemm.m / ranks};
  add_arguments(draft);
  if (spec.gemm.accumulate && !tr_gathers(draft) &&
      ranks > 1) { /* Y is added to once, at the end */
    draft->local.accumulate = false;
    draft->y = tr_draft_scratch(draft, "product", draft->y.rows, draft->y.cols);
  }
  return draft;
}

const tr_overlap_plan *tr_draft_finish(tr_draft *draft) {
  tr_plan *plan = &draft->base.plan;
  if (draft->base.spec.gather_out && draft->x.buffer != TR_GATHERED)
    tr_draft_run(draft, tr_copy_kernel(bytes_of(draft, draft->x)),
                 TR_ON(draft->x, tr_whole(plan, TR_GATHERED)));
  if (draft->y.buffer != TR_Y)
    tr_draft_run(draft, tr_sum_kernel(bytes_of(draft, draft->y)),
                 TR_ON(draft->y, tr_whole(plan, TR_Y)));
  /* A host that is well ahead is left out, or waits for transfers would be charged to it. */
  if (draft->host && draft->host->plan->estimate.time_s > 0.9 * plan->estimate.time_s) {
    plan->streams = HOST + 1;
    plan->estimate = tr_beside(plan->estimate, draft->host->plan->estimate);
  }
  return &draft->base;
}

/* ---- Steps */

tr_region tr_draft_scratch(tr_draft *draft, const char *name, int64_t rows, int64_t cols) {
  tr_plan *plan = &draft->base.plan;
  tr_buffer buffer = {name, rows, cols, tr_travelling_element_bytes(&draft->base.spec)};
  return tr_whole(plan, tr_add_scratch(plan, buffer));
}

static tr_draft_step *add_step(tr_draft *draft, tr_action action, tr_summary estimate,
                               const tr_region *operands, int count) {
  tr_draft_step *step = TR_PUSH(draft->site.arena, &draft->steps);
  action.signal = TR_NO_COUNTER;
  for (; action.operand_count < count; action.operand_count++)
    action.operands[action.operand_count] = operands[action.operand_count];
  step->action = action;
  draft->base.plan.estimate = tr_then(draft->base.plan.estimate, estimate);
  return step;
}

tr_draft_step *tr_draft_run(tr_draft *draft, tr_kernel kernel, const tr_region *operands,
                            int count) {
  tr_kernel *kept = TR_NEW(draft->site.arena, tr_kernel);
  *kept = kernel;
  return add_step(draft, (tr_action){TR_DO_KERNEL, .kernel = kept},
                  tr_estimate_kernel(draft->site, kept), operands, count);
}

static const tr_callee *add_callee(tr_draft *draft, const tr_plan *plan) {
  return tr_add_callee(draft->site.arena, &draft->base.plan, plan, (tr_group){1, plan->ranks});
}

void tr_draft_call(tr_draft *draft, const tr_plan *plan, const tr_region *operands, int count) {
  add_step(draft, (tr_action){TR_DO_CALL, .callee = add_callee(draft, plan)}, plan->estimate,
           operands, count);
}

tr_draft_step *tr_draft_alias(tr_draft *draft, tr_region from, tr_region to) {
  return add_step(draft, (tr_action){TR_DO_PUT, .peer_signal = TR_NO_COUNTER}, (tr_summary){0},
                  TR_ON(from, to));
}

void tr_draft_launch(tr_draft *draft, const char *name) {
  tr_draft_run(draft, (tr_kernel){TR_KERNEL_STAGING, name, TR_OTHER_KERNEL_TIME}, NULL, 0);
}

void tr_draft_barrier(tr_draft *draft) {
  if (!draft->barrier)
    draft->barrier = add_callee(draft, tr_plan_barrier(draft->site));
  add_step(draft, (tr_action){TR_DO_CALL, .callee = draft->barrier}, draft->barrier->plan->estimate,
           NULL, 0);
}

void tr_draft_clear(tr_draft *draft, tr_region region) {
  tr_kernel kernel = {TR_KERNEL_STAGING, "clear", TR_OTHER_KERNEL_TIME,
                      .bytes = bytes_of(draft, region), .routine = tr_clear_routine};
  if (region.rows)
    tr_draft_run(draft, kernel, TR_ON(region));
}

/* Copies X to a row-major place, which then stands in for it. */
static tr_draft_step *stage_x(tr_draft *draft, tr_region to) {
  tr_kernel kernel = tr_copy_kernel(bytes_of(draft, draft->x));
  if (draft->local.trans_a) {
    kernel.name = "transpose";
    kernel.routine = tr_transpose_routine;
  }
  tr_draft_step *step = tr_draft_run(draft, kernel, TR_ON(draft->x, to));
  draft->local.trans_a = false;
  draft->x = to;
  return step;
}

void tr_draft_untranspose_x(tr_draft *draft) {
  if (draft->local.trans_a)
    stage_x(draft, tr_draft_scratch(draft, "row-major X", draft->x.cols, draft->x.rows));
}

bool tr_draft_untranspose_w(tr_draft *draft, tr_error *error) {
  tr_gemm *gemm = &draft->local;
  if (!gemm->trans_b || tr_site_machine(draft->site)->chip.kind != TR_CHIP_IPU)
    return true;
  tr_transpose spec = {gemm->n, gemm->k, 1, tr_dtype_bytes(gemm->dtype)};
  const tr_plan *plan = tr_plan_transpose(tr_site_within(draft->site, TR_ALONE), spec, error);
  if (!plan)
    return false;
  tr_region turned = tr_draft_scratch(draft, "row-major W", gemm->k, gemm->n);
  tr_draft_call(draft, plan, TR_ON(draft->w, turned));
  draft->w = turned;
  gemm->trans_b = false;
  return true;
}

void tr_draft_gather(tr_draft *draft, tr_gathering gathering) {
  tr_region all = gathering == TR_GATHER_TO_OUTPUT && draft->base.spec.gather_out
                      ? tr_whole(&draft->base.plan, TR_GATHERED)
                      : tr_draft_scratch(draft, "all of X", draft->local.m, draft->local.k);
  bool copies = gathering == TR_GATHER_STAGED || draft->local.trans_a;
  (copies ? stage_x(draft, all) : tr_draft_alias(draft, draft->x, all))->to_own_block = true;
  draft->x = all;
}

static bool emit_nothing(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  (void)plan, (void)at, (void)batch;
  return false;
}

tr_plan tr_plan_host(const tr_draft *draft, int calls) {
  const tr_overlap *spec = &draft->base.spec;
  bool fused = spec->schedule == TR_SCHEDULE_FUSED && !spec->custom;
  tr_plan host = {"host",
                  1,
                  1,
                  .emit = emit_nothing,
                  .launch = fused ? TR_LAUNCH_FUSED : TR_LAUNCH_DECOMPOSED,
                  .transport = {.reduces = spec->kind == TR_SHAPE_MATMUL_RS, .host_calls = calls}};
  host.estimate = tr_estimate_launch(draft->site, &host);
  return host;
}

void tr_draft_queue(tr_draft *draft, int calls) {
  tr_plan *host = TR_NEW(draft->site.arena, tr_plan);
  *host = tr_plan_host(draft, calls);
  draft->host = add_callee(draft, host);
}

/* ---- Cores */

tr_plan tr_start_core(const tr_draft *draft, tr_carrier carrier) {
  int ranks = draft->base.plan.ranks;
  tr_plan core = {tr_schedule_names[draft->base.spec.schedule], ranks,
                  .preserved_by = tr_any_rotation, .transport = {carrier, .ranks = ranks}};
  tr_add_gemm_arguments(&core, draft->local);
  core.buffers[TR_X].rows = draft->x.rows;
  core.buffers[TR_Y].rows = draft->y.rows;
  return core;
}

void tr_draft_call_core(tr_draft *draft, const tr_plan *core) {
  tr_draft_call(draft, core, TR_ON(draft->x, draft->w, draft->y));
}

tr_collective tr_draft_collective(const tr_draft *draft, int64_t rows) {
  const tr_overlap *spec = &draft->base.spec;
  return (tr_collective){tr_overlap_collective(spec->kind),
                         rows,
                         tr_gathers(draft) ? draft->local.k : draft->local.n,
                         tr_travelling_element_bytes(spec),
                         .algorithm = spec->algorithm,
                         .protocol = spec->protocol,
                         .rings = spec->rings,
                         .bytes = (double)rows * (double)tr_travelling_bytes(draft, 1) *
                                  fmax(spec->shrunk_by, 1)};
}

void tr_draft_chose(tr_draft *draft, const tr_plan *collective) {
  const tr_collective *chosen = &((const tr_collective_plan *)collective)->spec;
  draft->calls_library = true;
  draft->base.spec.algorithm = chosen->algorithm;
  draft->base.spec.protocol = chosen->protocol;
  draft->base.spec.rings = chosen->rings;
}
