/* The proof of a step has parts: projections and dispatches as their own ops prove them, ring
 * attention on a cell for each block, and the step's own plan as toy.h says. */
#include "sim/ops/linear/proof.h"

#include "sim/ops/experts/proof.h"
#include "sim/ops/step/step.h"
#include "sim/schedule/step/blocks/expert_tasks.h"
#include "sim/schedule/step/blocks/ring_attention.h"
#include "sim/schedule/step/read/toy.h"

/* ---- Projections */

static bool prove_projection(tr_job *job, const tr_graph_node *node, bool splits, tr_error *error) {
  const tr_step_task *backward = splits ? &node->input_gradient : &node->both_gradients;
  tr_stack spec = {*tr_projection_of(backward), .forward = true, .backward = true};
  spec.first.accumulate = false;
  tr_job of_its_group = *job;
  of_its_group.group = node->forward.group;
  of_its_group.options.explain = false;
  const tr_stack_plan *timed = tr_plan_stack(tr_job_site(&of_its_group), spec, NULL, error);
  return (timed && tr_verify_stack(&of_its_group, timed, error)) ||
         tr_error_at(error, "%s", node->name);
}

/* ---- Ring attention */

static void pose_ring(tr_arena *arena, tr_proof *proof, int ranks, bool backward) {
  tr_matrix q = tr_random_matrix(arena, ranks, 1, 1), kv = tr_random_matrix(arena, ranks, 1, 2);
  tr_matrix out = tr_zero_matrix(arena, 1, 1), kv_gradient = tr_zero_matrix(arena, 1, 1);
  double all_q = 0, all_kv = 0;
  for (int rank = 0; rank < ranks; rank++) {
    all_q += *tr_cell(q, rank, 0);
    all_kv += *tr_cell(kv, rank, 0);
  }
  for (int rank = 0; rank < ranks; rank++) {
    *out.cells = all_kv * (backward ? 1 : *tr_cell(q, rank, 0));
    *kv_gradient.cells = all_q * *tr_cell(kv, rank, 0);
    tr_proof_give(proof, rank, TR_RING_Q, 0, tr_submatrix(q, rank, 0, 1, 1));
    tr_proof_give(proof, rank, TR_RING_KV, 0,
                  tr_submatrix(kv, tr_wrap(rank - backward, ranks), 0, 1, 1));
    tr_proof_give(proof, rank, TR_RING_OUT, 0, tr_zero_matrix(arena, 1, 1));
    tr_proof_expect(proof, rank, TR_RING_OUT, 0, out);
    if (backward)
      tr_proof_expect(proof, rank, TR_RING_KV_GRADIENT, 0, kv_gradient);
  }
}

static bool prove_ring(tr_job *job, const tr_step_task *task, bool backward, tr_error *error) {
  enum { MOST_RANKS = 8 };
  tr_site site;
  if (!tr_job_proof_site(job, (int)tr_min(task->group.size, MOST_RANKS), &site, error))
    return false;
  const tr_plan *plan = task->planner(site, task->spec, error);
  if (!plan)
    return false;
  tr_proof *proof = tr_proof_new(job->arena, plan);
  pose_ring(job->arena, proof, plan->ranks, backward);
  return tr_job_prove(job, proof, NULL, error);
}

/* ---- Dispatch and combine */

static bool prove_dispatch(tr_job *job, const tr_step_task *task, bool *proved, tr_error *error) {
  const tr_dispatch *spec = tr_dispatch_of(task);
  if (!spec || proved[spec->combine])
    return true;
  proved[spec->combine] = true;
  tr_job of_its_group = *job;
  of_its_group.group = task->group;
  of_its_group.options.explain = false;
  const tr_dispatch_plan *timed = tr_plan_dispatch(tr_job_site(&of_its_group), *spec, error);
  return timed && tr_verify_dispatch(&of_its_group, timed, error);
}

/* ---- The step */

/* Projections of one style on one group differ only in their sizes, which a proof shrinks anyway.
 */
static bool prove_tasks(tr_job *job, tr_pieces *pieces, bool splits, tr_error *error) {
  bool proved[2][2] = {0}, dispatched[2] = {0};
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++) {
    const tr_graph *graph = pieces->units[unit].count ? tr_graph_of(pieces, unit) : NULL;
    for (int64_t i = 0; graph && i < graph->nodes.count; i++) {
      const tr_graph_node *node = graph->nodes.items[i];
      const tr_linear *layer = tr_projection_of(&node->both_gradients);
      bool *done = layer ? &proved[layer->style][node->forward.group.size > 1] : NULL;
      if (done && !*done && !(*done = prove_projection(job, node, splits, error)))
        return false;
      if (!prove_dispatch(job, &node->forward, dispatched, error))
        return false;
      if (tr_is_ring_attention(&node->forward) &&
          !(prove_ring(job, &node->forward, false, error) &&
            prove_ring(job, &node->input_gradient, true, error)))
        return false;
    }
  }
  return true;
}

bool tr_verify_step(tr_job *job, const tr_step *step, tr_error *error) {
  tr_step small = tr_shrink_step(step);
  tr_site site;
  tr_pieces *pieces = tr_open_pieces(tr_job_site(job), &step->sharded, error);
  const tr_lowering *lowering = pieces ? tr_lower_step(&small, pieces, error) : NULL;
  if (!lowering || !tr_job_proof_site(job, tr_step_ranks(&small), &site, error))
    return false;
  tr_proof *proof = tr_step_proof(site, lowering, error);
  if (!proof || !tr_job_prove(job, proof, NULL, error) ||
      !prove_tasks(job, pieces, lowering->order->splits, error))
    return false;
  tr_set_text(job->row, TR_VERIFIED_ON, "toy model");
  tr_job_note(
      job,
      "verify ran the timed operations, with a small routine in place of each, on %d ranks, %d "
      "stages, "
      "%d layers and %d microbatches. It proved the projections%s%s on small shapes. What the "
      "other "
      "kernels compute, and the trade of a tied embedding, are only timed.",
      tr_step_ranks(&small), small.pipeline.pp, small.sharded.model.layers,
      small.pipeline.microbatches, step->sharded.expert.size > 1 ? " and the dispatch" : "",
      step->sharded.context.size > 1 && step->sharded.cp_mode == TR_CP_RING ? " and ring attention"
                                                                            : "");
  return true;
}
