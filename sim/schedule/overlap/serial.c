/* No overlap: the library's collective and one GEMM, one after the other. Costs their sum. */
#include "sim/schedule/overlap/builder.h"

static bool multiply(tr_overlap_builder *builder, int product, tr_error *error) {
  const tr_plan *gemm =
      tr_plan_gemm(tr_site_within(builder->site, TR_ALONE), builder->local, error);
  return tr_enqueue_plan(&builder->base.list, gemm, TR_WITH({builder->x}, {builder->w}, {product}));
}

static bool communicate(tr_overlap_builder *builder, int data, tr_error *error) {
  const tr_collective_plan *collective =
      tr_plan_collective(builder->site, tr_library_collective(builder, builder->local.m), error);
  if (!collective)
    return false;
  tr_enqueue_plan(&builder->base.list, &collective->plan, TR_WITH({data}));
  tr_record_choices(builder, &collective->plan);
  return true;
}

bool tr_build_serial(tr_overlap_builder *builder, tr_error *error) {
  if (builder->base.plan.ranks == 1) {
    if (builder->base.spec.gather_out)
      tr_prepare_gather(builder, TR_GATHER_TO_OUTPUT);
    return multiply(builder, builder->y, error);
  }
  if (tr_gathers(builder)) {
    tr_prepare_gather(builder, TR_GATHER_TO_OUTPUT);
    return communicate(builder, builder->x, error) && multiply(builder, builder->y, error);
  }
  if (builder->base.spec.kind == TR_SHAPE_MATMUL_AR)
    return multiply(builder, builder->y, error) && communicate(builder, builder->y, error);
  int partials = tr_overlap_scratch(builder, "partial Y", builder->local.m, builder->local.n);
  if (!multiply(builder, partials, error) || !communicate(builder, partials, error))
    return false;
  tr_enqueue_alias(&builder->base.list, TR_MAIN, tr_own_block(builder, partials),
                   (tr_operand){builder->y});
  return true;
}
