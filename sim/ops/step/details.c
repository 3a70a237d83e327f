/* What an explained step adds: its projections, its stages, and notes. */
#include "model/base/text.h"
#include "sim/ops/launch/launcher.h"
#include "sim/ops/step/step.h"

#include <inttypes.h>

/* ---- Projections */

/* The collective matmul that a 1d pass has; NULL if it has none for a schedule to change. */
static const char *collective_matmul(const tr_linear *layer, int tp) {
  bool by_rows = layer->style == TR_STYLE_ROW;
  if (layer->mode != TR_MODE_1D || tp == 1)
    return NULL;
  if (!layer->sequence_parallel)
    return by_rows && !layer->backward ? "matmul_ar" : NULL;
  return by_rows == layer->backward ? "ag_matmul" : by_rows ? "matmul_rs" : NULL;
}

/* A column's backward pass in 1d runs its collectives beside its GEMMs, whatever the schedule. */
static bool always_overlaps(const tr_linear *layer, int tp) {
  return layer->mode == TR_MODE_1D && tp > 1 && layer->style == TR_STYLE_COLUMN && layer->backward;
}

static bool add_collective_time(tr_site site, tr_collective_kind kind, tr_buffer whole,
                                double *time_us, tr_error *error) {
  double bytes = (double)whole.rows * (double)whole.cols * (double)whole.element_bytes;
  const tr_collective_plan *built =
      tr_plan_collective(site, tr_step_collective(kind, site.group.size, bytes), error);
  if (built)
    *time_us += tr_microseconds(built->plan.estimate.time_s);
  return built;
}

static bool time_pass(tr_site site, tr_linear linear, double *time_us, tr_error *error) {
  const tr_plan *plan = tr_plan_linear(site, linear, error);
  if (plan)
    *time_us = tr_microseconds(plan->estimate.time_s);
  return plan;
}

/* Of a pass that always overlaps, the parts are timed one by one. */
static bool time_serial_pass(tr_site site, tr_linear linear, const tr_shards *shards,
                             double *time_us, tr_error *error) {
  linear.schedule = TR_SCHEDULE_SERIAL;
  if (!always_overlaps(&linear, site.group.size))
    return time_pass(site, linear, time_us, error);
  tr_buffer x = shards->held[TR_X], dx = tr_gradient_of(shards, TR_X);
  x.rows = dx.rows = linear.m;
  linear.n /= site.group.size;
  if (!time_pass(tr_site_within(site, TR_ALONE), linear, time_us, error))
    return false;
  if (!linear.sequence_parallel)
    return add_collective_time(site, TR_ALL_REDUCE, dx, time_us, error);
  return add_collective_time(site, TR_ALL_GATHER, x, time_us, error) &&
         add_collective_time(site, TR_REDUCE_SCATTER, dx, time_us, error);
}

/* Where the step itself is serial, the overlapped time is that of the best schedule. */
static bool add_pass(tr_job *job, tr_site site, const char *name, tr_linear linear, tr_node *list,
                     tr_error *error) {
  tr_arena *arena = job->arena;
  tr_shards shards;
  double serial_us, overlapped_us;
  if (!tr_shard_linear(&linear, site.group.size, &shards, error) ||
      !time_serial_pass(site, linear, &shards, &serial_us, error))
    return false;
  linear.schedule = linear.schedule == TR_SCHEDULE_SERIAL ? TR_SCHEDULE_BEST : linear.schedule;
  linear.choices = TR_NEW(arena, tr_linear_choices);
  if (!time_pass(site, linear, &overlapped_us, error))
    return false;
  tr_gemm local = tr_linear_gemm(&linear, &shards.grid);
  const char *op = collective_matmul(&linear, site.group.size);
  tr_node *entry = tr_add_node(arena, list, NULL, TR_NODE_MAP);
  tr_add_text(arena, entry, "projection", name);
  tr_add_text(arena, entry, "pass", linear.backward ? "backward" : "forward");
  tr_add_integer(arena, entry, "m", linear.m);
  tr_add_integer(arena, entry, "n", linear.n);
  tr_add_integer(arena, entry, "k", linear.k);
  tr_add_text(arena, entry, "on_a_rank",
              tr_format(arena, "%" PRId64 "x%" PRId64 "x%" PRId64, local.m, local.n, local.k));
  tr_add_real(arena, entry, "serial_us", serial_us);
  tr_add_real(arena, entry, "overlapped_us", overlapped_us);
  tr_add_text(arena, entry, "op", op ? op : "-");
  tr_add_text(arena, entry, "schedule",
              op ? tr_schedule_names[linear.choices->overlap.schedule]
              : always_overlaps(&linear, site.group.size) ? "always"
                                                          : "-");
  return true;
}

static bool add_unit_projections(tr_job *job, const tr_graph *graph, tr_node *list,
                                 tr_error *error) {
  for (int64_t i = 0; i < 2 * graph->nodes.count; i++) {
    const tr_graph_node *node = graph->nodes.items[i / 2];
    if (!tr_projection_of(&node->forward))
      continue;
    tr_linear linear = *tr_projection_of(&node->forward);
    linear.backward = i % 2;
    if (!add_pass(job, tr_site_within(tr_job_site(job), node->forward.group), node->name, linear,
                  list, error))
      return false;
  }
  return true;
}

static bool add_projections(tr_job *job, const tr_step *step, tr_error *error) {
  tr_node *list = tr_add_node(job->arena, job->answer->details, "projections", TR_NODE_LIST);
  tr_pieces *pieces = tr_open_pieces(tr_job_site(job), &step->sharded, error);
  for (tr_unit unit = 0; pieces && unit < TR_UNIT_KINDS; unit++)
    if (pieces->units[unit].count &&
        !add_unit_projections(job, tr_graph_of(pieces, unit), list, error))
      return false;
  return pieces;
}

/* ---- Stages */

static void add_stages(tr_job *job, const tr_step *step, const tr_step_estimate *figures) {
  tr_node *details = job->answer->details;
  tr_add_integer(job->arena, details, "microbatches", step->pipeline.microbatches);
  if (step->pipeline.pp == 1)
    return;
  tr_add_integer(job->arena, details, "fullest_stage", figures->memory.stage);
  const tr_pipeline_order *order = tr_order_of(tr_job_site(job), step);
  tr_node *list = tr_add_node(job->arena, details, "stage_layers", TR_NODE_LIST);
  for (int stage = 0; stage < step->pipeline.pp; stage++) {
    int layers = 0;
    for (int chunk = 0; chunk < order->chunk_count; chunk++)
      layers += order->chunks[chunk].stage == stage ? tr_chunk_layers(step, chunk) : 0;
    tr_add_integer(job->arena, list, NULL, layers);
  }
}

static void add_notes(tr_job *job, const tr_step *step) {
  const tr_sharded_model *sharded = &step->sharded;
  if (sharded->mode == TR_MODE_1D && sharded->tp > sharded->model.kv_heads)
    tr_job_note(job, "tp is above kv_heads, so each key and value head is held by %d ranks.",
                sharded->tp / sharded->model.kv_heads);
  if (tr_has(job->row, TR_SHARD_SIZE) && !tr_int(job->row, TR_ZERO))
    tr_job_note(job, "shard_size has no effect here: zero 0 shards nothing.");
  if (tr_is_narrow(sharded->dtype))
    tr_job_note(job,
                "%s applies to the GEMMs of the layers, whose operands are cast; everything else "
                "is in bf16.",
                tr_dtype_names[sharded->dtype]);
  if (sharded->expert.size > 1 && sharded->imbalance == 1)
    tr_job_note(job, "Routing is taken to be even; imbalance gives the cost of a fuller rank.");
  if (sharded->mode != TR_MODE_1D)
    tr_job_note(job, "No measured time of a %s layout stands behind this.",
                tr_tensor_mode_names[sharded->mode]);
  const char *objection = tr_objection(job->question->framework, job->machine, job->row);
  if (objection)
    tr_job_note(job, "%s cannot run this layout: %s.", tr_framework_title(job->question->framework),
                objection);
}

bool tr_explain_step(tr_job *job, const tr_step *step, const tr_step_estimate *figures,
                     tr_error *error) {
  add_stages(job, step, figures);
  add_notes(job, step);
  return add_projections(job, step, error);
}
