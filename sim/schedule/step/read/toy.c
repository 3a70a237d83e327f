#include "sim/schedule/step/read/toy.h"

#include "sim/schedule/step/memo.h"
#include "sim/schedule/step/read/cells.h"
#include "sim/schedule/step/read/plan.h"

#include <math.h>

/* ---- The arithmetic, which stays exact */

static double mix(const double *values, int count, int node) {
  const double prime = 65521;
  double sum = node + 1;
  for (int i = 0; i < count; i++)
    sum += (i + 2) * values[i];
  return fmod(sum, prime);
}

static bool has_weights(const tr_graph_node *node) {
  return node->parameters > 0 && !node->is_frozen;
}

/* ---- The kernels */

typedef struct {
  tr_kernel kernel;
  const tr_graph *graph;
  const tr_operation *operation;
} toy_operation;

typedef struct {
  int operand, row, col;
} cell;

/* A unit's input and output, and their gradients, are where its neighbours find them. */
static cell cell_of(const toy_operation *self, int slot) {
  tr_tensor tensor = slot / TR_VERSIONS;
  tr_tensor_version version = (tr_tensor_version)(slot % TR_VERSIONS);
  if (version == TR_RECOMPUTED || (tensor != TR_UNIT_INPUT && tensor != self->graph->output))
    return (cell){TR_UNIT_TENSORS, 0, slot};
  return (cell){version == TR_VALUE ? TR_UNIT_VALUES : TR_UNIT_ERRORS, tensor != TR_UNIT_INPUT};
}

static void put_all(const toy_operation *self, tr_kernel_io *io, const tr_slots *slots,
                    double value, bool adds) {
  for (int i = 0; i < slots->count; i++) {
    cell at = cell_of(self, slots->slots[i]);
    tr_tensor tensor = slots->slots[i] / TR_VERSIONS;
    (adds ? io->add : io->store)(io, at.operand, at.row, at.col, value + tensor);
  }
}

static void run_operation(const tr_kernel *kernel, tr_kernel_io *io) {
  const toy_operation *self = (const toy_operation *)kernel;
  const tr_operation *op = self->operation;
  double read[TR_MOST_READS];
  for (int i = 0; i < op->reads.count; i++) {
    cell at = cell_of(self, op->reads.slots[i]);
    read[i] = io->load(io, at.operand, at.row, at.col);
  }
  double mixed = mix(read, op->reads.count, op->node_index), result = mixed;
  for (int64_t row = 0; has_weights(op->node) && row < io->rows[TR_UNIT_WEIGHTS]; row++) {
    if (op->makes & TR_MAKES_WEIGHT_GRADIENT)
      io->add(io, TR_UNIT_GRADIENTS, row, 0, (double)(row + 1) * mixed);
    if (op->makes != TR_MAKES_WEIGHT_GRADIENT)
      result += io->load(io, TR_UNIT_WEIGHTS, row, 0);
  }
  put_all(self, io, &op->writes, result, false);
  put_all(self, io, &op->adds, result, true);
  put_all(self, io, &op->frees, NAN, false);
}

/* Flops that no task runs are not done. */
static const tr_kernel *make_operation(tr_arena *arena, const tr_graph *graph,
                                       const tr_operation *op) {
  toy_operation made = {{TR_KERNEL_STREAM, op->node->name, .routine = run_operation}, graph, op};
  return op->node->flops > 0 && !tr_has_task(op->task) ? NULL : tr_keep(arena, &made, sizeof made);
}

static void run_update(const tr_kernel *kernel, tr_kernel_io *io) {
  (void)kernel;
  for (int family = 0; family < TR_FAMILIES; family++)
    for (int64_t row = 0; row < io->rows[TR_FAMILIES + family]; row++)
      for (int64_t col = 0; col < io->cols[TR_FAMILIES + family]; col++)
        io->add(io, family, row, col % TR_WEIGHT_COLUMNS,
                -io->load(io, TR_FAMILIES + family, row, col));
}

/* ---- The answer, from the graphs alone */

typedef struct {
  tr_arena *arena;
  const tr_lowering *lowering;
  int units, stage_ranks;
  tr_bucket_place *places; /* by unit */
  tr_matrix inputs, seeds; /* row: a rank of a stage; column: the microbatch */
  tr_map gradients;        /* a sum for each of the weights below */
} toy_run;

/* One column of one bucket, as all the ranks that hold a copy of it have it. */
typedef struct {
  int chunk, bucket, kind, holder;
} weight_id;

/* `rank` counts within a stage. */
static weight_id weight_of(const toy_run *run, tr_bucket_place at, tr_weight_kind kind, int rank) {
  const tr_step *step = &run->lowering->step;
  int cut = kind == TR_COPIED_WEIGHTS ? 1
            : kind == TR_EXPERT_WEIGHTS
                ? run->stage_ranks / tr_axis_size(&step->mesh, TR_EXPERT_DATA_AXIS)
                : step->sharded.tp / (int)tr_max(step->sharded.depth, 1);
  return (weight_id){at.chunk, at.bucket, (int)kind, rank % cut};
}

static tr_matrix first_values(const toy_run *run, weight_id id) {
  int64_t rows =
      tr_held_weights(run->lowering, tr_family_of((tr_weight_kind)id.kind), (tr_bucket_place){0})
          .rows;
  return tr_random_matrix(run->arena, rows, 1, tr_hash(0, &id, sizeof id));
}

typedef struct {
  double value, gradient; /* the sum of its rows; what they are to lose, times their number */
} weight;

static weight *weight_at(toy_run *run, weight_id id) {
  void **known = tr_map_at(&run->gradients, &id, sizeof id);
  if (!*known) {
    weight *made = *known = TR_NEW(run->arena, weight);
    tr_matrix rows = first_values(run, id);
    for (int64_t row = 0; row < rows.rows; row++)
      made->value += *tr_cell(rows, row, 0);
  }
  return *known;
}

static const tr_graph *graph_at(const toy_run *run, int position) {
  return tr_graph_of(run->lowering->pieces,
                     tr_unit_at(&run->lowering->step.sharded.model, position));
}

static void run_forward(toy_run *run, int position, int rank, double *values) {
  const tr_graph *graph = graph_at(run, position);
  for (int index = 0; index < graph->nodes.count; index++) {
    const tr_graph_node *node = graph->nodes.items[index];
    double read[TR_MOST_READS];
    int count = 0;
    for (; count < TR_NODE_INPUTS && node->inputs[count]; count++)
      read[count] = values[node->inputs[count]];
    double result = mix(read, count, index);
    if (has_weights(node))
      result +=
          weight_at(run, weight_of(run, run->places[position], node->weight_kind, rank))->value;
    values[node->output] = result + node->output;
    values[node->extra] = result + node->extra;
  }
}

static void run_backward(toy_run *run, int position, int rank, const double *values,
                         double *gradients) {
  const tr_graph *graph = graph_at(run, position);
  for (int index = (int)graph->nodes.count - 1; index >= 0; index--) {
    const tr_graph_node *node = graph->nodes.items[index];
    tr_tensor saved[TR_MOST_READS];
    double read[TR_MOST_READS] = {gradients[node->output]};
    int count = tr_saved_tensors(node, saved);
    for (int i = 0; i < count; i++)
      read[i + 1] = values[saved[i]];
    double result = mix(read, count + 1, index);
    if (has_weights(node)) {
      weight *own = weight_at(run, weight_of(run, run->places[position], node->weight_kind, rank));
      own->gradient += result;
      result += own->value;
    }
    gradients[node->output] = 0; /* in case it works in place */
    for (int i = 0; i < TR_NODE_INPUTS && node->inputs[i]; i++)
      gradients[node->inputs[i]] += result + node->inputs[i];
  }
}

/* Takes a value through the units from `position` on, and returns its gradient. */
static double train(toy_run *run, int position, int rank, double value, double seed) {
  if (position == run->units)
    return seed;
  const tr_graph *graph = graph_at(run, position);
  double *values = TR_ARRAY(run->arena, double, graph->bytes.count);
  double *gradients = TR_ARRAY(run->arena, double, graph->bytes.count);
  values[TR_UNIT_INPUT] = value;
  run_forward(run, position, rank, values);
  gradients[graph->output] = train(run, position + 1, rank, values[graph->output], seed);
  run_backward(run, position, rank, values, gradients);
  return gradients[TR_UNIT_INPUT];
}

static void place_units(toy_run *run) {
  for (int chunk = 0; chunk < run->lowering->order->chunk_count; chunk++) {
    const tr_chunk *own = &run->lowering->chunks[chunk];
    for (int bucket = 0; bucket < own->shape->bucket_count; bucket++)
      for (int i = 0; i < own->shape->buckets[bucket]->unit_count; i++)
        run->places[own->first_unit + own->shape->offsets[bucket] + i] =
            (tr_bucket_place){chunk, bucket};
  }
}

/* ---- The proof */

/* A rank has only its own shard of each bucket, before and after. */
static void pose_bucket(toy_run *run, tr_proof *proof, tr_bucket_place at, int rank, int in_stage) {
  for (tr_weight_family family = 0; family < TR_FAMILIES; family++) {
    tr_region held = tr_held_weights(run->lowering, family, at);
    tr_region own = tr_own_shard(run->lowering, family, rank, held);
    tr_matrix before = tr_zero_matrix(run->arena, own.rows, TR_WEIGHT_COLUMNS);
    tr_matrix after = tr_zero_matrix(run->arena, own.rows, TR_WEIGHT_COLUMNS);
    for (tr_weight_kind kind = 0; kind < TR_WEIGHT_KINDS; kind++) {
      weight_id id = weight_of(run, at, kind, in_stage);
      tr_matrix first = first_values(run, id);
      for (int64_t i = 0, row = own.row - held.row; tr_family_of(kind) == family && i < own.rows;
           i++, row++) {
        double value = *tr_cell(before, i, tr_weight_column(kind)) = *tr_cell(first, row, 0);
        *tr_cell(after, i, tr_weight_column(kind)) =
            value - (double)(row + 1) * weight_at(run, id)->gradient;
      }
    }
    tr_proof_give(proof, rank, own.buffer, own.row, before);
    tr_proof_expect(proof, rank, own.buffer, own.row, after);
  }
}

static void pose_rank(toy_run *run, const tr_plan *plan, tr_proof *proof, int rank) {
  const tr_lowering *lowering = run->lowering;
  tr_group pipeline = lowering->step.mesh.groups[TR_PIPELINE_AXIS];
  int stage = tr_group_index(pipeline, rank), last = lowering->order->chunk_count - 1;
  int in_stage =
      rank % pipeline.stride + rank / (pipeline.stride * pipeline.size) * pipeline.stride;
  for (int buffer = TR_STEP_GRADIENTS; buffer < TR_STEP_GATHERED; buffer++)
    tr_proof_give(
        proof, rank, buffer, 0,
        tr_zero_matrix(run->arena, plan->buffers[buffer].rows, plan->buffers[buffer].cols));
  if (stage == tr_stage_of_chunk(lowering, 0))
    tr_proof_give(proof, rank, TR_STEP_VALUES, 0,
                  tr_submatrix(run->inputs, in_stage, 0, 1, run->inputs.cols));
  if (stage == tr_stage_of_chunk(lowering, last))
    tr_proof_give(proof, rank, TR_STEP_ERRORS, run->units,
                  tr_submatrix(run->seeds, in_stage, 0, 1, run->seeds.cols));
  for (int chunk = 0; chunk <= last; chunk++)
    for (int i = 0; tr_stage_of_chunk(lowering, chunk) == stage &&
                    i < lowering->chunks[chunk].shape->bucket_count;
         i++)
      pose_bucket(run, proof, (tr_bucket_place){chunk, i}, rank, in_stage);
}

tr_proof *tr_step_proof(tr_site site, const tr_lowering *small, tr_error *error) {
  static const tr_kernel update = {TR_KERNEL_STREAM, "update", .routine = run_update};
  const tr_plan *plan = tr_plan_step(
      site, small, (tr_step_plan_options){.toy_operation = make_operation, .toy_update = &update},
      error);
  if (!plan)
    return NULL;
  tr_arena *arena = site.arena;
  int units = tr_count_units(&small->step.sharded.model),
      ranks = plan->ranks / small->order->stage_count;
  int microbatches = small->order->microbatches;
  toy_run run = {arena,
                 small,
                 units,
                 ranks,
                 TR_ARRAY(arena, tr_bucket_place, units),
                 tr_random_matrix(arena, ranks, microbatches, 1),
                 tr_random_matrix(arena, ranks, microbatches, 2),
                 {arena}};
  place_units(&run);
  for (int rank = 0; rank < ranks; rank++)
    for (int i = 0; i < microbatches; i++)
      train(&run, 0, rank, *tr_cell(run.inputs, rank, i), *tr_cell(run.seeds, rank, i));
  tr_proof *proof = tr_proof_new(arena, plan);
  for (int rank = 0; rank < plan->ranks; rank++)
    pose_rank(&run, plan, proof, rank);
  return proof;
}
