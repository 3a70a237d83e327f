/* 1d, as Megatron-LM runs it. `|` is "beside", and a collective matmul follows the schedule.
 *
 *                     forward       backward
 *   column            GEMM          dX,  all-reduce dX | dW
 *   row               matmul_ar     dX,  dW
 *   sequence-parallel
 *   column            ag_matmul     all-gather X | dX,  reduce-scatter dX | dW
 *   row               matmul_rs     dX as an ag_matmul of dY,  dW
 *
 * The gathered X is not kept, which is what sequence parallelism saves, so it is gathered again. */
#include "sim/schedule/layout/pass.h"

static tr_group everyone(const tr_linear_pass *pass) {
  return (tr_group){1, pass->shards.grid.size};
}

static bool run_overlapped(const tr_linear_pass *pass, tr_shape_op kind, int matrix,
                           const tr_operand *operands, int count) {
  const tr_linear *linear = &pass->linear;
  tr_action_list *list = pass->list;
  tr_overlap spec = linear->choices->overlap;
  if (spec.schedule == TR_SCHEDULE_BEST)
    spec = (tr_overlap){kind, .gather_out = count > TR_GATHERED, .schedule = linear->schedule,
                        .algorithm = linear->algorithm};
  spec.gemm = tr_product_for(matrix, (tr_gemm){linear->m, linear->n, linear->k, linear->dtype,
                                               .scaling = linear->scaling});
  const tr_callee *callee =
      tr_add_overlap(list->site, &list->plan, everyone(pass), spec, pass->error);
  if (callee)
    linear->choices->overlap = ((const tr_overlap_plan *)callee->plan)->spec;
  return tr_enqueue_call(list, TR_MAIN, callee, operands, count);
}

static bool write_forward(const tr_linear_pass *pass) {
  bool by_rows = pass->linear.style == TR_STYLE_ROW, sharded = pass->linear.sequence_parallel;
  if (pass->shards.grid.size == 1 || (!by_rows && !sharded))
    return tr_pass_multiply(pass, TR_Y, TR_X, TR_W, TR_Y);
  tr_shape_op kind = !by_rows  ? TR_SHAPE_AG_MATMUL
                     : sharded ? TR_SHAPE_MATMUL_RS
                               : TR_SHAPE_MATMUL_AR;
  return run_overlapped(pass, kind, TR_Y, TR_WITH({TR_X}, {TR_W}, {TR_Y}));
}

/* Each of the next three makes dX. `gathered` is the buffer for what dW needs whole. */
static bool write_plain_dx(const tr_linear_pass *pass) {
  tr_group copies = pass->linear.style == TR_STYLE_COLUMN ? everyone(pass) : TR_ALONE;
  if (!tr_pass_multiply(pass, TR_X, TR_DY, TR_W, TR_DX))
    return false;
  tr_wait_for_other_stream(pass->list, TR_SIDE);
  return tr_pass_all_reduce(pass, TR_SIDE, copies, TR_X, TR_DX);
}

static bool write_sharded_column_dx(const tr_linear_pass *pass, int gathered) {
  tr_group all = everyone(pass);
  int dx = tr_pass_scratch(pass, "partial dX", TR_X, all);
  bool frozen = pass->linear.gradients == TR_DX_ONLY;
  if ((!frozen && !tr_pass_gather(pass, TR_SIDE, all, TR_X, TR_X, gathered)) ||
      !tr_pass_multiply(pass, TR_X, TR_DY, TR_W, dx))
    return false;
  tr_wait_for_other_stream(pass->list, TR_MAIN);
  tr_wait_for_other_stream(pass->list, TR_SIDE);
  if (!tr_pass_scatter(pass, TR_SIDE, all, TR_X, dx))
    return false;
  tr_enqueue_alias(pass->list, TR_SIDE, (tr_operand){dx, all}, (tr_operand){TR_DX});
  return true;
}

static bool write_sharded_row_dx(const tr_linear_pass *pass, int gathered) {
  return run_overlapped(pass, TR_SHAPE_AG_MATMUL, TR_X,
                        TR_WITH({TR_DY}, {TR_W}, {TR_DX}, {gathered}));
}

static bool write_backward(const tr_linear_pass *pass) {
  bool sharded = pass->shards.handed.rows, by_rows = pass->linear.style == TR_STYLE_ROW;
  int x = sharded && !by_rows ? tr_pass_handed(pass) : TR_X;
  int dy = sharded && by_rows ? tr_pass_handed(pass) : TR_DY;
  if (tr_makes_dx(pass) && !(!sharded  ? write_plain_dx(pass)
                             : by_rows ? write_sharded_row_dx(pass, dy)
                                       : write_sharded_column_dx(pass, x)))
    return false;
  return !tr_makes_dw(pass) || tr_pass_multiply(pass, TR_W, x, dy, TR_DW);
}

bool tr_write_1d(const tr_linear_pass *pass) {
  return pass->linear.backward ? write_backward(pass) : write_forward(pass);
}
