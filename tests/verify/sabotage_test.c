/* The verifier must catch one small fault, wherever in a real schedule it is planted. */
#include "sim/ops/collective/proof.h"
#include "sim/ops/matmul/proof.h"
#include "tests/engine/script.h"

typedef enum { DROP_WAIT, SHIFT_ROW, FORGET_TO_ADD, REPEAT_ONCE_MORE } fault_kind;

/* The fault goes to one action of one rank. */
static struct {
  bool (*emit)(const tr_plan *plan, tr_cursor at, tr_batch *batch); /* the honest one */
  fault_kind kind;
  tr_cursor at;
  int action, index; /* in the step; of the wait or the operand */
  bool planted;
} fault;

static bool plant(tr_action *action) {
  if (fault.kind == DROP_WAIT && fault.index < action->wait_count) {
    action->after[fault.index] = action->after[--action->wait_count];
    return true;
  }
  if (fault.kind == SHIFT_ROW && fault.index < action->operand_count) {
    action->operands[fault.index].row += action->operands[fault.index].row ? -1 : 1;
    return true;
  }
  if (fault.kind == FORGET_TO_ADD && !fault.index && action->kind == TR_DO_PUT &&
      action->accumulate) {
    action->accumulate = false;
    return true;
  }
  if (fault.kind == REPEAT_ONCE_MORE && !fault.index && action->kind == TR_DO_PUT) {
    action->repeats++;
    return true;
  }
  return false;
}

/* Any fault also breaks a put's repeats, which would hide whether it shows by itself. */
static bool emit_with_fault(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  bool more = fault.emit(plan, at, batch);
  for (int64_t i = 0; fault.kind != REPEAT_ONCE_MORE && i < batch->actions.count; i++)
    if (batch->actions.items[i].kind == TR_DO_PUT)
      batch->actions.items[i].repeats = 0;
  if (more && at.rank == fault.at.rank && at.stream == fault.at.stream &&
      at.step == fault.at.step && fault.action < batch->actions.count)
    fault.planted = plant(&batch->actions.items[fault.action]);
  return more;
}

typedef struct {
  int planted, caught;
} score;

static void try_step(tr_plan *plan, tr_proof *proof, int actions, score *s) {
  for (fault.action = 0; fault.action < actions; fault.action++)
    for (fault.index = 0, fault.planted = true; fault.planted; fault.index++) {
      tr_error error;
      fault.planted = false;
      plan->emit = emit_with_fault;
      bool proved = tr_prove(proof, &error);
      plan->emit = fault.emit;
      cr_assert(proved || fault.planted, "%s", error.message);
      s->planted += fault.planted;
      s->caught += !proved;
    }
}

/* Plants the fault in each place in turn, in the plan and in all that it calls. */
static score sabotage(const tr_plan *honest, tr_proof *proof, fault_kind kind, score s) {
  tr_plan *plan = (tr_plan *)honest;
  tr_batch batch = {test_arena()};
  fault.emit = plan->emit;
  fault.kind = kind;
  tr_cursor *at = &fault.at;
  for (at->rank = 0; at->rank < plan->ranks; at->rank++)
    for (at->stream = 0; at->stream < plan->streams; at->stream++)
      for (at->step = 0; batch.actions.count = 0, plan->emit(plan, *at, &batch); at->step++)
        try_step(plan, proof, (int)batch.actions.count, &s);
  for (const tr_callee *callee = plan->callees; callee; callee = callee->next)
    s = sabotage(callee->plan, proof, kind, s);
  return s;
}

#define assert_all_caught(result, places)                                                          \
  do {                                                                                             \
    score s = result;                                                                              \
    cr_assert(s.planted == (places) && s.caught == s.planted, "caught %d of %d", s.caught,         \
              s.planted);                                                                          \
  } while (0)

enum { RANKS = 4 };

static tr_site site(void) {
  return site_of(built_in_machine("ideal"), (tr_placement){RANKS});
}

static score sabotage_collective(tr_collective_kind kind, tr_algorithm algorithm, fault_kind what) {
  tr_error error;
  const tr_collective_plan *built =
      tr_plan_collective(site(), (tr_collective){kind, 9, 2, 2, .algorithm = algorithm}, &error);
  cr_assert(built, "%s", error.message);
  return sabotage(&built->plan, tr_collective_proof(test_arena(), built), what, (score){0});
}

/* A rank waits once for each message that it receives. */
Test(sabotage, every_wait_of_a_ring_is_missed) {
  int steps = RANKS - 1;
  assert_all_caught(sabotage_collective(TR_ALL_GATHER, TR_ALGORITHM_RING, DROP_WAIT),
                    RANKS * steps);
  assert_all_caught(sabotage_collective(TR_REDUCE_SCATTER, TR_ALGORITHM_RING, DROP_WAIT),
                    RANKS * steps);
  assert_all_caught(sabotage_collective(TR_ALL_REDUCE, TR_ALGORITHM_RING, DROP_WAIT),
                    RANKS * 2 * steps);
}

Test(sabotage, both_waits_of_a_direct_all_reduce_are_missed) {
  assert_all_caught(sabotage_collective(TR_ALL_REDUCE, TR_ALGORITHM_DIRECT, DROP_WAIT), RANKS * 2);
}

Test(sabotage, every_wrong_offset_in_a_ring_shows) {
  assert_all_caught(sabotage_collective(TR_ALL_REDUCE, TR_ALGORITHM_RING, SHIFT_ROW),
                    RANKS * 2 * (RANKS - 1) * 2);
}

Test(sabotage, a_copy_in_place_of_a_sum_shows) {
  assert_all_caught(sabotage_collective(TR_ALL_REDUCE, TR_ALGORITHM_RING, FORGET_TO_ADD),
                    RANKS * (RANKS - 1));
}

Test(sabotage, a_put_that_claims_a_repeat_too_many_shows) {
  assert_all_caught(sabotage_collective(TR_ALL_REDUCE, TR_ALGORITHM_RING, REPEAT_ONCE_MORE),
                    RANKS * 2 * (RANKS - 1));
}

static score sabotage_matmul(tr_shape_op kind, fault_kind what) {
  tr_error error;
  const tr_overlap_plan *built = tr_plan_overlap(
      site(), (tr_overlap){kind, {8, 12, 16}, .schedule = TR_SCHEDULE_RING}, &error);
  cr_assert(built, "%s", error.message);
  return sabotage(&built->plan, tr_matmul_proof(test_arena(), built), what, (score){0});
}

/* Each GEMM but the first waits for its shard, and so does each put but the first. */
Test(sabotage, every_wait_of_a_ring_ag_matmul_is_missed) {
  assert_all_caught(sabotage_matmul(TR_SHAPE_AG_MATMUL, DROP_WAIT), RANKS * (2 * RANKS - 3));
}

/* Each put waits for its sum, and each sum for its put. */
Test(sabotage, every_wait_of_a_ring_matmul_rs_is_missed) {
  assert_all_caught(sabotage_matmul(TR_SHAPE_MATMUL_RS, DROP_WAIT), RANKS * 2 * (RANKS - 1));
}

Test(sabotage, every_wrong_offset_in_a_ring_matmul_shows) {
  score gather = sabotage_matmul(TR_SHAPE_AG_MATMUL, SHIFT_ROW);
  score scatter = sabotage_matmul(TR_SHAPE_MATMUL_RS, SHIFT_ROW);
  cr_assert(gather.planted > 50 && gather.caught == gather.planted);
  cr_assert(scatter.planted > 50 && scatter.caught == scatter.planted);
}
