#include "sim/schedule/step/blocks/expert_tasks.h"

#include "model/base/invariant.h"
#include "sim/schedule/action_list.h"

#include <string.h>

TR_UNPADDED_BEGIN
typedef struct {
  tr_grouped_gemm linear;
  uint64_t products;
} grouped_spec;
TR_UNPADDED_END

static const tr_plan *plan_grouped(tr_site site, const void *spec, tr_error *error) {
  (void)error;
  const grouped_spec *own = spec;
  tr_action_list *list = tr_action_list_new(site, "experts");
  for (tr_product_of product = 0; product <= TR_WEIGHT_GRADIENT_PRODUCT; product++) {
    tr_kernel kernel = tr_grouped_gemm_kernel(own->linear, product);
    kernel.gemm.accumulate = product == TR_WEIGHT_GRADIENT_PRODUCT;
    if (own->products >> product & 1)
      tr_enqueue_kernel(list, kernel, NULL, 0);
  }
  return &list->plan;
}

tr_step_task tr_grouped_task(tr_arena *arena, tr_grouped_gemm linear, unsigned products) {
  grouped_spec spec = {linear, products};
  return tr_plan_task(arena, (tr_step_task){NULL, plan_grouped, &spec, sizeof spec, TR_ALONE,
                                            TR_GEMM_TIME, TR_GEMM_TIME});
}

static const tr_plan *plan_dispatch(tr_site site, const void *spec, tr_error *error) {
  const tr_dispatch_plan *built = tr_plan_dispatch(site, *(const tr_dispatch *)spec, error);
  return built ? built->plan : NULL;
}

/* The deduplicated kernel carries rows that are bound for a narrow GEMM in fp8. */
tr_step_task tr_dispatch_task(tr_arena *arena, const tr_sharded_model *sharded, int64_t tokens,
                              bool combine) {
  if (sharded->expert.size == 1)
    return (tr_step_task){0};
  tr_dispatch spec;
  memset(&spec, 0, sizeof spec); /* its padding is part of the key */
  spec.tokens = tokens;
  spec.hidden = sharded->model.hidden;
  bool is_cast =
      tr_is_narrow(sharded->dtype) && !combine && sharded->dispatcher == TR_DISPATCHER_DEDUPLICATED;
  spec.element_bytes = is_cast ? tr_scaled_bytes(TR_FP8, TR_SCALING_BLOCKWISE)
                               : (double)tr_dtype_bytes(tr_activation_dtype(sharded));
  spec.experts = sharded->model.experts;
  spec.top_k = sharded->model.top_k;
  spec.combine = combine;
  spec.dispatcher = sharded->dispatcher;
  spec.node_limit = sharded->node_limit;
  spec.imbalance = sharded->imbalance;
  return tr_plan_task(arena,
                      (tr_step_task){NULL, plan_dispatch, &spec, sizeof spec, sharded->expert,
                                     TR_OTHER_KERNEL_TIME, TR_EXPERT_TRAFFIC_TIME});
}

const tr_dispatch *tr_dispatch_of(const tr_step_task *task) {
  return task->planner == plan_dispatch ? task->spec : NULL;
}
