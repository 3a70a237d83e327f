/* The op `moe`: the experts of the busiest rank of an expert-parallel group. */
#include "model/base/units.h"
#include "sim/ops/answer/kernels.h"
#include "sim/schedule/experts/dispatch.h"
#include "sim/schedule/experts/expert_mlp.h"

#include <string.h>

static bool read_skew(const char *routing, double *skew, tr_error *error) {
  static const char law[] = "power_law_";
  *skew = 0;
  if (strcmp(routing, "balanced") == 0 ||
      (strncmp(routing, law, strlen(law)) == 0 &&
       tr_parse_real(routing + strlen(law), skew, error) && *skew > 0 && *skew <= 10))
    return true;
  return tr_refuse(error,
                   "routing: '%.100s' is neither balanced nor power_law_A with A above 0 "
                   "and up to 10, such as power_law_1.2",
                   routing);
}

static bool read_experts(const tr_job *job, tr_expert_mlp *mlp, tr_error *error) {
  const tr_row *row = job->row;
  int width = tr_int(row, TR_EXPERT_FFN), parts = tr_int(row, TR_EXPERT_TP);
  *mlp = (tr_expert_mlp){
      {tr_integer(row, TR_TOKENS), tr_int(row, TR_EXPERTS), tr_int(row, TR_TOP_K),
       tr_int(row, TR_EP)},
      .hidden = tr_integer(row, TR_HIDDEN),
      .ffn = width / parts,
      .dtype = tr_job_dtype(job),
      .scaling = (tr_scaling)tr_choice(row, TR_SCALING),
      .forward = !tr_is(row, TR_PASS, "backward"),
      .backward = !tr_is(row, TR_PASS, "forward"),
  };
  tr_routing *routing = &mlp->routing;
  if (!read_skew(tr_text(row, TR_ROUTING), &routing->skew, error) ||
      !tr_check_experts(routing->experts, routing->top_k, "ep", routing->ranks, error) ||
      !tr_check_expert_tp(width, parts, error))
    return false;
  mlp->load = tr_busiest_load(job->arena, *routing);
  return true;
}

static void explain(tr_job *job, const tr_expert_mlp *mlp) {
  const tr_routing *routing = &mlp->routing;
  double mean_rows = (double)(routing->tokens * routing->top_k) / routing->ranks;
  tr_node *map = tr_add_node(job->arena, job->answer->details, "busiest_rank", TR_NODE_MAP);
  tr_add_real(job->arena, map, "rows", mlp->load.rows);
  tr_add_real(job->arena, map, "rows_over_mean", mlp->load.rows / mean_rows);
  tr_add_real(job->arena, map, "active_experts", mlp->load.active_experts);
  if (mlp->backward)
    tr_job_note(job,
                "No backward pass of experts was measured: its time is derived from the GEMMs.");
}

static bool answer(tr_job *job, tr_error *error) {
  tr_expert_mlp mlp;
  if (!read_experts(job, &mlp, error) || !tr_job_place(job, error))
    return false;
  const tr_action_list *list = tr_plan_expert_mlp(tr_job_site(job), &mlp, error);
  if (list && job->options.explain)
    explain(job, &mlp);
  return list && tr_answer_kernels(job, list, tr_expert_mlp_flops(&mlp), error);
}

const tr_op tr_moe_op = {
    .name = "moe",
    .summary = "the gated experts of one rank, the busiest of its group, without the traffic",
    .example = "--machine h100-sxm --tokens 16384 --hidden 7168 --expert-ffn 2048 --experts 256 "
               "--top-k 8 --ep 8",
    .fields =
        (const tr_op_field[]){
            {TR_TOKENS, .required = true},
            {TR_HIDDEN, .required = true},
            {TR_EXPERT_FFN, .required = true},
            {TR_EXPERTS, .required = true},
            {TR_TOP_K, .required = true},
            {TR_EP, "1"},
            {TR_EXPERT_TP, "1"},
            {TR_SCALING, "none"},
            {TR_PASS, "forward"},
            {TR_ROUTING, "balanced"},
            {0},
        },
    .answer = answer,
    .packs_fp4 = true,
};
