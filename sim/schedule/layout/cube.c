/* 3d, as Colossal-AI's later releases run it. Each matrix is gathered, or its partial sums are
 * scattered, along its own axis of the cube. `|` is "beside".
 *
 *   forward    all-gather X,  all-gather W,  GEMM,  reduce-scatter Y
 *   backward   all-gather dY,  dX,  reduce-scatter dX | dW,  reduce-scatter dW
 *
 * The gathered X and W are kept, so each pass moves (q - 1)(mk + kn + mn) / q^3 elements a rank. */
#include "sim/schedule/layout/pass.h"

static tr_group axis_of(const tr_linear_pass *pass, int matrix) {
  return tr_travel_group(&pass->linear, &pass->shards.grid, matrix);
}

static bool gather(const tr_linear_pass *pass, int matrix, int whole) {
  return tr_pass_gather(pass, TR_MAIN, axis_of(pass, matrix), matrix, matrix, whole);
}

/* Sums the partial results that the main stream has just made. */
static bool scatter(const tr_linear_pass *pass, tr_list_stream stream, int matrix, int partial,
                    int result) {
  tr_operand own = {partial, axis_of(pass, matrix)};
  if (stream != TR_MAIN)
    tr_wait_for_other_stream(pass->list, stream);
  if (!tr_pass_scatter(pass, stream, own.among, matrix, partial))
    return false;
  if (matrix == TR_W && pass->linear.accumulate)
    tr_enqueue_sum(pass->list, own, result);
  else
    tr_enqueue_alias(pass->list, stream, own, (tr_operand){result});
  return true;
}

static int scratch(const tr_linear_pass *pass, const char *name, int matrix) {
  return tr_pass_scratch(pass, name, matrix, axis_of(pass, matrix));
}

static bool write_forward(const tr_linear_pass *pass) {
  int y = scratch(pass, "partial Y", TR_Y);
  return gather(pass, TR_X, TR_KEPT_X) && gather(pass, TR_W, TR_KEPT_W) &&
         tr_pass_multiply(pass, TR_Y, TR_KEPT_X, TR_KEPT_W, y) &&
         scatter(pass, TR_MAIN, TR_Y, y, TR_Y);
}

static bool write_dx(const tr_linear_pass *pass, int dy) {
  int dx = scratch(pass, "partial dX", TR_X);
  return gather(pass, TR_DY, dy) && tr_pass_multiply(pass, TR_X, dy, TR_W, dx) &&
         scatter(pass, TR_SIDE, TR_X, dx, TR_DX);
}

static bool write_dw(const tr_linear_pass *pass, int dy) {
  int dw = scratch(pass, "partial dW", TR_W);
  return tr_pass_multiply(pass, TR_W, TR_X, dy, dw) && scatter(pass, TR_MAIN, TR_W, dw, TR_DW);
}

static bool write_backward(const tr_linear_pass *pass) {
  int dy = tr_pass_handed(pass);
  return (!tr_makes_dx(pass) || write_dx(pass, dy)) && (!tr_makes_dw(pass) || write_dw(pass, dy));
}

bool tr_write_3d(const tr_linear_pass *pass) {
  return pass->linear.backward ? write_backward(pass) : write_forward(pass);
}
