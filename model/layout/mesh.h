/* The mesh of a training step: named axes, each one digit of the rank. The ranks of a stage are cut
 * twice, fastest digit first:
 *
 *   tensor x context x data                  for everything but routed experts
 *   expert tensor x expert x expert data     for those
 *
 * The pipeline is the slowest digit, or in the order tp-pp-dp, the one after the tensor axis. */
#pragma once

#include "model/layout/parallel.h"

typedef enum {
  TR_TENSOR_AXIS,
  TR_CONTEXT_AXIS,
  TR_DATA_AXIS,
  TR_PIPELINE_AXIS,
  TR_CONTEXT_DATA_AXIS, /* the two as one: the ranks that hold the same dense weights */
  TR_EXPERT_TENSOR_AXIS,
  TR_EXPERT_AXIS,
  TR_EXPERT_DATA_AXIS,
  TR_AXIS_COUNT,
} tr_mesh_axis;

typedef struct {
  tr_group groups[TR_AXIS_COUNT]; /* TR_ALONE for an axis of size 1 */
} tr_mesh;

/* Each is at least 1, and the two data axes take the rest. Without experts, `ep` is 1 and
 * `expert_tp` is `tp`. */
typedef struct {
  int tp, cp, pp, ep, expert_tp;
} tr_mesh_sizes;

/* TR_IMPOSSIBLE unless both cuts divide the world. */
bool tr_make_mesh(int world, tr_mesh_sizes sizes, tr_rank_order order, tr_mesh *mesh,
                  tr_error *error);

static inline int tr_axis_size(const tr_mesh *mesh, tr_mesh_axis axis) {
  return mesh->groups[axis].size;
}
