/* A mixture of experts, in Megatron-LM's order. A rank routes T tokens to k experts each, and its
 * own experts get R = T k expert_tp rows, times the imbalance:
 *
 *   all_to_all    permute to T k rows, dispatch, gather, sort by expert | experts | and back
 *   deduplicated  dispatch the tokens, gather, permute to R rows        | experts | and back
 *
 * It keeps R (hidden + 3 expert_ffn / expert_tp) elements. The probabilities are applied by the
 * activation, so the second GEMM's result is not kept. */
#include "sim/schedule/experts/deduplicated.h"
#include "sim/schedule/step/blocks/blocks.h"
#include "sim/schedule/step/blocks/expert_tasks.h"

/* Each move of the rows also moves their probabilities, counts and indices. */
enum { BOOKKEEPING_LAUNCHES = 5 };

typedef struct {
  tr_graph_writer *w;
  int64_t tokens, experts; /* of the rank */
  double chosen_rows;      /* T k */
  double arrived_rows, rows;
  bool permutes_first;
} moe;

static tr_tensor add_rows(const moe *m, double rows) {
  return tr_add_tensor(m->w, rows * m->w->hidden);
}

/* The scores, their softmax and the choices are in fp32. The host waits for the counts, since they
 * give the sizes of what follows. */
static tr_tensor route(const moe *m, tr_tensor x) {
  enum { ARRAYS = 3, TRIPS = 12 };
  tr_graph_writer *w = m->w;
  const tr_transformer *model = w->model;
  tr_tensor scores =
      tr_project(w, x,
                 (tr_projection_spec){"router", .n = model->experts, .k = model->hidden,
                                      .has_bias = model->router_bias, .stays_wide = true,
                                      .own_rows = m->tokens});
  double wide = (double)m->tokens * model->experts * TR_FP32_BYTES / w->element_bytes;
  tr_graph_node *top =
      tr_add_elementwise(w, "top k", scores, tr_add_tensor(w, wide), wide, TRIPS, TRIPS);
  top->extra = tr_add_tensor(w, (ARRAYS - 1) * wide);
  top->saves = TR_SAVES_OUTPUT;
  top->stops_host = true;
  top->further_launches = TRIPS;
  return top->output;
}

/* Each way it reads the one side and writes the other. */
static tr_tensor move(const moe *m, const char *name, tr_tensor x, double from, double to) {
  tr_graph_node *node =
      tr_add_elementwise(m->w, name, x, add_rows(m, to), (from + to) * m->w->hidden, 1, 1);
  node->further_launches = BOOKKEEPING_LAUNCHES;
  return node->output;
}

static tr_tensor exchange(const moe *m, tr_tensor x, bool combine) {
  tr_graph_writer *w = m->w;
  if (w->sharded->expert.size == 1)
    return x;
  double home_rows = m->permutes_first ? m->chosen_rows : (double)m->tokens;
  tr_graph_node *node = tr_add_graph_node(
      w, (tr_graph_node){combine ? "combine" : "dispatch",
                         {x},
                         add_rows(m, combine ? home_rows : m->arrived_rows),
                         .forward = tr_dispatch_task(w->arena, w->sharded, m->tokens, combine),
                         .input_gradient =
                             tr_dispatch_task(w->arena, w->sharded, m->tokens, !combine)});
  node->tags &= ~(unsigned)TR_TAG_CHEAP;
  node->further_launches = BOOKKEEPING_LAUNCHES;
  return node->output;
}

/* Every rank that holds a part of an expert needs all its rows. */
static tr_tensor share(const moe *m, tr_tensor x, bool gathers) {
  tr_group group = m->w->sharded->expert_tensor;
  if (group.size == 1)
    return x;
  double bytes = m->arrived_rows * group.size * m->w->hidden * m->w->element_bytes;
  tr_collective_kind there = gathers ? TR_ALL_GATHER : TR_REDUCE_SCATTER;
  tr_collective_kind back = gathers ? TR_REDUCE_SCATTER : TR_ALL_GATHER;
  return tr_add_collective_node(
             m->w, gathers ? "gather rows" : "scatter rows", x,
             add_rows(m, m->arrived_rows * (gathers ? group.size : 1)),
             (tr_both_ways){group, TR_TENSOR_TRAFFIC_TIME, there, back, bytes, bytes})
      ->output;
}

static tr_tensor multiply(const moe *m, const char *name, tr_tensor x, int64_t n, int64_t k) {
  enum {
    Y = 1 << TR_OUTPUT_PRODUCT,
    DX = 1 << TR_INPUT_GRADIENT_PRODUCT,
    DW = 1 << TR_WEIGHT_GRADIENT_PRODUCT
  };
  tr_graph_writer *w = m->w;
  tr_grouped_gemm linear = {m->experts, m->rows, n, k, w->sharded->dtype, w->sharded->scaling};
  tr_graph_node *node = tr_add_linear(
      w, x,
      (tr_graph_node){
          name, .output = tr_add_tensor(w, m->rows * (double)n),
          .forward = tr_grouped_task(w->arena, linear, Y),
          .input_gradient = tr_grouped_task(w->arena, linear, DX),
          .parameters = (double)m->experts * (double)(n * (k + w->model->expert_bias)),
          .weight_kind = TR_EXPERT_WEIGHTS, .matrix_bytes = (double)(n * k) * w->element_bytes,
          .is_narrow = tr_is_narrow(linear.dtype),
          .further_launches = w->sharded->software.launches_each_expert * (int)m->experts,
          .flops = 2 * m->rows * (double)n * (double)k});
  if (!node->is_frozen) {
    node->saves = TR_SAVES_INPUTS;
    node->weight_gradient = tr_grouped_task(w->arena, linear, DW);
    node->both_gradients = tr_grouped_task(w->arena, linear, DX | DW);
  }
  if (w->model->expert_bias) /* no kernel of the grouped GEMM adds it */
    tr_add_elementwise(w, "bias", node->output, node->output, m->rows * (double)n, 4, 3)
        ->further_launches = (int)m->experts;
  return node->output;
}

static tr_tensor run_experts(const moe *m, tr_tensor x, tr_tensor probabilities) {
  tr_graph_writer *w = m->w;
  const tr_transformer *model = w->model;
  int64_t ffn = model->expert_ffn / w->sharded->expert_tensor.size;
  tr_tensor up = multiply(m, "experts up", x, (1 + tr_is_gated(model)) * ffn, model->hidden);
  tr_graph_node *activation = tr_activate(w, up, m->rows * (double)ffn);
  activation->inputs[1] = probabilities;
  activation->tags |= TR_TAG_EXPERT_GATE;
  return multiply(m, "experts down", activation->output, model->hidden, ffn);
}

static tr_tensor run_routed(const moe *m, tr_tensor x) {
  const tr_sharded_model *sharded = m->w->sharded;
  double tokens = (double)m->tokens, gathered = m->arrived_rows * sharded->expert_tensor.size;
  bool alone = sharded->expert.size * sharded->expert_tensor.size == 1;
  bool sorts = !m->permutes_first || (m->experts > 1 && !alone);
  tr_tensor probabilities = route(m, x);
  x = m->permutes_first ? move(m, "permute", x, tokens, m->chosen_rows) : x;
  x = share(m, exchange(m, x, false), true);
  x = sorts ? move(m, "sort", x, gathered, m->rows) : x;
  x = run_experts(m, x, probabilities);
  x = sorts ? move(m, "unsort", x, m->rows, gathered) : x;
  x = exchange(m, share(m, x, false), true);
  return m->permutes_first ? move(m, "unpermute", x, m->chosen_rows, tokens) : x;
}

static tr_tensor run_shared(const moe *m, tr_tensor x) {
  tr_graph_writer *w = m->w;
  w->tags |= TR_TAG_SHARED_EXPERTS;
  tr_tensor y = tr_mlp_block(w, x, true);
  if (w->model->shared_gate) {
    tr_tensor gate = tr_project(w, x,
                                (tr_projection_spec){"shared gate", .n = 1, .k = w->model->hidden,
                                                     .stays_wide = true, .own_rows = m->tokens});
    tr_graph_node *scale =
        tr_add_elementwise(w, "shared gate", y, tr_add_tensor(w, w->residual), w->residual, 2, 4);
    scale->inputs[1] = gate;
    scale->saves = TR_SAVES_INPUTS;
    y = scale->output;
  }
  w->tags &= ~(unsigned)TR_TAG_SHARED_EXPERTS;
  return y;
}

static void check_cuts(tr_graph_writer *w) {
  const tr_sharded_model *sharded = w->sharded;
  tr_need_1d(w, "experts");
  if (sharded->tp > 1 && !sharded->sequence_parallel)
    tr_decline(w, "with experts, tp %d needs sequence_parallel, so that each token is routed once",
               sharded->tp);
  const tr_transformer *model = w->model;
  w->failed =
      w->failed ||
      !tr_check_experts(model->experts, model->top_k, "ep", sharded->expert.size, w->error) ||
      !tr_check_expert_tp(model->expert_ffn, sharded->expert_tensor.size, w->error);
}

/* The rows that a token makes when it is sent once to each rank that it reaches. */
static double ranks_reached(tr_graph_writer *w) {
  tr_dispatch spec = {
      .experts = w->model->experts, w->model->top_k, .node_limit = w->sharded->node_limit};
  tr_router_shape shape;
  if (tr_find_router_shape(tr_site_within(w->site, w->sharded->expert), &spec, &shape, w->error))
    return tr_expected_reach(w->arena, shape).ranks;
  w->failed = true;
  return 0;
}

tr_tensor tr_experts_block(tr_graph_writer *w, tr_tensor x) {
  const tr_sharded_model *sharded = w->sharded;
  check_cuts(w);
  if (w->failed)
    return x;
  moe m = {w, tr_own_tokens(w), w->model->experts / sharded->expert.size};
  m.chosen_rows = (double)m.tokens * w->model->top_k;
  m.permutes_first = sharded->dispatcher != TR_DISPATCHER_DEDUPLICATED || sharded->expert.size == 1;
  m.arrived_rows = sharded->imbalance * (double)m.tokens *
                   (m.permutes_first ? w->model->top_k : ranks_reached(w));
  m.rows = sharded->imbalance * m.chosen_rows * sharded->expert_tensor.size;
  tr_tensor shared = w->model->shared_ffn ? run_shared(&m, x) : TR_NO_TENSOR;
  tr_tensor routed = run_routed(&m, x);
  if (shared)
    tr_add_elementwise(w, "add shared", routed, routed, w->residual, 3, 0)->inputs[1] = shared;
  return routed;
}
