/* A projection, or a pair of them, through the passes asked for. The second of a pair goes from n
 * back to k and takes Y as it lies: in 1d it has the other style, and in 3d its axes are swapped.
 * Every matrix and gradient stays in memory throughout. */
#pragma once

#include "sim/schedule/action_list.h"
#include "sim/schedule/layout/layout.h"

enum { TR_MAX_STACK = 2, TR_NO_BUFFER = -1 };

typedef struct {
  /* `backward` and `choices` are not read. With TR_DX_FIRST, each dW follows all the dX. */
  tr_linear first;
  bool pair, forward, backward;
} tr_stack;

/* The stack's buffers for one of its projections, by TR_X, TR_W and TR_Y. */
typedef struct {
  tr_linear linear;
  tr_shards shards;
  int held[TR_LINEAR_MATRICES], kept[2], gradients[TR_LINEAR_MATRICES], handed;
  tr_linear_choices choices[2]; /* forward, backward */
} tr_stacked_linear;

typedef struct {
  union {
    tr_plan plan;
    tr_action_list list;
  };
  tr_stack spec;
  int count;
  tr_stacked_linear linears[TR_MAX_STACK];
  double bound_s;
} tr_stack_plan;

/* Makes the choices that `like` made, unless that is NULL. */
const tr_stack_plan *tr_plan_stack(tr_site site, tr_stack spec, const tr_stack_plan *like,
                                   tr_error *error);

/* As tr_linear_grain, for all its projections. */
tr_grain tr_stack_grain(const tr_stack *spec, const tr_tensor_grid *grid);
