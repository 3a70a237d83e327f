/* Attention between the projections: fused or not, and over the context group in one of three ways.
 * With K a rank's keys and values and Q its queries, a layer sends, forward and backward:
 *
 *   ring         (cp - 1) K and twice that, beside the kernels; see ring_attention.h
 *   all_gather   (cp - 1) K and twice that: the backward pass gathers again, and scatters
 *   all_to_all   (2 Q + K)(cp - 1) / cp each way, trading tokens for heads */
#include "sim/schedule/step/blocks/blocks.h"
#include "sim/schedule/step/blocks/ring_attention.h"

#include <inttypes.h>
#include <math.h>

static double rows_of(const tr_attention *a) {
  return (double)(a->batch * a->heads) * (double)a->queries;
}

static double needed_flops(const tr_attention *a) {
  return 2 * (double)(a->batch * a->heads * (a->head_dim + a->v_head_dim)) * tr_attended_pairs(a);
}

/* ---- One rank's own */

/* It keeps a sum in fp32 for each query. Its backward pass adds up the queries' gradient in fp32.
 */
static tr_graph_node *add_fused(tr_graph_writer *w, tr_qkv in, const tr_attention *a) {
  tr_graph_node node = {"flash attention", {in.q, in.k, in.v}, .flops = needed_flops(a)};
  node.output = tr_add_tensor(w, rows_of(a) * (double)a->v_head_dim);
  node.extra = tr_add_tensor(w, rows_of(a) * TR_FP32_BYTES / w->element_bytes);
  node.saves = TR_SAVES_INPUTS | TR_SAVES_OUTPUT;
  node.scratch_bytes[1] = rows_of(a) * (double)a->head_dim * TR_FP32_BYTES;
  tr_kernel kernel = {TR_KERNEL_ATTENTION, node.name, TR_ATTENTION_TIME, .attention = *a};
  node.forward = tr_kernel_task(w->arena, kernel);
  kernel.attention.backward = true;
  node.input_gradient = tr_kernel_task(w->arena, kernel);
  return tr_add_graph_node(w, node);
}

static tr_step_task product_task(tr_graph_writer *w, const char *name, tr_gemm gemm) {
  return tr_kernel_task(w->arena,
                        (tr_kernel){TR_KERNEL_GEMM, name, TR_ATTENTION_TIME, .gemm = gemm});
}

/* The backward pass of Y = X W is dY W' and X' dY; the second has a node of its own. */
static tr_graph_node *add_product(tr_graph_writer *w, const char *name, tr_tensor left,
                                  tr_tensor right, tr_gemm y) {
  tr_gemm dx = {y.m, y.k, y.n, y.dtype, .trans_b = true, .batch = y.batch};
  tr_gemm dw = {y.k, y.n, y.m, y.dtype, .trans_a = true, .batch = y.batch};
  tr_tensor out = tr_add_tensor(w, (double)y.batch * (double)y.m * (double)y.n);
  tr_graph_node *node =
      tr_add_graph_node(w, (tr_graph_node){name,
                                           {left, right},
                                           out,
                                           .saves = TR_SAVES_INPUTS,
                                           .forward = product_task(w, name, y),
                                           .input_gradient = product_task(w, name, dx)});
  tr_add_graph_node(w,
                    (tr_graph_node){name, {out}, out, .input_gradient = product_task(w, name, dw)});
  return node;
}

/* The products ignore the mask. The softmax reads only the half that it leaves. */
static tr_tensor add_unfused(tr_graph_writer *w, tr_qkv in, const tr_attention *a) {
  int64_t batch = a->batch * a->heads;
  double scores = rows_of(a) * (double)a->keys, mask = TR_MASK_BYTES / w->element_bytes;
  tr_graph_node *node =
      add_product(w, "scores", in.q, in.k,
                  (tr_gemm){a->queries, a->keys, a->head_dim, a->dtype, .batch = batch});
  node->flops = needed_flops(a);
  node = tr_add_elementwise(w, "softmax", node->output, tr_add_tensor(w, scores), scores, 1.5, 2);
  node->saves = TR_SAVES_OUTPUT;
  if (w->model->dropout) {
    node = tr_add_elementwise(w, "dropout", node->output, tr_add_tensor(w, scores), scores,
                              2 + mask, 2 + mask);
    node->extra = tr_add_tensor(w, mask * scores);
  }
  node = add_product(w, "context", node->output, in.v,
                     (tr_gemm){a->queries, a->v_head_dim, a->keys, a->dtype, .batch = batch});
  double merged = rows_of(a) * (double)a->v_head_dim;
  return tr_add_elementwise(w, "merge heads", node->output, tr_add_tensor(w, merged), merged, 2, 2)
      ->output;
}

static tr_tensor attend_locally(tr_graph_writer *w, tr_qkv in, tr_attention shape) {
  unsigned tags = w->tags;
  tr_account account = w->account;
  w->tags = (tags | TR_TAG_CORE) & ~(w->sharded->unfused ? 0U : TR_TAG_CHEAP);
  w->account = TR_ATTENTION_TIME;
  tr_tensor out =
      w->sharded->unfused ? add_unfused(w, in, &shape) : add_fused(w, in, &shape)->output;
  w->tags = tags;
  w->account = account;
  return out;
}

/* ---- Over the context group */

/* The result is `times` as large, and the collective's size is the result's. */
static tr_graph_node *exchange(tr_graph_writer *w, const char *name, tr_tensor x, int times,
                               tr_collective_kind forward, tr_collective_kind backward) {
  double bytes = w->graph->bytes.items[x] * times;
  return tr_add_collective_node(w, name, x, tr_add_tensor(w, bytes / w->element_bytes),
                                (tr_both_ways){w->sharded->context, TR_CONTEXT_TRAFFIC_TIME,
                                               forward, backward, bytes, bytes});
}

static tr_tensor trade(tr_graph_writer *w, const char *name, tr_tensor x) {
  tr_graph_node *node = exchange(w, name, x, 1, TR_ALL_TO_ALL, TR_ALL_TO_ALL);
  node->tags &= ~(unsigned)TR_TAG_CHEAP;
  return node->output;
}

static tr_tensor attend_by_all_to_all(tr_graph_writer *w, tr_qkv in, tr_attention shape) {
  int cp = w->sharded->context.size;
  if (shape.heads % cp || shape.kv_heads % cp) {
    tr_decline(w,
               "cp_mode all_to_all shares out a rank's %" PRId64 " heads and %" PRId64
               " key heads, so cp %d must divide both; change cp or tp, or use cp_mode ring",
               shape.heads, shape.kv_heads, cp);
    return in.q;
  }
  shape.heads /= cp;
  shape.kv_heads /= cp;
  in.q = trade(w, "trade queries", in.q);
  in.k = trade(w, "trade keys", in.k);
  in.v = trade(w, "trade values", in.v);
  return trade(w, "trade output", attend_locally(w, in, shape));
}

static tr_tensor gather(tr_graph_writer *w, const char *name, tr_tensor x) {
  tr_graph_node *node =
      exchange(w, name, x, w->sharded->context.size, TR_ALL_GATHER, TR_REDUCE_SCATTER);
  node->tags |= TR_TAG_ALWAYS;
  return node->output;
}

/* A rank's early and late part see, on average, half the keys and half a part more. With no
 * such pairing, the last rank sees nearly all. */
static tr_tensor attend_by_all_gather(tr_graph_writer *w, tr_qkv in, tr_attention shape) {
  shape.batch *= 2;
  shape.queries /= 2 * (int64_t)w->sharded->context.size;
  double even = (double)(shape.keys + shape.queries) / 2,
         last = (double)(shape.keys - shape.queries) + (double)shape.queries / 2;
  shape.keys = llround(even + w->sharded->software.context_imbalance * (last - even));
  in.k = gather(w, "gather keys", in.k);
  in.v = gather(w, "gather values", in.v);
  return attend_locally(w, in, shape);
}

/* The forward pass holds every rank's keys and values until it ends. The backward pass has two
 * buffers for them and two for their gradients. */
static tr_tensor attend_by_ring(tr_graph_writer *w, tr_qkv in, tr_attention shape) {
  tr_group ring = w->sharded->context;
  if (w->sharded->unfused)
    tr_decline(w, "cp_mode ring needs fused attention; use attention flash, or another cp_mode");
  shape.queries = shape.keys = tr_local_seq(w->sharded);
  tr_graph_node *node = add_fused(w, in, &shape);
  double block_bytes = tr_ring_block_bytes(&shape);
  node->tags = (node->tags | TR_TAG_CORE) & ~(unsigned)TR_TAG_CHEAP;
  node->flops *= ring.size;
  node->scratch_bytes[0] += ring.size * block_bytes;
  node->scratch_bytes[1] += 4 * block_bytes;
  node->forward =
      tr_ring_attention_task(w->arena, ring, &shape, w->sharded->software.context_imbalance);
  shape.backward = true;
  node->input_gradient =
      tr_ring_attention_task(w->arena, ring, &shape, w->sharded->software.context_imbalance);
  return node->output;
}

/* A window would leave most steps of a ring empty, so such a layer gathers. */
tr_tensor tr_attend(tr_graph_writer *w, tr_qkv in, tr_attention shape) {
  tr_cp_mode mode = w->sharded->cp_mode;
  if (w->sharded->context.size == 1)
    return attend_locally(w, in, shape);
  if (mode == TR_CP_ALL_TO_ALL)
    return attend_by_all_to_all(w, in, shape);
  bool windowed = shape.window && shape.window < shape.keys;
  return (mode == TR_CP_RING && !windowed ? attend_by_ring : attend_by_all_gather)(w, in, shape);
}
