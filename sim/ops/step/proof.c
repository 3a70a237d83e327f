/* The proof of a step has two parts. The projections are proved as the op `linear` proves them.
 * The step's own plan is proved with a toy in place of the transformer: a bucket with weights w
 * computes y = x + sum(w) forward, and dx = dy + sum(w) and dw[i] += (i + 1) x dy backward, and the
 * update is w -= dw. The new weights must be those of one rank running all the microbatches, which
 * they are only if every message, sum and gather is in its place. */
#include "sim/ops/linear/proof.h"
#include "sim/ops/step/step.h"
#include "sim/schedule/step/step_plan.h"

/* ---- The toy */

static void toy_forward(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  double value = io->load(io, TR_VISIT_IN, 0, 0);
  for (int64_t row = 0; row < io->rows[TR_VISIT_WEIGHTS]; row++)
    value += io->load(io, TR_VISIT_WEIGHTS, row, 0);
  io->store(io, TR_VISIT_OUT, 0, 0, value);
}

static void toy_backward(const tr_kernel *kernel, tr_kernel_io *io) {
  toy_forward(kernel, io);
  double product = io->load(io, TR_VISIT_KEPT, 0, 0) * io->load(io, TR_VISIT_IN, 0, 0);
  for (int64_t row = 0; row < io->rows[TR_VISIT_GRADIENTS]; row++)
    io->add(io, TR_VISIT_GRADIENTS, row, 0, (double)(row + 1) * product);
}

static void toy_update(const tr_kernel *kernel, tr_kernel_io *io) {
  enum { WEIGHTS, GRADIENTS };
  (void)kernel;
  for (int64_t row = 0; row < io->rows[GRADIENTS]; row++)
    for (int64_t col = 0; col < io->cols[GRADIENTS]; col++)
      io->add(io, WEIGHTS, row, 0, -io->load(io, GRADIENTS, row, col));
}

typedef struct {
  tr_plan plan;
  tr_kernel kernel;
} toy_visit;

static bool emit_toy(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  tr_region operands[TR_MAX_OPERANDS];
  for (int i = 0; i < plan->arguments; i++)
    operands[i] = tr_whole(plan, i);
  return at.step == 0 &&
         tr_run(batch, &((const toy_visit *)plan)->kernel, operands, plan->arguments);
}

static const tr_plan *plan_toy(tr_arena *arena, int dp, bool backward) {
  toy_visit *self = TR_NEW(arena, toy_visit);
  *self = (toy_visit){{"toy", 1, 1, .emit = emit_toy},
                      {TR_KERNEL_STREAM, "toy", .routine = backward ? toy_backward : toy_forward}};
  tr_add_visit_arguments(&self->plan, dp, backward);
  return &self->plan;
}

/* ---- The pipeline */

typedef struct {
  tr_arena *arena;
  tr_step step;
  int per_chunk, buckets;
  tr_matrix inputs;        /* a column for each replica */
  tr_matrix before, after; /* the weights: dp rows for each bucket of the model */
} toy_run;

static void train_serially(const toy_run *run, double input) {
  int dp = run->step.dp;
  double *kept = TR_ARRAY(run->arena, double, run->buckets), value = input;
  for (int visit = 0; visit < 2 * run->buckets; visit++) {
    bool backward = visit >= run->buckets;
    int bucket = backward ? 2 * run->buckets - 1 - visit : visit;
    double entering = value;
    if (!backward)
      kept[bucket] = entering;
    for (int row = 0; row < dp; row++) {
      value += *tr_cell(run->before, bucket * dp + row, 0);
      if (backward)
        *tr_cell(run->after, bucket * dp + row, 0) -= (row + 1) * kept[bucket] * entering;
    }
  }
}

/* With ZeRO a rank has only its own row of each bucket, before and after. */
static void pose_rank(const toy_run *run, const tr_plan *plan, tr_proof *proof, int rank) {
  const tr_step *step = &run->step;
  tr_parallel_groups groups = tr_step_groups(step);
  int stage = tr_group_index(groups.pipeline, rank), replica = tr_group_index(groups.data, rank);
  tr_buffer gradients = plan->buffers[TR_STEP_GRADIENTS];
  tr_proof_give(proof, rank, TR_STEP_GRADIENTS, 0,
                tr_zero_matrix(run->arena, gradients.rows, gradients.cols));
  if (stage == 0)
    tr_proof_give(proof, rank, TR_STEP_VALUES, 0,
                  tr_submatrix(run->inputs, 0, replica, step->microbatches, 1));
  tr_piece own = step->zero ? (tr_piece){replica, 1} : (tr_piece){0, step->dp};
  for (int64_t held = 0; held < (int64_t)step->interleave * run->per_chunk; held++) {
    int64_t chunk = held / run->per_chunk * step->pp + stage;
    int64_t from = (chunk * run->per_chunk + held % run->per_chunk) * step->dp + own.start;
    int64_t to = held * step->dp + own.start;
    tr_proof_give(proof, rank, TR_STEP_WEIGHTS, to,
                  tr_submatrix(run->before, from, 0, own.size, 1));
    tr_proof_expect(proof, rank, TR_STEP_WEIGHTS, to,
                    tr_submatrix(run->after, from, 0, own.size, 1));
  }
}

static tr_step shrink(tr_step step) {
  enum { STAGES = 8, REPLICAS = 4, LAPS = 3, ROUNDS = 3, BUCKETS = 2 };
  step.pp = (int)tr_min(step.pp, STAGES);
  step.dp = (int)tr_min(step.dp, REPLICAS);
  step.interleave = (int)tr_min(step.interleave, LAPS);
  step.microbatches = (int)tr_min(step.microbatches, (int64_t)ROUNDS * step.pp);
  if (step.interleave > 1)
    step.microbatches -= step.microbatches % step.pp;
  step.slice =
      (tr_model_slice){{.layers = BUCKETS * step.pp * step.interleave, .hidden = 1}, 1, 1, .tp = 1};
  return step;
}

static bool prove_pipeline(tr_job *job, const tr_step *step, tr_error *error) {
  const tr_footprint layer_a_bucket[TR_TABLE_COUNT] = {[TR_LAYER] = {.parameters = 1e9}};
  tr_arena *arena = job->arena;
  tr_step_parts parts = {tr_cut_buckets(step, layer_a_bucket)};
  for (int kind = 0; kind < TR_BUCKET_KINDS; kind++) {
    for (int backward = 0; backward < 2; backward++)
      parts.visits[kind][backward] = plan_toy(arena, step->dp, backward);
    parts.updates[kind] = (tr_kernel){TR_KERNEL_STREAM, "update", .routine = toy_update};
  }
  tr_site site;
  if (!tr_job_proof_site(job, step->pp * step->dp, &site, error))
    return false;
  const tr_plan *plan = tr_plan_step(site, step, &parts, error);
  if (!plan)
    return false;
  toy_run run = {arena, *step, parts.buckets.per_chunk, step->slice.model.layers};
  run.inputs = tr_random_matrix(arena, step->microbatches, step->dp, 1);
  run.before = tr_random_matrix(arena, (int64_t)run.buckets * step->dp, 1, 2);
  run.after = tr_random_matrix(arena, run.before.rows, 1, 2);
  for (int i = 0; i < step->microbatches * step->dp; i++)
    train_serially(&run, *tr_cell(run.inputs, i / step->dp, i % step->dp));
  tr_proof *proof = tr_proof_new(arena, plan);
  for (int rank = 0; rank < plan->ranks; rank++)
    pose_rank(&run, plan, proof, rank);
  return tr_job_prove(job, proof, NULL, error);
}

/* ---- The projections */

/* The MLP's two, as a pair: every other projection is laid out as one of them is. */
static bool prove_projections(tr_job *job, const tr_step *step, tr_error *error) {
  const tr_model_slice *slice = &step->slice;
  tr_stack spec = {tr_projection(slice, TR_STYLE_COLUMN, slice->model.ffn, slice->model.hidden),
                   .pair = true, .forward = true, .backward = true};
  spec.first.accumulate = false;
  tr_job of_tensor_group = *job;
  of_tensor_group.group = tr_step_groups(step).tensor;
  const tr_stack_plan *timed = tr_plan_stack(tr_job_site(&of_tensor_group), spec, NULL, error);
  return timed && tr_verify_stack(&of_tensor_group, timed, error);
}

bool tr_verify_step(tr_job *job, const tr_step *step, tr_error *error) {
  tr_step small = shrink(*step);
  tr_job_note(job,
              "verify proves the MLP's projections in this layout, and the order of the passes, "
              "messages, sums and updates with a toy model on pp=%d interleave=%d dp=%d and %d "
              "microbatches. Attention, the other kernels and the trade of a tied embedding are "
              "only timed.",
              small.pp, small.interleave, small.dp, small.microbatches);
  return prove_pipeline(job, &small, error) && prove_projections(job, step, error);
}
