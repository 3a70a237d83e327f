/* The kernels are Megatron-LM's, and their traffic is counted in passes over a tensor. What a GPT
 * layer keeps adds up to sbh (34 + 5as/h) / t with sequence parallelism (arXiv 2205.05198). */
#include "sim/schedule/step/table.h"

enum { FP32_BYTES = 4, MASK_BYTES = 1 };

typedef struct {
  tr_arena *arena;
  const tr_model_slice *slice;
  const tr_transformer *model;
  const tr_tensor_grid *grid;
  tr_kernel_table *table;
  tr_error *error;
  double element_bytes;
  int64_t sequences;    /* that the rank's attention sees */
  double tokens;        /* of those */
  double residual;      /* the rank's elements of the residual stream */
  double hidden;        /* and its columns */
  tr_group rows_cut_by; /* the ranks that share a token's residual; alone in 1d */
} builder;

static tr_table_row *add(builder *b, tr_table_row row) {
  tr_table_row *added = TR_PUSH(b->arena, &b->table->rows);
  *added = row;
  return added;
}

/* The last three count tensors of `elements`. */
static tr_table_row *add_elementwise(builder *b, const char *name, double elements, double forward,
                                     double backward, double kept) {
  double bytes = elements * b->element_bytes;
  return add(b,
             (tr_table_row){name, TR_PART_ELEMENTWISE, .bytes = {forward * bytes, backward * bytes},
                            .kept_bytes = kept * bytes, .working_bytes = 2 * bytes});
}

static void add_exchange(builder *b, const char *name, tr_group group, tr_collective_kind forward,
                         double forward_bytes, tr_collective_kind backward, double backward_bytes) {
  if (group.size > 1)
    add(b, (tr_table_row){name, TR_PART_EXCHANGE, .bytes = {forward_bytes, backward_bytes},
                          .exchange = {group, {forward, backward}}});
}

tr_layer tr_projection(const tr_model_slice *slice, tr_style style, int64_t n, int64_t k) {
  return (tr_layer){slice->mode,
                    slice->depth,
                    .swapped = slice->mode == TR_MODE_3D && style == TR_STYLE_ROW,
                    .style = style,
                    .sequence_parallel = slice->sequence_parallel,
                    .schedule = slice->schedule,
                    .m = (int64_t)slice->microbatch * slice->seq,
                    .n = n,
                    .k = k,
                    .dtype = slice->dtype,
                    .accumulate = true};
}

/* A bias is added by a neighbouring kernel, but its gradient takes a pass of its own. */
static bool add_projection(builder *b, const char *name, tr_style style, int64_t n, int64_t k,
                           tr_dtype dtype, bool has_bias) {
  const tr_model_slice *slice = b->slice;
  tr_layer layer = tr_projection(slice, style, n, k);
  layer.dtype = dtype;
  tr_shards shards;
  if (!tr_shard_layer(&layer, slice->tp, &shards, b->error))
    return tr_error_at(b->error, "%s", name);
  double elements[TR_LAYER_MATRICES];
  for (int i = 0; i < TR_LAYER_MATRICES; i++)
    elements[i] = (double)shards.held[i].rows * (double)shards.held[i].cols;
  double kept = (double)shards.kept[TR_X].rows * (double)shards.kept[TR_X].cols +
                (double)shards.kept[TR_W].rows * (double)shards.kept[TR_W].cols - elements[TR_W];
  add(b,
      (tr_table_row){name, TR_PART_PROJECTION, .kept_bytes = kept * (double)tr_dtype_bytes(dtype),
                     .working_bytes = (elements[TR_X] + elements[TR_Y]) * b->element_bytes,
                     .parameters = elements[TR_W], .projection = layer});
  if (has_bias)
    add_elementwise(b, "bias", elements[TR_Y], 0, 1, 0)->parameters =
        (double)shards.held[TR_Y].cols;
  return true;
}

/* The backward pass reads the input and the gradient twice: for the input's gradient, and for the
 * scale's. */
static void add_norm(builder *b) {
  double sums_bytes = 2 * b->tokens * FP32_BYTES;
  add_exchange(b, "norm sums", b->rows_cut_by, TR_ALL_REDUCE, sums_bytes, TR_ALL_REDUCE,
               sums_bytes);
  add_elementwise(b, "norm", b->residual, 2, 5, 1)->parameters =
      b->hidden * (1 + b->model->norm_bias);
}

/* Dropout is fused with the forward sum, and has its own backward kernel. */
static void add_residual(builder *b) {
  double mask = b->model->dropout ? MASK_BYTES / b->element_bytes : 0;
  if (b->model->dropout)
    add_elementwise(b, "dropout", b->residual, 0, 2 + mask, mask);
  add_elementwise(b, "residual", b->residual, 3 + mask, 3, 0);
}

static void add_flash(builder *b, int64_t heads, int64_t kv_heads, double queries, double keys) {
  const tr_model_slice *slice = b->slice;
  double bytes = 2 * (queries + keys) * b->element_bytes;
  add(b, (tr_table_row){"flash attention",
                        TR_PART_FLASH,
                        true,
                        {bytes, 2 * bytes},
                        .kept_bytes = b->tokens * (double)heads * FP32_BYTES,
                        .working_bytes = 2 * bytes,
                        .flash = {b->sequences, heads, kv_heads, slice->seq, slice->seq,
                                  b->model->head_dim, b->model->head_dim, b->model->window,
                                  tr_activation_dtype(slice), .causal = true}});
}

/* The products ignore the mask. The softmax reads only the half that it leaves. */
static void add_unfused(builder *b, int64_t heads, double queries) {
  int64_t seq = b->slice->seq, width = b->model->head_dim, batch = b->sequences * heads;
  tr_dtype dtype = tr_activation_dtype(b->slice);
  double scores = (double)batch * (double)seq * (double)seq, mask = MASK_BYTES / b->element_bytes;
  add(b, (tr_table_row){"scores", TR_PART_PRODUCT, true,
                        .product = {seq, seq, width, dtype, .batch = batch}});
  add_elementwise(b, "softmax", scores, 1.5, 2, 1)->is_attention = true;
  if (b->model->dropout)
    add_elementwise(b, "dropout", scores, 2 + mask, 2 + mask, 1 + mask)->is_attention = true;
  add(b, (tr_table_row){"context", TR_PART_PRODUCT, true,
                        .product = {seq, width, seq, dtype, .batch = batch}});
  add_elementwise(b, "merge heads", queries, 2, 2, 0)->is_attention = true;
}

static bool add_attention(builder *b) {
  const tr_transformer *model = b->model;
  int64_t side = b->grid->side, width = model->head_dim;
  int64_t heads = model->heads / side, kv_heads = tr_max(model->kv_heads / side, 1);
  double queries = b->tokens * (double)(heads * width),
         keys = b->tokens * (double)(kv_heads * width);
  if (!add_projection(b, "qkv", TR_STYLE_COLUMN, (heads + 2 * kv_heads) * width * side,
                      model->hidden, b->slice->dtype, model->qkv_bias))
    return false;
  add_elementwise(b, "split qkv", queries + 2 * keys, 0, 2, 1);
  if (model->qk_norm)
    add_elementwise(b, "qk norm", queries + keys, 2, 5, 1)->parameters = 2 * (double)width;
  if (!model->positions)
    add_elementwise(b, "rotary", queries + keys, 2, 2, 0);
  if (b->slice->unfused)
    add_unfused(b, heads, queries);
  else
    add_flash(b, heads, kv_heads, queries, keys);
  return add_projection(b, "attention out", TR_STYLE_ROW, model->hidden, model->heads * width,
                        b->slice->dtype, model->output_bias);
}

static bool add_mlp(builder *b) {
  const tr_transformer *model = b->model;
  int inputs = 1 + model->gated;
  if (!add_projection(b, "mlp up", TR_STYLE_COLUMN, (int64_t)inputs * model->ffn, model->hidden,
                      b->slice->dtype, model->mlp_bias))
    return false;
  add_elementwise(b, model->gated ? "swiglu" : "gelu", b->tokens * model->ffn / b->grid->side,
                  inputs + 1, 2 * inputs + 1, inputs);
  return add_projection(b, "mlp down", TR_STYLE_ROW, model->hidden, model->ffn, b->slice->dtype,
                        model->mlp_bias);
}

static bool add_layer(builder *b) {
  add_norm(b);
  if (!add_attention(b))
    return false;
  add_residual(b);
  add_norm(b);
  if (!add_mlp(b))
    return false;
  add_residual(b);
  return true;
}

/* The ranks that hold the same columns of the residual stream for different tokens. */
static tr_group vocabulary_group(const tr_tensor_grid *grid) {
  return grid->mode == TR_MODE_1D   ? (tr_group){1, grid->size}
         : grid->mode == TR_MODE_3D ? grid->input
                                    : grid->col;
}

static int64_t padded_vocab(const builder *b) {
  int64_t side = b->grid->side;
  return tr_round_up(b->model->vocab, b->slice->mode == TR_MODE_3D ? side * side : side);
}

/* Each rank looks the group's tokens up in its part of the vocabulary, and the parts are summed.
 * The backward pass fills a dense gradient and adds it to the step's. */
static bool add_embedding(builder *b) {
  tr_group group = vocabulary_group(b->grid);
  bool copied = tr_copies_residual(b->slice);
  double looked_up = copied ? b->residual : b->residual * group.size;
  double bytes = looked_up * b->element_bytes;
  double table = (double)padded_vocab(b) * b->model->hidden * b->grid->depth / b->slice->tp;
  add_elementwise(b, "embedding gradient", table, 0, 4, 0)->working_bytes =
      table * b->element_bytes;
  add_elementwise(b, "embedding", looked_up, 2, 2, 0)->parameters = table;
  add_exchange(b, "embedding sum", group, copied ? TR_ALL_REDUCE : TR_REDUCE_SCATTER, bytes,
               TR_ALL_GATHER, copied ? 0 : bytes);
  if (b->model->positions)
    add_elementwise(b, "positions", b->residual, 3, 2, 0)->parameters =
        b->model->positions * b->hidden;
  return true;
}

/* Cross entropy in fp32. After the cast, the forward pass makes eight passes (maximum, shift,
 * exponential, sum, division) and keeps the softmax; the backward pass scales it and casts back. */
static bool add_head(builder *b) {
  add_norm(b);
  if (!add_projection(b, "logits", TR_STYLE_COLUMN, padded_vocab(b), b->model->hidden,
                      tr_activation_dtype(b->slice), false))
    return false;
  double wide = FP32_BYTES / b->element_bytes;
  double logits = b->tokens * (double)padded_vocab(b) / b->grid->side;
  add_elementwise(b, "loss", logits, 1 + 9 * wide, 1 + 3 * wide, wide);
  tr_group group = b->slice->mode == TR_MODE_1D || b->slice->mode == TR_MODE_3D
                       ? vocabulary_group(b->grid)
                       : b->grid->row;
  static const char *const sums[] = {"loss maximum", "loss target", "loss sum"};
  for (int i = 0; i < TR_COUNT(sums); i++)
    add_exchange(b, sums[i], group, TR_ALL_REDUCE, b->tokens * FP32_BYTES, TR_ALL_REDUCE, 0);
  return true;
}

bool tr_make_table(tr_arena *arena, const tr_model_slice *slice, const tr_tensor_grid *grid,
                   tr_table_id id, tr_kernel_table *table, tr_error *error) {
  static bool (*const fill[TR_TABLE_COUNT])(builder *) = {add_embedding, add_layer, add_head};
  builder b = {arena, slice, &slice->model, grid, table, error};
  b.element_bytes = (double)tr_dtype_bytes(tr_activation_dtype(slice));
  b.sequences = slice->microbatch / (slice->tp / grid->side);
  b.tokens = (double)b.sequences * slice->seq;
  b.rows_cut_by = slice->mode == TR_MODE_3D ? grid->output : grid->row;
  b.hidden = (double)slice->model.hidden / b.rows_cut_by.size;
  b.residual = b.tokens * b.hidden / (slice->sequence_parallel ? slice->tp : 1);
  *table = (tr_kernel_table){0};
  return fill[id](&b);
}
