/* The proof of a step must catch each part that is taken out of the lowered step. */
#include "sim/schedule/step/read/toy.h"
#include "sim/schedule/step/recompute.h"
#include "tests/step/steps.h"

typedef struct {
  tr_site site;
  tr_step step;
  tr_pieces *pieces;
} subject;

/* Two stages of a 2.5d grid, or of two ranks in 1d, with two replicas. */
static subject small_step(bool has_depth) {
  static tr_cluster cluster;
  static tr_map memo;
  tr_error error;
  int tp = has_depth ? 8 : 2;
  subject s = {{test_arena(), &cluster, {1, 4 * tp}, .memo = &memo},
               {{{4, 64, 128, 4, 4, 16, 32, 16, .activation = TR_SWIGLU},
                 16,
                 4,
                 TR_BF16,
                 has_depth ? TR_MODE_2_5D : TR_MODE_1D,
                 tp,
                 has_depth ? 2 : 0,
                 TR_SCHEDULE_SERIAL,
                 TR_ALONE,
                 .sequence_parallel = !has_depth,
                 .software = {.joins_projections = true, .prefetch = 1}},
                .pipeline = {0, 2, 1, 3},
                .zero = 1,
                .shard_size = 2,
                .grad_overlap = 1}};
  memo = (tr_map){test_arena()};
  cr_assert(tr_place(test_arena(), IDEAL, (tr_placement){4 * tp}, &cluster, &error));
  cr_assert(
      tr_make_mesh(4 * tp, (tr_mesh_sizes){tp, 1, 2, 1, tp}, TR_TP_DP_PP, &s.step.mesh, &error));
  s.pieces = tr_open_pieces(s.site, &s.step.sharded, &error);
  cr_assert(s.pieces, "%s", error.message);
  return s;
}

static tr_lowering *lowered(subject *s) {
  tr_error error;
  tr_lowering *lowering = tr_lower_step(&s->step, s->pieces, &error);
  cr_assert(lowering, "%s", error.message);
  return lowering;
}

static bool holds(const subject *s, const tr_lowering *lowering) {
  tr_error error;
  tr_proof *proof = tr_step_proof(s->site, lowering, &error);
  cr_assert(proof, "%s", error.message);
  return tr_prove(proof, &error);
}

Test(step_proof, it_catches_each_backward_gemm_that_is_removed) {
  subject s = small_step(false);
  const tr_lowering *lowering = lowered(&s);
  const tr_graph *layer = tr_graph_of(s.pieces, TR_LAYER_UNIT);
  int removed = 0;
  cr_assert(holds(&s, lowering));
  for (int64_t i = 0; i < layer->nodes.count; i++) {
    tr_graph_node *node = layer->nodes.items[i];
    tr_step_task kept = node->both_gradients;
    if (!tr_has_task(&kept))
      continue;
    node->both_gradients = (tr_step_task){0};
    cr_assert_not(holds(&s, lowering), "%s", node->name);
    node->both_gradients = kept;
    removed++;
  }
  cr_assert_eq(removed, 4);
}

/* The first sum is over 2.5d's depth, or of the norms' weights over the tensor group. */
Test(step_proof, it_catches_a_sum_that_is_missing_or_done_twice) {
  for (int i = 0; i < 4; i++) {
    subject s = small_step(i % 2);
    const tr_lowering *lowering = lowered(&s);
    cr_assert(holds(&s, lowering));
    tr_transfers *sums = &lowering->parts->buckets.items[0]->sums;
    cr_assert_eq(sums->count, 2);
    sums->items[2] = sums->items[1];
    sums->items[i < 2 ? 0 : 1] = sums->items[i < 2 ? 1 : 0];
    sums->count = i < 2 ? 1 : 3;
    cr_assert_not(holds(&s, lowering));
  }
}

Test(step_proof, it_catches_weights_that_are_not_gathered) {
  subject s = small_step(false);
  const tr_lowering *lowering = lowered(&s);
  lowering->parts->buckets.items[1]->gathers.count = 0;
  cr_assert_not(holds(&s, lowering));
}

Test(step_proof, every_proof_says_what_it_ran) {
  const char *const cases[][2] = {
      {"op=all_reduce ranks=4 bytes=1024", "timed plan"},
      {"op=gemm m=4096 n=4096 k=4096", "smaller shape"},
      {"op=step layers=2 hidden=64 ffn=64 heads=2 vocab=8 seq=8 ranks=1 global_batch=1",
       "toy model"}};
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_answer answer = ask(IDEAL, "%s verify", cases[i][0]);
    cr_assert_str_eq(tr_text(&answer.row, TR_VERIFIED_ON), cases[i][1]);
  }
}
