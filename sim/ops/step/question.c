/* From the fields of a question to a step. */
#include "sim/ops/step/model_config.h"
#include "sim/ops/step/step.h"

#include <inttypes.h>
#include <string.h>

/* ---- The model */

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
    model->gated = tr_is(row, TR_MLP, "swiglu");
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
  model->kv_heads = model->kv_heads ? model->kv_heads : model->heads;
  return model->heads % model->kv_heads == 0 ||
         tr_impossible(error, "kv_heads %d does not divide heads %d; change one", model->kv_heads,
                       model->heads);
}

static bool read_model(tr_job *job, tr_transformer *model, tr_error *error) {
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
  tr_set_text(row, TR_MLP, model->gated ? "swiglu" : "gelu");
  return true;
}

/* ---- The layout */

static bool read_types(tr_job *job, tr_step *step, tr_error *error) {
  tr_row *row = job->row;
  tr_dtype dtype = step->slice.dtype = tr_job_dtype(job);
  if (!tr_has(row, TR_GRAD_DTYPE))
    tr_set_text(row, TR_GRAD_DTYPE, tr_dtype_names[dtype == TR_BF16 ? TR_FP32 : dtype]);
  step->grad_dtype = (tr_dtype)tr_choice(row, TR_GRAD_DTYPE);
  if (dtype == TR_INT8 || step->grad_dtype == TR_INT8)
    return tr_impossible(error, "%s: a step does not train in int8; use bf16",
                         dtype == TR_INT8 ? "dtype" : "grad_dtype");
  const double *peaks = job->machine->chip.peak_flops;
  tr_dtype rest = tr_activation_dtype(&step->slice);
  return (peaks[dtype] > 0 && peaks[rest] > 0) ||
         tr_impossible(error, "dtype: %s has no peak rate for %s", job->machine->name,
                       tr_dtype_names[peaks[dtype] > 0 ? rest : dtype]);
}

static bool read_replicas(tr_row *row, tr_step *step, tr_error *error) {
  int ranks = tr_int(row, TR_RANKS), tp = step->slice.tp, batch = tr_int(row, TR_GLOBAL_BATCH);
  tr_parallel_groups groups;
  if (!tr_make_parallel_groups(ranks, step->pp, tp, step->order, &groups, error))
    return tr_error_at(error, "pp and tp");
  step->dp = groups.data.size;
  if (tr_has(row, TR_DP) && tr_int(row, TR_DP) != step->dp)
    return tr_impossible(error,
                         "tp %d x pp %d x dp %d is not the %d ranks; leave dp out, and it is %d",
                         tp, step->pp, tr_int(row, TR_DP), ranks, step->dp);
  tr_set_integer(row, TR_DP, step->dp);
  int64_t round = (int64_t)step->dp * step->slice.microbatch;
  if (batch % round)
    return tr_impossible(error,
                         "global_batch %d is not a multiple of dp %d times microbatch %d; the "
                         "next multiple is %" PRId64,
                         batch, step->dp, step->slice.microbatch, tr_round_up(batch, round));
  step->microbatches = (int)(batch / round);
  step->zero = step->dp > 1 ? tr_int(row, TR_ZERO) : 0;
  return true;
}

/* The field `mode` lists best before the layouts. */
tr_tensor_mode tr_asked_mode(const tr_row *row) {
  return tr_has(row, TR_MODE) ? (tr_tensor_mode)tr_max(tr_choice(row, TR_MODE) - 1, 0) : TR_MODE_1D;
}

bool tr_read_step(tr_job *job, tr_step *step, tr_error *error) {
  tr_row *row = job->row;
  *step = (tr_step){{.seq = tr_int(row, TR_SEQ),
                     .microbatch = tr_int(row, TR_MICROBATCH),
                     .mode = tr_asked_mode(row),
                     .tp = tr_int(row, TR_TP),
                     .depth = tr_int(row, TR_DEPTH),
                     .schedule = (tr_schedule)tr_choice(row, TR_TP_OVERLAP),
                     .sequence_parallel = tr_flag(row, TR_SEQUENCE_PARALLEL),
                     .unfused = tr_is(row, TR_ATTENTION, "unfused")},
                    .pp = tr_int(row, TR_PP),
                    .interleave = tr_int(row, TR_INTERLEAVE),
                    .order = (tr_rank_order)tr_choice(row, TR_ORDER),
                    .recompute = (tr_recompute)tr_choice(row, TR_RECOMPUTE)};
  return read_model(job, &step->slice.model, error) && read_types(job, step, error) &&
         read_replicas(row, step, error) && tr_check_pipeline(step, error);
}
