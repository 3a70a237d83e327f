#include "sim/schedule/step/slice.h"

#include <math.h>

const char *const tr_cp_mode_names[] = {"ring", "all_gather", "all_to_all", NULL};

/* In any one tensor, and in all the weights. Byte counts then stay exact in a double. */
static const double most_elements = 1e14;

static bool check_size(const tr_model_slice *slice, tr_error *error) {
  const tr_transformer *model = &slice->model;
  double heads =
      2.0 * model->heads * ((double)model->head_dim + model->rope_dim + model->v_head_dim);
  double width =
      heads + 3.0 * model->ffn + 3.0 * model->shared_ffn + model->q_rank + model->kv_rank;
  double expert_width = 3.0 * model->expert_ffn;
  if ((width + model->experts * expert_width) * model->hidden * model->layers > most_elements)
    return tr_impossible(error, "the model is too large: the limit is %.0g parameters",
                         most_elements);
  double scores = slice->unfused ? (double)model->heads * slice->seq : 0;
  double routed = slice->imbalance * model->top_k *
                  (expert_width + (double)model->hidden * slice->expert_tensor.size);
  double widest = fmax(fmax(width + routed, model->hidden), fmax(scores, model->vocab));
  return widest * slice->seq * slice->microbatch <= most_elements ||
         tr_impossible(error,
                       "a microbatch is too large: the limit is %.0g elements in one tensor; "
                       "lower seq or microbatch",
                       most_elements);
}

/* Each rank takes an early and a late part of every sequence, which evens out the causal mask. */
static bool check_context(const tr_model_slice *slice, tr_error *error) {
  int cp = slice->context.size;
  return cp == 1 || slice->seq % (2 * cp) == 0 ||
         tr_impossible(error,
                       "cp %d cuts seq into %d parts, which does not divide %d; change cp or seq",
                       cp, 2 * cp, slice->seq);
}

bool tr_check_slice(const tr_model_slice *slice, tr_tensor_grid *grid, tr_error *error) {
  const char *mode = tr_tensor_mode_names[slice->mode];
  if (slice->mode != TR_MODE_1D && slice->sequence_parallel)
    return tr_impossible(error, "sequence_parallel is for mode 1d; %s already shards the rows",
                         mode);
  if (slice->mode != TR_MODE_1D && slice->schedule > TR_SCHEDULE_SERIAL)
    return tr_impossible(error, "tp_overlap is for mode 1d; %s has its own schedule", mode);
  return tr_make_tensor_grid(slice->mode, slice->tp, slice->depth, grid, error) &&
         check_context(slice, error) && check_size(slice, error);
}

tr_layer tr_projection(const tr_model_slice *slice, tr_style style, int64_t n, int64_t k) {
  return (tr_layer){slice->mode,
                    slice->depth,
                    style,
                    slice->schedule,
                    slice->sequence_parallel,
                    .swapped = slice->mode == TR_MODE_3D && style == TR_STYLE_ROW,
                    .accumulate = true,
                    .dtype = slice->dtype,
                    .scaling = slice->scaling,
                    .m = (int64_t)slice->microbatch * tr_local_seq(slice),
                    .n = n,
                    .k = k};
}
