#include "model/program/action.h"

#include <assert.h>

static tr_action *append_with(tr_batch *batch, tr_action_kind kind, const tr_region *operands,
                              int count) {
  assert(count <= TR_MAX_OPERANDS);
  tr_action *action = tr_append(batch, kind);
  action->operand_count = count;
  for (int i = 0; i < count; i++)
    action->operands[i] = operands[i];
  return action;
}

tr_action *tr_run(tr_batch *batch, const tr_kernel *kernel, const tr_region *operands, int count) {
  tr_action *action = append_with(batch, TR_DO_KERNEL, operands, count);
  action->kernel = kernel;
  return action;
}

tr_action *tr_call(tr_batch *batch, const tr_callee *callee, const tr_region *operands, int count) {
  tr_action *action = append_with(batch, TR_DO_CALL, operands, count);
  action->callee = callee;
  return action;
}

void tr_take(tr_batch *batch, int64_t bytes) {
  if (bytes)
    tr_append(batch, TR_DO_TAKE)->taken_bytes = bytes;
}

tr_action *tr_await(tr_batch *batch, int counter, int64_t at_least) {
  return tr_after(tr_append(batch, TR_DO_NOTHING), counter, at_least);
}

void tr_await_as(tr_batch *batch, tr_account account, int counter, int64_t at_least) {
  tr_append(batch, TR_DO_OPEN)->account = account;
  tr_after(tr_append(batch, TR_DO_CLOSE), counter, at_least)->account = account;
}
