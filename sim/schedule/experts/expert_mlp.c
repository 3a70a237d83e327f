#include "sim/schedule/experts/expert_mlp.h"

#include "sim/schedule/gemm.h"

#include <math.h>

typedef struct {
  const tr_expert_mlp *mlp;
  tr_action_list *list;
  double operand_bytes, result_bytes; /* of an element that enters a GEMM, and that leaves one */
  double row_trips, token_trips; /* of the kernels that move rows, over the rows and the tokens */
  tr_grouped_gemm up, down;
} writer;

static void add_stream(writer *w, const char *name, double bytes) {
  tr_enqueue_kernel(w->list,
                    (tr_kernel){TR_KERNEL_STREAM, name, TR_OTHER_KERNEL_TIME,
                                .bytes = (int64_t)fmin(bytes, 0x1p62)},
                    NULL, 0);
}

static void add_product(writer *w, tr_grouped_gemm linear, tr_product_of product) {
  tr_enqueue_kernel(w->list, tr_grouped_gemm_kernel(linear, product), NULL, 0);
}

/* Of `width` elements in each of the rank's rows, at so many bytes each. */
static double rows_bytes(const writer *w, int64_t width, double element_bytes) {
  return w->row_trips * w->mlp->load.rows * (double)width * element_bytes;
}

/* The casts are fused into the kernels that write the GEMMs' operands. */
static void add_gather(writer *w) {
  add_stream(w, "permute", rows_bytes(w, w->mlp->hidden, w->result_bytes + w->operand_bytes));
}

static double tokens_bytes(const writer *w) {
  return (double)(w->mlp->routing.tokens * w->mlp->hidden) * w->result_bytes;
}

static void add_sum(writer *w) {
  add_stream(w, "unpermute",
             rows_bytes(w, w->mlp->hidden, w->result_bytes) + w->token_trips * tokens_bytes(w));
}

static void add_forward(writer *w) {
  const tr_routing *routing = &w->mlp->routing;
  tr_enqueue_kernel(
      w->list,
      (tr_kernel){TR_KERNEL_ROUTING, "top k", TR_OTHER_KERNEL_TIME,
                  .routing = {routing->tokens, routing->experts, routing->top_k, w->mlp->hidden}},
      NULL, 0);
  add_gather(w);
  add_product(w, w->up, TR_OUTPUT_PRODUCT);
  add_stream(w, "gate", rows_bytes(w, w->mlp->ffn, 2 * w->result_bytes + w->operand_bytes));
  add_product(w, w->down, TR_OUTPUT_PRODUCT);
  add_sum(w);
}

/* The gate reads its two inputs and one gradient, and writes two. */
static void add_backward(writer *w) {
  add_gather(w);
  add_product(w, w->down, TR_INPUT_GRADIENT_PRODUCT);
  add_product(w, w->down, TR_WEIGHT_GRADIENT_PRODUCT);
  add_stream(w, "gate backward",
             rows_bytes(w, w->mlp->ffn, 3 * w->result_bytes + 2 * w->operand_bytes));
  add_product(w, w->up, TR_INPUT_GRADIENT_PRODUCT);
  add_product(w, w->up, TR_WEIGHT_GRADIENT_PRODUCT);
  add_sum(w);
}

static void hold_tensors(writer *w) {
  const tr_expert_mlp *mlp = w->mlp;
  double hidden = (double)mlp->hidden, ffn = (double)mlp->ffn;
  double weights = 3 * hidden * ffn * mlp->routing.experts / mlp->routing.ranks;
  double operands = mlp->load.rows * (hidden + ffn) * w->operand_bytes;
  double results = mlp->load.rows * (2 * ffn + hidden) * w->result_bytes;
  double activations = 2 * tokens_bytes(w) + operands + results;
  tr_hold_bytes(w->list, "weights", weights * w->operand_bytes);
  tr_hold_bytes(w->list, "activations", activations);
  if (mlp->backward)
    tr_hold_bytes(w->list, "gradients", weights * w->result_bytes + activations);
}

const tr_action_list *tr_plan_expert_mlp(tr_site site, const tr_expert_mlp *mlp, tr_error *error) {
  const tr_machine *machine = tr_site_machine(site);
  if (!tr_check_peak(machine, mlp->dtype, error) ||
      !tr_check_scaling(mlp->dtype, mlp->scaling, error))
    return NULL;
  bool fitted = machine->chip.kind == TR_CHIP_GPU;
  tr_gemm types = {.dtype = mlp->dtype, .scaling = mlp->scaling};
  int64_t groups = llround(mlp->load.active_experts);
  writer w = {
      mlp,
      tr_action_list_new(site, "experts"),
      tr_scaled_bytes(mlp->dtype, mlp->scaling),
      tr_packed_bytes(tr_result_dtype(&types)),
      fitted ? machine->chip.gpu.experts.row_passes : 1,
      fitted ? machine->chip.gpu.experts.token_passes : 1,
      {groups, mlp->load.rows, 2 * mlp->ffn, mlp->hidden, mlp->dtype, mlp->scaling},
      {groups, mlp->load.rows, mlp->hidden, mlp->ffn, mlp->dtype, mlp->scaling},
  };
  hold_tensors(&w);
  if (mlp->forward)
    add_forward(&w);
  if (mlp->backward)
    add_backward(&w);
  return w.list;
}

double tr_expert_mlp_flops(const tr_expert_mlp *mlp) {
  return 6 * mlp->load.rows * (double)(mlp->hidden * mlp->ffn) * (mlp->forward + 2 * mlp->backward);
}
