/* From the fields of a question to a transformer, and back, so that an answer states its model. */
#include "sim/ops/step/config/config.h"
#include "sim/ops/step/step.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

/* The part of a model that a size belongs to. A row leaves out the parts that its model lacks. */
typedef enum { EVERY_MODEL, WINDOW, EXPERTS, LATENT, OPTIONAL } model_part;

static const struct {
  tr_field_id field;
  model_part part;
  size_t offset;
} sizes[] = {
#define SIZE(field, part, member)                                                                  \
  { field, part, offsetof(tr_transformer, member) }
    SIZE(TR_LAYERS, EVERY_MODEL, layers),
    SIZE(TR_HIDDEN, EVERY_MODEL, hidden),
    SIZE(TR_FFN, OPTIONAL, ffn),
    SIZE(TR_HEADS, EVERY_MODEL, heads),
    SIZE(TR_KV_HEADS, EVERY_MODEL, kv_heads),
    SIZE(TR_HEAD_DIM, EVERY_MODEL, head_dim),
    SIZE(TR_VOCAB, EVERY_MODEL, vocab),
    SIZE(TR_WINDOW, WINDOW, window),
    SIZE(TR_FULL_EVERY, WINDOW, full_every),
    SIZE(TR_EXPERTS, EXPERTS, experts),
    SIZE(TR_TOP_K, EXPERTS, top_k),
    SIZE(TR_EXPERT_FFN, EXPERTS, expert_ffn),
    SIZE(TR_DENSE_LAYERS, EXPERTS, dense_layers),
    SIZE(TR_Q_RANK, LATENT, q_rank),
    SIZE(TR_KV_RANK, LATENT, kv_rank),
    SIZE(TR_ROPE_DIM, LATENT, rope_dim),
    SIZE(TR_V_HEAD_DIM, LATENT, v_head_dim),
    SIZE(TR_MTP_LAYERS, OPTIONAL, mtp_layers),
    SIZE(TR_LORA_RANK, OPTIONAL, lora_rank),
#undef SIZE
};

static int *size_in(tr_transformer *model, int index) {
  return (int *)(void *)((char *)model + sizes[index].offset);
}

/* ---- Reading */

/* -1 if the shared width is no whole number of experts. */
static int count_shared_experts(const tr_transformer *model) {
  if (!model->shared_ffn)
    return 0;
  return model->shared_ffn % model->expert_ffn ? -1 : model->shared_ffn / model->expert_ffn;
}

static bool changes(const tr_row *row, tr_field_id field, int size) {
  return tr_has(row, field) && tr_int(row, field) != size;
}

/* A pattern that the row changes replaces the file's whole pattern, with its listed layers. */
static void forget_patterns(const tr_row *row, tr_transformer *model) {
  if (changes(row, TR_FULL_EVERY, model->full_every))
    model->odd_spans = (tr_layer_set){0};
  if (changes(row, TR_DENSE_LAYERS, model->dense_layers))
    model->odd_mlps = (tr_layer_set){0};
}

static const char *biases_of(const tr_transformer *model) {
  return model->mlp_bias || model->expert_bias ? "all" : model->qkv_bias ? "qkv" : "none";
}

static void override_biases(const tr_row *row, tr_transformer *model) {
  if (!tr_has(row, TR_BIASES) || tr_is(row, TR_BIASES, biases_of(model)))
    return;
  model->qkv_bias = !tr_is(row, TR_BIASES, "none");
  model->output_bias = model->mlp_bias = model->router_bias = model->expert_bias =
      tr_is(row, TR_BIASES, "all");
}

void tr_override_model(const tr_row *row, tr_transformer *model) {
  int shared =
      tr_has(row, TR_SHARED_EXPERTS) ? tr_int(row, TR_SHARED_EXPERTS) : count_shared_experts(model);
  forget_patterns(row, model);
  for (int i = 0; i < TR_COUNT(sizes); i++)
    if (tr_has(row, sizes[i].field))
      *size_in(model, i) = tr_int(row, sizes[i].field);
  if (shared >= 0)
    model->shared_ffn = (int)tr_min((int64_t)shared * model->expert_ffn, INT32_MAX);
  if (tr_has(row, TR_MLP))
    model->activation = (tr_activation)tr_choice(row, TR_MLP);
  if (tr_has(row, TR_DROPOUT))
    model->dropout = tr_flag(row, TR_DROPOUT);
  if (tr_has(row, TR_TIED))
    model->tied = tr_flag(row, TR_TIED);
  override_biases(row, model);
  if (changes(row, TR_QK_NORM, model->qk_norm != TR_NO_QK_NORM))
    model->qk_norm = tr_flag(row, TR_QK_NORM) ? TR_HEAD_QK_NORM : TR_NO_QK_NORM;
}

static bool recall_config(tr_job *job, tr_transformer *model, tr_error *error) {
  const char *digest = tr_text(job->row, TR_INPUT_DIGEST);
  void **place = digest ? tr_job_memo(job, digest, strlen(digest)) : NULL;
  if (place && *place) {
    *model = *(const tr_transformer *)*place;
    return true;
  }
  if (!tr_read_model_config(job->question->model, model, error))
    return tr_error_at(error, "%s", tr_text(job->row, TR_MODEL));
  if (place)
    *place = memcpy(TR_NEW(tr_job_memo_arena(job), tr_transformer), model, sizeof *model);
  return true;
}

/* ---- Checking */

static bool refuse_missing(tr_field_id field, tr_error *error) {
  return tr_refuse(error,
                   "%s is required for step: give model, as llama3-8b or a config.json, or "
                   "else layers, hidden, ffn, heads and vocab",
                   tr_fields[field].name);
}

static bool require_sizes(const tr_row *row, tr_error *error) {
  static const tr_field_id required[] = {TR_LAYERS, TR_HIDDEN, TR_FFN, TR_HEADS, TR_VOCAB};
  for (int i = 0; i < TR_COUNT(required); i++)
    if (!tr_has(row, required[i]) && !(required[i] == TR_FFN && tr_has(row, TR_EXPERTS)))
      return refuse_missing(required[i], error);
  return true;
}

/* Refuses a field that would do nothing, for want of the one that it belongs with. */
static bool refuse_stray(const tr_row *row, tr_field_id field, tr_field_id owner, tr_error *error) {
  return !tr_int(row, field) ||
         tr_impossible(error, "%s is for a model with %s; give that too, or leave %s out",
                       tr_fields[field].name, tr_fields[owner].name, tr_fields[field].name);
}

static bool resolve_latent(const tr_row *row, tr_transformer *model, tr_error *error) {
  if (!model->kv_rank) {
    model->q_rank = model->rope_dim = model->v_head_dim = 0;
    return refuse_stray(row, TR_Q_RANK, TR_KV_RANK, error) &&
           refuse_stray(row, TR_ROPE_DIM, TR_KV_RANK, error) &&
           (tr_int(row, TR_V_HEAD_DIM) == model->head_dim ||
            refuse_stray(row, TR_V_HEAD_DIM, TR_KV_RANK, error));
  }
  if (!model->head_dim)
    return tr_refuse(error,
                     "head_dim is required with kv_rank: the part of a head beside rope_dim");
  model->kv_heads = model->heads;
  return !changes(row, TR_KV_HEADS, model->heads) ||
         tr_impossible(error,
                       "latent attention has keys for each of its %d heads; leave kv_heads out",
                       model->heads);
}

static bool resolve_heads(tr_transformer *model, tr_error *error) {
  assert(model->heads > 0);
  if (!model->head_dim && model->hidden % model->heads)
    return tr_impossible(error, "heads %d does not divide hidden %d; change one, or give head_dim",
                         model->heads, model->hidden);
  model->head_dim = model->head_dim ? model->head_dim : model->hidden / model->heads;
  model->v_head_dim = model->v_head_dim ? model->v_head_dim : model->head_dim;
  model->kv_heads = model->kv_heads ? model->kv_heads : model->heads;
  return model->heads % model->kv_heads == 0 ||
         tr_impossible(error, "kv_heads %d does not divide heads %d; change one", model->kv_heads,
                       model->heads);
}

/* A window of 0 may switch off a file's pattern, or a sweep's. */
static bool resolve_window(const tr_row *row, const tr_transformer *model, tr_error *error) {
  return model->window || tr_has(row, TR_WINDOW) ||
         refuse_stray(row, TR_FULL_EVERY, TR_WINDOW, error);
}

static bool has_dense_layer(const tr_transformer *model) {
  for (int layer = 0; layer < model->layers; layer++)
    if (!tr_has_experts(model, layer))
      return true;
  return false;
}

/* A file's limit on routing lapses if the row changes the experts so that it cannot hold. */
static void resolve_groups(tr_transformer *model) {
  if (model->groups && (model->experts % model->groups ||
                        model->top_k > model->experts / model->groups * model->top_groups))
    model->groups = model->top_groups = 0;
}

static bool resolve_experts(const tr_row *row, tr_transformer *model, tr_error *error) {
  if (!model->experts)
    return refuse_stray(row, TR_TOP_K, TR_EXPERTS, error) &&
           refuse_stray(row, TR_EXPERT_FFN, TR_EXPERTS, error) &&
           refuse_stray(row, TR_SHARED_EXPERTS, TR_EXPERTS, error) &&
           refuse_stray(row, TR_DENSE_LAYERS, TR_EXPERTS, error);
  if (!model->top_k || !model->expert_ffn)
    return tr_refuse(error, "%s is required with experts", model->top_k ? "expert_ffn" : "top_k");
  if (model->top_k > model->experts)
    return tr_impossible(error, "top_k %d is more than the %d experts; change one", model->top_k,
                         model->experts);
  if (tr_int(row, TR_DENSE_LAYERS) > model->layers)
    return tr_impossible(error, "dense_layers %d is more than the %d layers; change one",
                         model->dense_layers, model->layers);
  model->dense_layers = (int)tr_min(model->dense_layers, model->layers);
  resolve_groups(model);
  return model->ffn || !has_dense_layer(model) ||
         tr_refuse(error, "ffn is required, since some layers have no experts");
}

/* ---- Writing back */

static bool has_part(const tr_transformer *model, model_part part, int size) {
  const int signs[] = {[EVERY_MODEL] = 1,
                       [WINDOW] = model->window,
                       [EXPERTS] = model->experts,
                       [LATENT] = model->kv_rank,
                       [OPTIONAL] = size};
  return signs[part];
}

static void state_model(tr_row *row, tr_transformer *model) {
  for (int i = 0; i < TR_COUNT(sizes); i++)
    if (has_part(model, sizes[i].part, *size_in(model, i)))
      tr_set_integer(row, sizes[i].field, *size_in(model, i));
  if (model->experts && count_shared_experts(model) >= 0)
    tr_set_integer(row, TR_SHARED_EXPERTS, count_shared_experts(model));
  tr_set_text(row, TR_MLP, tr_fields[TR_MLP].choices[model->activation]);
  tr_set_integer(row, TR_DROPOUT, model->dropout);
  tr_set_integer(row, TR_TIED, model->tied);
  tr_set_text(row, TR_BIASES, biases_of(model));
  tr_set_integer(row, TR_QK_NORM, model->qk_norm != TR_NO_QK_NORM);
}

static void note_parts_left_out(tr_job *job) {
  const char *parts = tr_parts_left_out(job->arena, job->question->model);
  if (parts)
    tr_job_note(job, "The step leaves out the file's %s.", parts);
}

bool tr_read_transformer(tr_job *job, tr_transformer *model, tr_error *error) {
  tr_row *row = job->row;
  *model =
      tr_usual_transformer(tr_has(row, TR_MLP) ? (tr_activation)tr_choice(row, TR_MLP) : TR_GELU);
  if (job->question->model ? !recall_config(job, model, error) : !require_sizes(row, error))
    return false;
  tr_override_model(row, model);
  if (!resolve_latent(row, model, error) || !resolve_heads(model, error) ||
      !resolve_window(row, model, error) || !resolve_experts(row, model, error))
    return false;
  if (model->positions)
    model->positions = (int)tr_max(model->positions, tr_int(row, TR_SEQ));
  state_model(row, model);
  if (job->question->model && job->options.explain)
    note_parts_left_out(job);
  return true;
}
