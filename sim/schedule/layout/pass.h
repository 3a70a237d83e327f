/* What the layouts share. Each is one file, and writes one pass into an action list whose
 * arguments are already declared. Every function here is false, or NULL, once a part declines. */
#pragma once

#include "sim/schedule/action_list.h"
#include "sim/schedule/layout/layout.h"

typedef struct {
  tr_linear linear; /* `choices` is never NULL */
  tr_shards shards;
  tr_action_list *list;
  tr_error *error;
} tr_linear_pass;

bool tr_write_1d(const tr_linear_pass *pass), tr_write_summa(const tr_linear_pass *pass),
    tr_write_3d(const tr_linear_pass *pass);

static inline bool tr_makes_dx(const tr_linear_pass *pass) {
  return pass->linear.gradients != TR_DW_AFTER;
}

static inline bool tr_makes_dw(const tr_linear_pass *pass) {
  return pass->linear.gradients == TR_BOTH_GRADIENTS || pass->linear.gradients == TR_DW_AFTER;
}

/* The buffer for what is gathered for dW. It comes before the pass's other scratch. */
int tr_pass_handed(const tr_linear_pass *pass);

/* The product that gives Y, or the gradient of X or of W, when Y is the product `forward`:
 *   Y = X W        dX = dY W'        dW = X' dY */
tr_gemm tr_product_for(int matrix, tr_gemm forward);

/* Runs that product for all that the rank multiplies, on the main stream. */
bool tr_pass_multiply(const tr_linear_pass *pass, int matrix, int left, int right, int result);

/* The collective on a buffer that holds part of `matrix`, or of its gradient. Of those that differ
 * only in their root, the first to be built makes the choices and has the estimate. */
const tr_callee *tr_pass_collective(const tr_linear_pass *pass, tr_plan *caller, tr_group group,
                                    int matrix, tr_collective spec);

/* Each runs a collective in the groups. `whole` is the buffer with every member's block. */
bool tr_pass_gather(const tr_linear_pass *pass, tr_list_stream stream, tr_group group, int matrix,
                    int block, int whole);
bool tr_pass_scatter(const tr_linear_pass *pass, tr_list_stream stream, tr_group group, int matrix,
                     int whole);
bool tr_pass_all_reduce(const tr_linear_pass *pass, tr_list_stream stream, tr_group group,
                        int matrix, int whole);

/* A buffer for the blocks of the whole group, each of them like this rank's shard of `matrix`. */
int tr_pass_scratch(const tr_linear_pass *pass, const char *name, int matrix, tr_group group);
