/* One GEMM kernel that also communicates, as in Flux. It launches once and rounds to waves once. */
#include "sim/schedule/overlap/fused.h"

#include <assert.h>

tr_fused_node tr_describe_node(tr_site site) {
  assert(site.group.size > 1);
  int per_node = tr_count_per_node(site),
      tier = tr_joining_tier(site.cluster, 0, site.group.stride);
  tr_topology links = site.cluster->tiers[tier].level->topology;
  if (per_node == 1 && tier < tr_outermost_tier(site.cluster, site.group))
    return (tr_fused_node){site.group.size, TR_RELAYED};
  if (links == TR_FULL_MESH)
    return (tr_fused_node){per_node, TR_AT_ONCE};
  return (tr_fused_node){per_node, links == TR_SWITCH || per_node <= 2 ? TR_IN_TURN : TR_RELAYED};
}

tr_peer_plan tr_start_fused(tr_overlap_builder *builder, int per_node, tr_carrier carrier) {
  tr_enqueue_barrier(builder);
  tr_enqueue_launch(builder, "fused");
  tr_plan loop = tr_start_loop(builder, carrier);
  loop.streams = TR_FUSED_STREAMS;
  return tr_among_peers(loop, per_node, builder->block_rows,
                        tr_travelling_bytes(builder, builder->block_rows));
}

bool tr_build_fused(tr_overlap_builder *builder, tr_error *error) {
  if (builder->base.spec.kind != TR_SHAPE_MATMUL_AR)
    return (tr_gathers(builder) ? tr_build_fused_gather : tr_build_fused_scatter)(builder, error);
  tr_enqueue_launch(builder, "fused");
  return tr_build_pipelined(builder, error);
}
