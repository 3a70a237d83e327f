/* A step that is small enough to prove. */
#include "sim/schedule/step/read/toy.h"

static int two_at_most(int size) {
  return (int)tr_min(size, 2);
}

static void shrink_pipeline(tr_step *step) {
  enum { STAGES = 4, LAPS = 3, ROUNDS = 3 };
  tr_pipeline_spec *spec = &step->pipeline;
  spec->pp = (int)tr_min(spec->pp, STAGES);
  spec->interleave = (int)tr_min(spec->interleave, LAPS);
  spec->microbatches = (int)tr_min(spec->microbatches, (int64_t)ROUNDS * spec->pp);
  tr_error unused;
  if (!tr_check_schedule(*spec, &unused))
    spec->microbatches -= spec->microbatches % spec->pp;
}

/* Context and data are one axis to the toy, in which no operation has traffic. */
static void shrink_mesh(const tr_step *step, tr_step *small) {
  const tr_mesh *mesh = &step->mesh;
  tr_copies copies = tr_copies_of(step, TR_DENSE_FAMILY);
  int depth = two_at_most(step->sharded.depth), layers = (int)tr_max(depth, 1);
  int tp = layers * two_at_most(step->sharded.tp / (int)tr_max(step->sharded.depth, 1));
  small->sharded.tp = tp;
  small->sharded.depth = depth;
  small->shard_size = two_at_most(copies.shards.size);
  int stage = tp * small->shard_size * two_at_most(copies.replicas.size);
  int expert_tp = tr_axis_size(mesh, TR_EXPERT_TENSOR_AXIS) > 1 ? tp : 1;
  int ep = tr_axis_size(mesh, TR_EXPERT_AXIS) > 1 ? two_at_most(stage / expert_tp) : 1;
  bool stages_inside =
      mesh->groups[TR_PIPELINE_AXIS].stride < mesh->groups[TR_CONTEXT_DATA_AXIS].stride;
  tr_mesh_sizes sizes = {tp, 1, small->pipeline.pp, ep, expert_tp};
  tr_error unused;
  if (!stages_inside || !tr_make_mesh(stage * sizes.pp, sizes, TR_TP_PP_DP, &small->mesh, &unused))
    tr_make_mesh(stage * sizes.pp, sizes, TR_TP_DP_PP, &small->mesh, &unused);
}

/* The fewest first layers among which is one of every kind. */
static int layers_of_all_kinds(const tr_transformer *model) {
  unsigned seen = 0;
  int count = 0;
  for (int position = 1; position <= model->layers; position++) {
    unsigned kind = 1U << tr_unit_at(model, position);
    count = seen & kind ? count : position;
    seen |= kind;
  }
  return count;
}

tr_step tr_shrink_step(const tr_step *step) {
  tr_step small = *step;
  if (!step->listed)
    shrink_pipeline(&small);
  shrink_mesh(step, &small);
  small.layer_split = NULL;
  small.sharded.model.layers =
      (int)tr_max(tr_min(step->sharded.model.layers, (int64_t)2 * tr_count_chunks(&small)),
                  layers_of_all_kinds(&step->sharded.model));
  small.recompute_layers = step->recompute_layers > 0;
  return small;
}
