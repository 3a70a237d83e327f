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
} layer;

static tr_tensor add_rows(const layer *l, double rows) {
  return tr_add_tensor(l->w, rows * l->w->hidden);
}

/* The scores, their softmax and the choices are in fp32. The host waits for the counts, since they
 * give the sizes of what follows. */
static tr_tensor route(const layer *l, tr_tensor x) {
  enum { ARRAYS = 3, PASSES = 12 };
  tr_graph_writer *w = l->w;
  const tr_transformer *model = w->model;
  tr_tensor scores =
      tr_project(w, x,
                 (tr_projection_spec){"router", .n = model->experts, .k = model->hidden,
                                      .has_bias = model->router_bias, .stays_wide = true,
                                      .own_rows = l->tokens});
  double wide = (double)l->tokens * model->experts * TR_FP32_BYTES / w->element_bytes;
  tr_graph_node *top =
      tr_add_elementwise(w, "top k", scores, tr_add_tensor(w, wide), wide, PASSES, PASSES);
  top->extra = tr_add_tensor(w, (ARRAYS - 1) * wide);
  top->saves = TR_SAVES_OUTPUT;
  top->stops_host = true;
  top->further_launches = PASSES;
  return top->output;
}

/* Each way it reads the one side and writes the other. */
static tr_tensor move(const layer *l, const char *name, tr_tensor x, double from, double to) {
  tr_graph_node *node =
      tr_add_elementwise(l->w, name, x, add_rows(l, to), (from + to) * l->w->hidden, 1, 1);
  node->further_launches = BOOKKEEPING_LAUNCHES;
  return node->output;
}

static tr_tensor exchange(const layer *l, tr_tensor x, bool combine) {
  tr_graph_writer *w = l->w;
  if (w->sharded->expert.size == 1)
    return x;
  double home_rows = l->permutes_first ? l->chosen_rows : (double)l->tokens;
  tr_graph_node *node = tr_add_graph_node(
      w, (tr_graph_node){combine ? "combine" : "dispatch",
                         {x},
                         add_rows(l, combine ? home_rows : l->arrived_rows),
                         .forward = tr_dispatch_task(w->arena, w->sharded, l->tokens, combine),
                         .input_gradient =
                             tr_dispatch_task(w->arena, w->sharded, l->tokens, !combine)});
  node->tags &= ~(unsigned)TR_TAG_CHEAP;
  node->further_launches = BOOKKEEPING_LAUNCHES;
  return node->output;
}

/* Every rank that holds a part of an expert needs all its rows. */
static tr_tensor share(const layer *l, tr_tensor x, bool gathers) {
  tr_group group = l->w->sharded->expert_tensor;
  if (group.size == 1)
    return x;
  double bytes = l->arrived_rows * group.size * l->w->hidden * l->w->element_bytes;
  tr_collective_kind there = gathers ? TR_ALL_GATHER : TR_REDUCE_SCATTER;
  tr_collective_kind back = gathers ? TR_REDUCE_SCATTER : TR_ALL_GATHER;
  return tr_add_collective_node(
             l->w, gathers ? "gather rows" : "scatter rows", x,
             add_rows(l, l->arrived_rows * (gathers ? group.size : 1)),
             (tr_both_ways){group, TR_TENSOR_TRAFFIC_TIME, there, back, bytes, bytes})
      ->output;
}

static tr_tensor multiply(const layer *l, const char *name, tr_tensor x, int64_t n, int64_t k) {
  enum { Y = 1, DX = 2, DW = 4 };
  tr_graph_writer *w = l->w;
  tr_grouped_gemm linear = {l->experts, l->rows, n, k, w->sharded->dtype, w->sharded->scaling};
  tr_graph_node *node = tr_add_linear(
      w, x,
      (tr_graph_node){
          name, .output = tr_add_tensor(w, l->rows * (double)n),
          .forward = tr_grouped_task(w->arena, linear, Y),
          .input_gradient = tr_grouped_task(w->arena, linear, DX),
          .parameters = (double)l->experts * (double)(n * (k + w->model->expert_bias)),
          .weight_kind = TR_EXPERT_WEIGHTS, .matrix_bytes = (double)(n * k) * w->element_bytes,
          .is_narrow = tr_is_narrow(linear.dtype),
          .further_launches = w->sharded->software.launches_each_expert * (int)l->experts,
          .flops = 2 * l->rows * (double)n * (double)k});
  if (!node->is_frozen) {
    node->saves = TR_SAVES_INPUTS;
    node->weight_gradient = tr_grouped_task(w->arena, linear, DW);
    node->both_gradients = tr_grouped_task(w->arena, linear, DX | DW);
  }
  if (w->model->expert_bias) /* no kernel of the grouped GEMM adds it */
    tr_add_elementwise(w, "bias", node->output, node->output, l->rows * (double)n, 4, 3)
        ->further_launches = (int)l->experts;
  return node->output;
}

static tr_tensor run_experts(const layer *l, tr_tensor x, tr_tensor probabilities) {
  tr_graph_writer *w = l->w;
  const tr_transformer *model = w->model;
  int64_t ffn = model->expert_ffn / w->sharded->expert_tensor.size;
  tr_tensor up = multiply(l, "experts up", x, (1 + tr_is_gated(model)) * ffn, model->hidden);
  tr_graph_node *activation = tr_activate(w, up, l->rows * (double)ffn);
  activation->inputs[1] = probabilities;
  activation->tags |= TR_TAG_EXPERT_GATE;
  return multiply(l, "experts down", activation->output, model->hidden, ffn);
}

static tr_tensor run_routed(const layer *l, tr_tensor x) {
  const tr_sharded_model *sharded = l->w->sharded;
  double tokens = (double)l->tokens, gathered = l->arrived_rows * sharded->expert_tensor.size;
  bool alone = sharded->expert.size * sharded->expert_tensor.size == 1;
  bool sorts = !l->permutes_first || (l->experts > 1 && !alone);
  tr_tensor probabilities = route(l, x);
  x = l->permutes_first ? move(l, "permute", x, tokens, l->chosen_rows) : x;
  x = share(l, exchange(l, x, false), true);
  x = sorts ? move(l, "sort", x, gathered, l->rows) : x;
  x = run_experts(l, x, probabilities);
  x = sorts ? move(l, "unsort", x, l->rows, gathered) : x;
  x = exchange(l, share(l, x, false), true);
  return l->permutes_first ? move(l, "unpermute", x, l->chosen_rows, tokens) : x;
}

static tr_tensor run_shared(const layer *l, tr_tensor x) {
  tr_graph_writer *w = l->w;
  w->tags |= TR_TAG_SHARED_EXPERTS;
  tr_tensor y = tr_mlp_block(w, x, true);
  if (w->model->shared_gate) {
    tr_tensor gate = tr_project(w, x,
                                (tr_projection_spec){"shared gate", .n = 1, .k = w->model->hidden,
                                                     .stays_wide = true, .own_rows = l->tokens});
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
  layer l = {w, tr_own_tokens(w), w->model->experts / sharded->expert.size};
  l.chosen_rows = (double)l.tokens * w->model->top_k;
  l.permutes_first = sharded->dispatcher != TR_DISPATCHER_DEDUPLICATED || sharded->expert.size == 1;
  l.arrived_rows = sharded->imbalance * (double)l.tokens *
                   (l.permutes_first ? w->model->top_k : ranks_reached(w));
  l.rows = sharded->imbalance * l.chosen_rows * sharded->expert_tensor.size;
  tr_tensor shared = w->model->shared_ffn ? run_shared(&l, x) : TR_NO_TENSOR;
  tr_tensor routed = run_routed(&l, x);
  if (shared)
    tr_add_elementwise(w, "add shared", routed, routed, w->residual, 3, 0)->inputs[1] = shared;
  return routed;
}
