#include "sim/schedule/layout/pass.h"

#include <assert.h>

tr_gemm tr_product_for(int matrix, tr_gemm forward) {
  if (matrix == TR_X)
    return (tr_gemm){forward.m,     forward.k,       forward.n,
                     forward.dtype, .trans_b = true, .scaling = forward.scaling};
  if (matrix == TR_W)
    return (tr_gemm){forward.k,     forward.n,       forward.m,
                     forward.dtype, .trans_a = true, .scaling = forward.scaling};
  return forward;
}

bool tr_pass_multiply(const tr_linear_pass *pass, int matrix, int left, int right, int result) {
  tr_action_list *list = pass->list;
  tr_gemm gemm = tr_product_for(matrix, tr_linear_gemm(&pass->linear, &pass->shards.grid));
  gemm.accumulate = pass->linear.accumulate && result == TR_DW;
  return tr_enqueue_call(list, TR_MAIN, tr_add_gemm(list->site, &list->plan, gemm, pass->error),
                         TR_WITH({left}, {right}, {result}));
}

const tr_callee *tr_pass_collective(const tr_linear_pass *pass, tr_plan *caller, tr_group group,
                                    int matrix, tr_collective spec) {
  assert(pass->linear.choices && spec.kind <= TR_REDUCE);
  tr_collective *chosen = &pass->linear.choices->collectives[matrix][spec.kind];
  tr_site site = pass->list->site;
  spec.algorithm = chosen->bytes > 0 ? chosen->algorithm : pass->linear.algorithm;
  spec.protocol = chosen->protocol;
  spec.rings = chosen->rings;
  spec.bytes = chosen->bytes;
  site.unrated = chosen->bytes > 0 && spec.root != chosen->root;
  const tr_callee *callee = tr_add_collective(site, caller, group, spec, pass->error);
  if (callee && !site.unrated)
    *chosen = ((const tr_collective_plan *)callee->plan)->spec;
  return callee;
}

static bool communicate(const tr_linear_pass *pass, tr_list_stream stream, tr_collective_kind kind,
                        tr_group group, int matrix, int whole) {
  tr_plan *plan = &pass->list->plan;
  tr_buffer data = plan->buffers[whole];
  tr_collective spec = {kind, data.rows, data.cols, data.element_bytes};
  return group.size == 1 ||
         tr_enqueue_call(pass->list, stream, tr_pass_collective(pass, plan, group, matrix, spec),
                         TR_WITH({whole}));
}

bool tr_pass_gather(const tr_linear_pass *pass, tr_list_stream stream, tr_group group, int matrix,
                    int block, int whole) {
  tr_enqueue_alias(pass->list, stream, (tr_operand){block}, (tr_operand){whole, group});
  return communicate(pass, stream, TR_ALL_GATHER, group, matrix, whole);
}

bool tr_pass_scatter(const tr_linear_pass *pass, tr_list_stream stream, tr_group group, int matrix,
                     int whole) {
  return communicate(pass, stream, TR_REDUCE_SCATTER, group, matrix, whole);
}

bool tr_pass_all_reduce(const tr_linear_pass *pass, tr_list_stream stream, tr_group group,
                        int matrix, int whole) {
  return communicate(pass, stream, TR_ALL_REDUCE, group, matrix, whole);
}

int tr_pass_scratch(const tr_linear_pass *pass, const char *name, int matrix, tr_group group) {
  tr_buffer buffer = pass->shards.held[matrix];
  buffer.name = name;
  buffer.rows *= group.size;
  return tr_add_scratch(&pass->list->plan, buffer);
}

int tr_pass_handed(const tr_linear_pass *pass) {
  assert(pass->list->plan.buffer_count == pass->list->plan.arguments);
  bool splits = pass->linear.gradients >= TR_DX_FIRST;
  return (splits ? tr_add_argument : tr_add_scratch)(&pass->list->plan, pass->shards.handed);
}
