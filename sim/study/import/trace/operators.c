/* The operators that multiply or attend, and where each keeps its shapes. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/ops/question/field.h"
#include "sim/study/import/trace/events.h"
#include "sim/study/import/trace/work.h"

#include <stdlib.h>
#include <string.h>

typedef struct operator_rule operator_rule;
struct operator_rule {
  const char *name;
  tr_call_form form;
  tr_omission (*read)(const operator_rule *op, const tr_node *arguments, tr_work *work);
  int first;           /* the argument that is the left operand, or the queries */
  int causal;          /* attention: the argument that says so */
  bool heads_first;    /* attention: [batch, heads, seq, dim], not [batch, seq, heads, dim] */
  int window;          /* attention: the argument that counts the earlier keys seen, or 0 */
  const char *forward; /* as in tr_call_shape */
};

enum { UNRECORDED = -1, FIRST_SWITCH = -2 }; /* values of `causal` */

static const tr_node *argument(const tr_node *arguments, const char *list, int index) {
  return tr_node_item(tr_member(arguments, list), index);
}

tr_tensor_shape tr_argument_shape(const tr_node *arguments, int index) {
  const tr_node *sizes = argument(arguments, "Input Dims", index);
  if (!sizes)
    sizes = argument(arguments, "Input dims", index);
  tr_tensor_shape shape = {(int)tr_node_length(sizes), .elements = 1};
  for (int i = 0; i < shape.axes; i++) {
    int64_t size = tr_event_integer(tr_node_item(sizes, i), 0);
    if (i == TR_MOST_AXES || size < 1 || tr_product(shape.elements, size) > TR_MAX_BYTES / 16)
      return (tr_tensor_shape){0};
    shape.size[i] = size;
    shape.elements *= size;
  }
  return shape;
}

const char *tr_argument_type(const tr_node *arguments, int index) {
  return tr_event_text(argument(arguments, "Input type", index));
}

static const char *scalar(const tr_node *arguments, int index) {
  return tr_event_text(argument(arguments, "Concrete Inputs", index));
}

static bool is_true(const tr_node *arguments, int index) {
  return strcmp(scalar(arguments, index), "True") == 0;
}

static int64_t stride(const tr_node *arguments, int index, int axis) {
  return tr_event_integer(tr_node_item(argument(arguments, "Input Strides", index), axis), -1);
}

static int64_t width(tr_tensor_shape shape) {
  return shape.axes ? shape.size[shape.axes - 1] : 0;
}

/* Transformer Engine 1 keeps fp8 in bytes. */
static tr_omission read_type(const tr_node *arguments, int index, tr_work *work) {
  static const struct {
    const char *start;
    tr_dtype dtype;
  } types[] = {{"c10::BFloat16", TR_BF16}, {"c10::Half", TR_FP16},    {"float", TR_FP32},
               {"c10::Float8", TR_FP8},    {"unsigned char", TR_FP8}, {"signed char", TR_INT8},
               {"c10::Float4", TR_FP4}};
  const char *type = tr_argument_type(arguments, index);
  for (int i = 0; i < TR_COUNT(types); i++)
    if (tr_starts_with(type, types[i].start))
      work->dtype = tr_dtype_names[types[i].dtype];
  return work->dtype ? TR_HAS_ROW : TR_ODD_TYPE;
}

/* ---- GEMMs */

static bool is_transposed(const tr_node *arguments, int index, tr_tensor_shape shape) {
  return stride(arguments, index, shape.axes - 2) == 1 &&
         stride(arguments, index, shape.axes - 1) > 1;
}

/* [m, k] [k, n], perhaps after a batch axis. A batch that shares one right operand is one GEMM. */
static tr_omission read_product(const operator_rule *op, const tr_node *arguments, tr_work *work) {
  tr_tensor_shape x = tr_argument_shape(arguments, op->first);
  tr_tensor_shape w = tr_argument_shape(arguments, op->first + 1);
  if (x.axes < 2 || w.axes != x.axes || w.size[w.axes - 2] != width(x))
    return TR_NO_SHAPE;
  if (w.axes > 2 && w.size[0] > 1 && stride(arguments, op->first + 1, 0) != 0)
    return TR_BATCHED;
  *work = (tr_work){"gemm",
                    .m = x.elements / width(x),
                    .n = width(w),
                    .k = width(x),
                    .trans_a = is_transposed(arguments, op->first, x),
                    .trans_b = is_transposed(arguments, op->first + 1, w)};
  tr_omission omission = read_type(arguments, op->first, work);
  if (work->dtype == tr_dtype_names[TR_FP4])
    work->k *= 2; /* the tensor counts pairs */
  return omission;
}

/* Transformer Engine 1 calls cuBLAS as (W, ..., X, ..., Y), with their transposes at 4 and 9. */
static tr_omission read_engine_product(const operator_rule *op, const tr_node *arguments,
                                       tr_work *work) {
  tr_tensor_shape w = tr_argument_shape(arguments, op->first), y = tr_argument_shape(arguments, 10);
  if (w.axes < 2 || y.axes < 2 || w.elements % width(y))
    return TR_NO_SHAPE;
  *work = (tr_work){"gemm",
                    .m = y.elements / width(y),
                    .n = width(y),
                    .k = w.elements / width(y),
                    .trans_a = is_true(arguments, 9) || !strcmp(scalar(arguments, 9), "1"),
                    .trans_b = is_true(arguments, 4) || !strcmp(scalar(arguments, 4), "1")};
  return read_type(arguments, op->first, work);
}

static tr_omission read_linear_at(const tr_node *arguments, int input, int weight, bool fp8,
                                  tr_work *work) {
  tr_tensor_shape x = tr_argument_shape(arguments, input), w = tr_argument_shape(arguments, weight);
  if (x.axes < 2 || w.axes != 2 || width(x) != width(w))
    return TR_NO_SHAPE;
  *work = (tr_work){"gemm",         fp8 ? tr_dtype_names[TR_FP8] : NULL,
                    .n = w.size[0], .m = x.elements / width(x),
                    .k = width(x),  .trans_b = true};
  return fp8 ? TR_HAS_ROW : read_type(arguments, weight, work);
}

/* The weight comes first. Some releases put its fp8 copies between it and the input; one that does
 * not has the switch for fp8 at 4. */
static tr_omission read_linear(const operator_rule *op, const tr_node *arguments, tr_work *work) {
  int input = 3;
  while (input > 1 && tr_argument_shape(arguments, input).axes < 2)
    input--;
  return read_linear_at(arguments, input, op->first, input == 1 && is_true(arguments, 4), work);
}

/* The input comes first, and the weight is the next matrix. Where the norm's epsilon is at 5, the
 * switch for fp8 is at 7. */
static tr_omission read_normed_linear(const operator_rule *op, const tr_node *arguments,
                                      tr_work *work) {
  int weight = 1;
  while (weight < 4 && tr_argument_shape(arguments, weight).axes != 2)
    weight++;
  bool fp8 = strtod(scalar(arguments, 5), NULL) > 0 && is_true(arguments, 7);
  return read_linear_at(arguments, op->first, weight, fp8, work);
}

/* Only the output's gradient is recorded. */
static tr_omission read_gradient(const operator_rule *op, const tr_node *arguments, tr_work *work) {
  tr_tensor_shape gradient = tr_argument_shape(arguments, op->first);
  work->n = width(gradient);
  work->m = work->n ? gradient.elements / work->n : 0;
  return TR_NO_FORWARD;
}

/* ---- Attention */

static int causal_argument(const operator_rule *op, const tr_node *arguments) {
  int index = op->causal == FIRST_SWITCH ? 0 : op->causal;
  while (op->causal == FIRST_SWITCH && index < 16 && !is_true(arguments, index) &&
         strcmp(scalar(arguments, index), "False") != 0)
    index++;
  return index >= 0 && *scalar(arguments, index) ? index : UNRECORDED;
}

/* Transformer Engine takes either of [seq, batch] and [batch, seq]; the sequence is the longer. */
static tr_omission read_attention(const operator_rule *op, const tr_node *arguments,
                                  tr_work *work) {
  int at = op->first, causal = causal_argument(op, arguments);
  while (op->causal == UNRECORDED && at < 24 && tr_argument_shape(arguments, at).axes < 3)
    at++;
  tr_tensor_shape q = tr_argument_shape(arguments, at), k = tr_argument_shape(arguments, at + 1),
                  v = tr_argument_shape(arguments, at + 2);
  int heads = op->heads_first ? 1 : 2;
  int seq = op->causal == UNRECORDED && q.size[0] > q.size[1] ? 0 : 3 - heads;
  if (q.axes != 4 || k.axes != 4 || v.axes != 4)
    return q.axes == 3 ? TR_UNEVEN : TR_NO_SHAPE;
  if (q.size[seq] != k.size[seq])
    return TR_UNEVEN;
  int64_t earlier = op->window ? strtoll(scalar(arguments, op->window), NULL, 10) : 0;
  *work = (tr_work){"attention",
                    .batch = q.size[3 - heads - seq],
                    .seq = q.size[seq],
                    .heads = q.size[heads],
                    .kv_heads = k.size[heads],
                    .head_dim = width(q),
                    .v_head_dim = width(v),
                    .window = earlier > 0 && earlier < q.size[seq] - 1 ? earlier + 1 : 0,
                    .causal = causal == UNRECORDED || is_true(arguments, causal),
                    .backward = op->first > 0};
  return read_type(arguments, at, work);
}

/* ---- The table */

#define SDPA "aten::_scaled_dot_product_"
#define MEGATRON_LINEAR "LinearWithGradAccumulationAndAsyncCommunication"

static const operator_rule operators[] = {
    {"aten::mm", TR_CALL_GEMM, read_product},
    {"aten::bmm", TR_CALL_GEMM, read_product},
    {"aten::_int_mm", TR_CALL_GEMM, read_product},
    {"aten::_scaled_mm", TR_CALL_GEMM, read_product},
    {"aten::_scaled_mm_v2", TR_CALL_GEMM, read_product},
    {"aten::addmm", TR_CALL_GEMM, read_product, 1},
    {"aten::addmm_", TR_CALL_GEMM, read_product, 1},
    {"aten::baddbmm", TR_CALL_GEMM, read_product, 1},
    {"aten::_addmm_activation", TR_CALL_GEMM, read_product, 1},
    {"tex_ts::te_gemm_ts", TR_CALL_GEMM, read_engine_product},
    {"_Linear", TR_CALL_LINEAR, read_linear},
    {"_LayerNormLinear", TR_CALL_LINEAR, read_normed_linear},
    {MEGATRON_LINEAR, TR_CALL_LINEAR, read_normed_linear},
    {"_LinearBackward", TR_CALL_LINEAR_BACKWARD, read_gradient, .forward = "_Linear"},
    {"_LayerNormLinearBackward", TR_CALL_LINEAR_BACKWARD, read_gradient,
     .forward = "_LayerNormLinear"},
    {MEGATRON_LINEAR "Backward", TR_CALL_WEIGHT_GRADIENT, read_gradient,
     .forward = MEGATRON_LINEAR},
    {SDPA "flash_attention", TR_CALL_ATTENTION, read_attention, 0, 4, true},
    {SDPA "efficient_attention", TR_CALL_ATTENTION, read_attention, 0, 6, true},
    {SDPA "cudnn_attention", TR_CALL_ATTENTION, read_attention, 0, 6, true},
    {SDPA "flash_attention_backward", TR_CALL_ATTENTION, read_attention, 1, 11, true},
    {SDPA "efficient_attention_backward", TR_CALL_ATTENTION, read_attention, 1, 11, true},
    {SDPA "cudnn_attention_backward", TR_CALL_ATTENTION, read_attention, 1, 14, true},
    {"aten::_flash_attention_forward", TR_CALL_ATTENTION, read_attention, 0, 8, .window = 11},
    {"aten::_flash_attention_backward", TR_CALL_ATTENTION, read_attention, 1, 11, .window = 15},
    {"flash_attn::_flash_attn_forward", TR_CALL_ATTENTION, read_attention, 0, 5, .window = 6},
    {"flash_attn::_flash_attn_backward", TR_CALL_ATTENTION, read_attention, 1, 11, .window = 12},
    {"FlashAttnFunc", TR_CALL_ATTENTION, read_attention, 0, FIRST_SWITCH},
    {"FusedAttnFunc", TR_CALL_ATTENTION, read_attention, 0, UNRECORDED},
    {"FlashAttnFuncBackward", TR_CALL_ATTENTION, read_gradient, .forward = "FlashAttnFunc"},
    {"FusedAttnFuncBackward", TR_CALL_ATTENTION, read_gradient, .forward = "FusedAttnFunc"},
};

bool tr_read_operator(const char *name, const tr_node *arguments, tr_call_shape *shape) {
  for (const operator_rule *op = operators; op < operators + TR_COUNT(operators); op++) {
    if (strcmp(op->name, name) != 0)
      continue;
    *shape = (tr_call_shape){.name = op->name, .forward = op->forward, .form = op->form};
    shape->omission = op->read(op, arguments, &shape->work);
    shape->assumes_mask = op->read == read_attention && causal_argument(op, arguments) < 0;
    return true;
  }
  return false;
}
