/* From the fields of a question to a transformer. */
#include "sim/ops/step/model_config.h"
#include "sim/ops/step/step.h"

#include <string.h>

static int *size_in(tr_transformer *model, tr_field_id field) {
  int *const sizes[] = {&model->layers,   &model->hidden,   &model->ffn,  &model->heads,
                        &model->kv_heads, &model->head_dim, &model->vocab};
  _Static_assert(TR_VOCAB - TR_LAYERS + 1 == TR_COUNT(sizes), "the sizes follow the field table");
  return sizes[field - TR_LAYERS];
}

void tr_override_model(const tr_row *row, tr_transformer *model) {
  for (tr_field_id field = TR_LAYERS; field <= TR_VOCAB; field++)
    if (tr_has(row, field))
      *size_in(model, field) = tr_int(row, field);
  if (tr_has(row, TR_MLP))
    model->activation = (tr_activation)tr_choice(row, TR_MLP);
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

static bool require_sizes(const tr_row *row, tr_error *error) {
  static const tr_field_id required[] = {TR_LAYERS, TR_HIDDEN, TR_FFN, TR_HEADS, TR_VOCAB};
  for (int i = 0; i < TR_COUNT(required); i++)
    if (!tr_has(row, required[i]))
      return tr_refuse(error,
                       "%s is required for step: give model, as llama3-8b or a config.json, or "
                       "else layers, hidden, ffn, heads and vocab",
                       tr_fields[required[i]].name);
  return true;
}

static bool resolve_heads(tr_transformer *model, tr_error *error) {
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

bool tr_read_transformer(tr_job *job, tr_transformer *model, tr_error *error) {
  tr_row *row = job->row;
  *model = tr_usual_transformer(tr_is(row, TR_MLP, "swiglu"));
  if (job->question->model ? !recall_config(job, model, error) : !require_sizes(row, error))
    return false;
  tr_override_model(row, model);
  if (!resolve_heads(model, error))
    return false;
  if (model->positions)
    model->positions = (int)tr_max(model->positions, tr_int(row, TR_SEQ));
  for (tr_field_id field = TR_LAYERS; field <= TR_VOCAB; field++)
    tr_set_integer(row, field, *size_in(model, field));
  tr_set_text(row, TR_MLP, tr_fields[TR_MLP].choices[model->activation]);
  return true;
}
