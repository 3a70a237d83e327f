#include "model/layout/mesh.h"

#include <assert.h>
#include <stdint.h>

/* A digit of a rank's number within its stage, as a group of the world. False if the pipeline's
 * digit lies in the middle of it. */
static bool digit_of_stage(tr_group pipeline, int stride, int size, tr_group *group) {
  bool is_above = pipeline.size > 1 && stride % pipeline.stride == 0;
  *group = size == 1 ? TR_ALONE : (tr_group){stride * (is_above ? pipeline.size : 1), size};
  return size == 1 || pipeline.size == 1 || is_above || pipeline.stride % (stride * size) == 0;
}

static bool cut_for_experts(int stage, tr_mesh_sizes sizes, tr_group *groups, tr_error *error) {
  int64_t block = (int64_t)sizes.expert_tp * sizes.ep;
  if (stage % block)
    return tr_impossible(error,
                         "expert_tp %d times ep %d must divide the %d ranks of a stage; change one",
                         sizes.expert_tp, sizes.ep, stage);
  tr_group pipeline = groups[TR_PIPELINE_AXIS];
  return (digit_of_stage(pipeline, 1, sizes.expert_tp, &groups[TR_EXPERT_TENSOR_AXIS]) &&
          digit_of_stage(pipeline, sizes.expert_tp, sizes.ep, &groups[TR_EXPERT_AXIS]) &&
          digit_of_stage(pipeline, (int)block, (int)(stage / block),
                         &groups[TR_EXPERT_DATA_AXIS])) ||
         tr_impossible(error,
                       "in the order tp-pp-dp, the experts' groups would straddle the stages; use "
                       "tp-dp-pp, or set expert_tp to tp");
}

bool tr_make_mesh(int world, tr_mesh_sizes sizes, tr_rank_order order, tr_mesh *mesh,
                  tr_error *error) {
  assert(sizes.tp >= 1 && sizes.cp >= 1 && sizes.pp >= 1 && sizes.ep >= 1 && sizes.expert_tp >= 1);
  tr_parallel_groups dense;
  if (!tr_make_parallel_groups(world, sizes.pp, sizes.tp, order, &dense, error))
    return tr_error_at(error, "pp and tp");
  if (dense.data.size % sizes.cp)
    return tr_impossible(error, "cp %d must divide the %d ranks that tp and pp leave; change one",
                         sizes.cp, dense.data.size);
  *mesh = (tr_mesh){{
      [TR_TENSOR_AXIS] = dense.tensor,
      [TR_CONTEXT_AXIS] = tr_group_within(dense.data, (tr_group){1, sizes.cp}),
      [TR_DATA_AXIS] =
          tr_group_within(dense.data, (tr_group){sizes.cp, dense.data.size / sizes.cp}),
      [TR_PIPELINE_AXIS] = dense.pipeline,
      [TR_CONTEXT_DATA_AXIS] = dense.data,
  }};
  return cut_for_experts(world / sizes.pp, sizes, mesh->groups, error);
}
