#include "sim/schedule/step/sharded_model.h"

#include <math.h>

const char *const tr_cp_mode_names[] = {"ring", "all_gather", "all_to_all", NULL};

/* In any one tensor, and in all the weights. Byte counts then stay exact in a double. */
static const double most_elements = 1e14;

static bool check_size(const tr_sharded_model *sharded, tr_error *error) {
  const tr_transformer *model = &sharded->model;
  double heads =
      2.0 * model->heads * ((double)model->head_dim + model->rope_dim + model->v_head_dim);
  double width =
      heads + 3.0 * model->ffn + 3.0 * model->shared_ffn + model->q_rank + model->kv_rank;
  double expert_width = 3.0 * model->expert_ffn;
  if ((width + model->experts * expert_width) * model->hidden * model->layers > most_elements)
    return tr_impossible(error, "the model is too large: the limit is %.0g parameters",
                         most_elements);
  double scores = sharded->unfused ? (double)model->heads * sharded->seq : 0;
  double routed = sharded->imbalance * model->top_k *
                  (expert_width + (double)model->hidden * sharded->expert_tensor.size);
  double widest = fmax(fmax(width + routed, model->hidden), fmax(scores, model->vocab));
  return widest * sharded->seq * sharded->microbatch <= most_elements ||
         tr_impossible(error,
                       "a microbatch is too large: the limit is %.0g elements in one tensor; "
                       "lower seq or microbatch",
                       most_elements);
}

/* Each rank takes an early and a late part of every sequence, which evens out the causal mask. */
static bool check_context(const tr_sharded_model *sharded, tr_error *error) {
  int cp = sharded->context.size;
  return cp == 1 || sharded->seq % (2 * cp) == 0 ||
         tr_impossible(error,
                       "cp %d cuts seq into %d parts, which does not divide %d; change cp or seq",
                       cp, 2 * cp, sharded->seq);
}

bool tr_check_sharded_model(const tr_sharded_model *sharded, tr_tensor_grid *grid,
                            tr_error *error) {
  const char *mode = tr_tensor_mode_names[sharded->mode];
  if (sharded->mode != TR_MODE_1D && sharded->sequence_parallel)
    return tr_impossible(error, "sequence_parallel is for mode 1d; %s already shards the rows",
                         mode);
  if (sharded->mode != TR_MODE_1D && sharded->schedule > TR_SCHEDULE_SERIAL)
    return tr_impossible(error, "tp_overlap is for mode 1d; %s has its own schedule", mode);
  return tr_make_tensor_grid(sharded->mode, sharded->tp, sharded->depth, grid, error) &&
         check_context(sharded, error) && check_size(sharded, error);
}

tr_linear tr_projection(const tr_sharded_model *sharded, tr_style style, int64_t n, int64_t k) {
  return (tr_linear){sharded->mode,
                     sharded->depth,
                     style,
                     sharded->schedule,
                     sharded->sequence_parallel,
                     .swapped = sharded->mode == TR_MODE_3D && style == TR_STYLE_ROW,
                     .accumulate = true,
                     .dtype = sharded->dtype,
                     .scaling = sharded->scaling,
                     .m = (int64_t)sharded->microbatch * tr_local_seq(sharded),
                     .n = n,
                     .k = k};
}
