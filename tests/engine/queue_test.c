/* The event queue against a plain search for the earliest. */
#include "sim/engine/queue.h"
#include "tests/engine/script.h"

/* The events start together, far ahead, so that they share a slot. */
typedef struct {
  int events;
  int usual_bits, rare_bits; /* of a delay; narrow ones often coincide, and rare ones stand out */
} workload;

static int64_t draw_delay(uint64_t *state, workload of) {
  int bits = draw(state, 0, 99) ? of.usual_bits : of.rare_bits;
  return 1 + (int64_t)(tr_random(state) >> (64 - bits));
}

static int64_t earliest_of(const int64_t *due_ps, int count) {
  int64_t earliest_ps = INT64_MAX;
  for (int i = 0; i < count; i++)
    earliest_ps = due_ps[i] ? tr_min(earliest_ps, due_ps[i]) : earliest_ps;
  return earliest_ps;
}

static void check_order(uint64_t state, workload of) {
  tr_queue *queue = TR_NEW(test_arena(), tr_queue);
  tr_event *events = TR_ARRAY(test_arena(), tr_event, of.events);
  int64_t *due_ps = TR_ARRAY(test_arena(), int64_t, of.events);
  int changes_left = 2 * of.events;
  queue->arena = test_arena();
  for (int i = 0; i < of.events; i++)
    tr_queue_push(queue, &events[i], due_ps[i] = ((int64_t)1 << 54) + draw_delay(&state, of));
  while (tr_queue_advance(queue))
    for (tr_event *event; (event = tr_queue_pop(queue));) {
      if (queue->now_ps != due_ps[event - events] ||
          queue->now_ps != earliest_of(due_ps, of.events))
        cr_assert_fail("an event fired out of turn");
      due_ps[event - events] = 0;
      if (changes_left-- <= 0)
        continue;
      int cancelled = draw(&state, 0, of.events - 1), moved = draw(&state, 0, of.events - 1);
      tr_queue_cancel(&events[cancelled]);
      due_ps[cancelled] = 0;
      tr_queue_push(queue, &events[moved], due_ps[moved] = queue->now_ps + draw_delay(&state, of));
    }
  cr_assert_eq(earliest_of(due_ps, of.events), INT64_MAX, "an event never fired");
}

Test(queue, events_fire_in_order_and_only_at_their_latest_time) {
  const int counts[] = {5, 200, 1500}, bits[] = {2, 9, 20, 50};
  for (int count = 0; count < TR_COUNT(counts); count++)
    for (int usual = 0; usual < TR_COUNT(bits); usual++)
      for (int rare = usual; rare < TR_COUNT(bits); rare++)
        check_order((uint64_t)rare, (workload){counts[count], bits[usual], bits[rare]});
}
