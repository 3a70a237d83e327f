#include "sim/ops/question/op.h"

#include "model/base/integer.h"
#include "model/base/text.h"

#include <ctype.h>
#include <string.h>

extern const tr_op tr_gemm_op, tr_transpose_op, tr_sparse_op, tr_all_reduce_op, tr_all_gather_op,
    tr_reduce_scatter_op, tr_all_to_all_op, tr_broadcast_op, tr_reduce_op, tr_sendrecv_op,
    tr_ag_matmul_op, tr_matmul_rs_op, tr_matmul_ar_op, tr_linear_op, tr_attention_op, tr_moe_op,
    tr_dispatch_op, tr_combine_op, tr_step_op;

static const tr_op *const ops[] = {
    &tr_gemm_op,       &tr_transpose_op,      &tr_sparse_op,     &tr_all_reduce_op,
    &tr_all_gather_op, &tr_reduce_scatter_op, &tr_all_to_all_op, &tr_broadcast_op,
    &tr_reduce_op,     &tr_sendrecv_op,       &tr_ag_matmul_op,  &tr_matmul_rs_op,
    &tr_matmul_ar_op,  &tr_linear_op,         &tr_attention_op,  &tr_moe_op,
    &tr_dispatch_op,   &tr_combine_op,        &tr_step_op,
};

const tr_op_field tr_common_fields[] = {
    {TR_MACHINE, .required = true}, {TR_DTYPE}, {TR_FIDELITY, "event"}, {TR_FOLD, "auto"}, {0},
};

const tr_op *tr_op_at(int index) {
  return index < TR_COUNT(ops) ? ops[index] : NULL;
}

/* As NCCL and PyTorch spell the collectives: AllReduce, reducescatter. */
static bool is_run_together(const char *name, const char *typed) {
  for (; *name; name++)
    if (*name != '_' && *name != tolower((unsigned char)*typed++))
      return false;
  return !*typed;
}

const tr_op *tr_find_op(const char *name, tr_error *error) {
  for (int i = 0; i < TR_COUNT(ops); i++) /* the quick way, since a sweep comes for every row */
    if (ops[i]->name[0] == name[0] && strcmp(ops[i]->name, name) == 0)
      return ops[i];
  const char *names[TR_COUNT(ops) + 1] = {0};
  for (int i = 0; i < TR_COUNT(ops); i++)
    if (is_run_together(names[i] = ops[i]->name, name))
      return ops[i];
  int index;
  return tr_choose_name("op", names, name, &index, error) ? ops[index] : NULL;
}

static const tr_op_field *find_in(const tr_op_field *list, tr_field_id field) {
  while (list->field != TR_OP && list->field != field)
    list++;
  return list->field == TR_OP ? NULL : list;
}

const tr_op_field *tr_op_field_of(const tr_op *op, tr_field_id field) {
  const tr_op_field *own = find_in(op->fields, field);
  return own ? own : find_in(tr_common_fields, field);
}
