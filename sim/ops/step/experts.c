/* From the fields of a question to the layout of a step's experts. */
#include "sim/ops/step/step.h"

#include <math.h>

static bool check_dense(const tr_row *row, tr_error *error) {
  static const tr_field_id sizes[] = {TR_EP, TR_EXPERT_TP};
  for (int i = 0; i < TR_COUNT(sizes); i++)
    if (tr_int(row, sizes[i]) > 1 &&
        (sizes[i] == TR_EP || tr_int(row, sizes[i]) != tr_int(row, TR_TP)))
      return tr_impossible(error, "%s %d is for a model with experts, and this one has none",
                           tr_fields[sizes[i]].name, tr_int(row, sizes[i]));
  return !tr_flag(row, TR_EP_OVERLAP) ||
         tr_impossible(error, "ep_overlap is for a model with experts, and this one has none");
}

/* A rank has at most one row for each token of the group and each of its experts. */
static double most_imbalance(const tr_sharded_model *sharded) {
  const tr_transformer *model = &sharded->model;
  int ep = sharded->expert.size;
  return fmax(ep * fmin(model->top_k, (double)model->experts / ep) / model->top_k, 1);
}

bool tr_read_experts(tr_job *job, tr_step *step, tr_error *error) {
  const tr_row *row = job->row;
  tr_sharded_model *sharded = &step->sharded;
  double imbalance = tr_real(row, TR_IMBALANCE);
  sharded->expert = sharded->expert_tensor = TR_ALONE;
  sharded->imbalance = 1;
  if (!(imbalance >= 1))
    return tr_refuse(error,
                     "imbalance is the fullest rank's rows over the mean, so at least 1, not %g",
                     imbalance);
  if (!sharded->model.experts)
    return check_dense(row, error);
  sharded->expert = step->mesh.groups[TR_EXPERT_AXIS];
  sharded->expert_tensor = step->mesh.groups[TR_EXPERT_TENSOR_AXIS];
  sharded->imbalance = fmin(imbalance, most_imbalance(sharded));
  if (sharded->imbalance < imbalance)
    tr_job_note(job,
                "With ep %d no rank can have more than %.3g times the mean rows, so imbalance "
                "counts as that.",
                sharded->expert.size, sharded->imbalance);
  if (sharded->expert.size == 1)
    return !tr_flag(row, TR_EP_OVERLAP) ||
           tr_impossible(error,
                         "ep_overlap hides the experts' traffic, and with ep 1 there is none");
  sharded->dispatcher = (tr_dispatcher)tr_choice(row, TR_DISPATCHER);
  sharded->node_limit = tr_int(row, TR_NODE_LIMIT);
  step->pipeline.pairs = tr_flag(row, TR_EP_OVERLAP);
  return true;
}

/* Where the model's routing keeps a token to some runs of experts, it keeps it to as large a share
 * of the nodes, or to one node for each run. */
static int models_node_limit(const tr_job *job, const tr_sharded_model *sharded) {
  const tr_transformer *model = &sharded->model;
  if (!model->groups || job->cluster.tier_count < 2)
    return 0;
  int64_t nodes = tr_min(tr_ceil_div((int64_t)sharded->expert.stride * sharded->expert.size,
                                     job->cluster.tiers[1].span),
                         sharded->expert.size);
  int64_t limit = model->top_groups * tr_ceil_div(nodes, model->groups);
  return limit < nodes ? (int)limit : 0;
}

/* Of the layers with experts, for one microbatch. */
static bool time_experts(tr_site site, const tr_sharded_model *sharded, double *time_s,
                         tr_error *error) {
  tr_pieces *pieces = tr_open_pieces(site, sharded, error);
  *time_s = 0;
  for (tr_unit unit = 0; pieces && unit < TR_UNIT_KINDS; unit++)
    for (tr_phase phase = 0; pieces->units[unit].exchanges && phase <= TR_BACKWARD_PHASE; phase++) {
      tr_piece_set set = {1, {{unit, phase, sharded->recomputed != 0}}};
      const tr_cost *cost = tr_cost_pieces(pieces, &set, error);
      if (!cost)
        return false;
      *time_s += pieces->units[unit].count * cost->work.time_s;
    }
  return pieces;
}

static void choose_dispatcher(tr_site site, tr_sharded_model *sharded) {
  tr_sharded_model tried = *sharded;
  double best_s = INFINITY, time_s;
  tr_error declined; /* if all do, the step will say why */
  sharded->dispatcher = TR_DISPATCHER_ALL_TO_ALL;
  for (tried.dispatcher = TR_DISPATCHER_AUTO + 1; tried.dispatcher < TR_DISPATCHER_COUNT;
       tried.dispatcher++)
    if (time_experts(site, &tried, &time_s, &declined) && time_s < best_s) {
      best_s = time_s;
      sharded->dispatcher = tried.dispatcher;
    }
}

void tr_settle_dispatcher(tr_job *job, tr_sharded_model *sharded) {
  if (sharded->expert.size == 1)
    return;
  if (!sharded->node_limit)
    sharded->node_limit = models_node_limit(job, sharded);
  if (sharded->dispatcher == TR_DISPATCHER_AUTO)
    choose_dispatcher(tr_job_site(job), sharded);
  tr_set_text(job->row, TR_CHOSEN_DISPATCHER, tr_dispatcher_names[sharded->dispatcher]);
}
