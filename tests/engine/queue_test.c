/* The timing wheel against a plain search for the earliest. */
#include "sim/engine/queue.h"
#include "tests/engine/script.h"

enum { EVENTS = 3000 };

/* Times lie from a picosecond to hours ahead, and those of a narrow run often coincide. */
static int64_t draw_time(uint64_t *state, const tr_queue *queue, int widest_bits) {
  return queue->now_ps + 1 + (int64_t)(tr_random(state) >> (64 - draw(state, 1, widest_bits)));
}

static int64_t earliest_of(const int64_t *due_ps) {
  int64_t earliest_ps = INT64_MAX;
  for (int i = 0; i < EVENTS; i++)
    earliest_ps = due_ps[i] ? tr_min(earliest_ps, due_ps[i]) : earliest_ps;
  return earliest_ps;
}

static void check_order(uint64_t state, int widest_bits) {
  tr_queue *queue = TR_NEW(test_arena(), tr_queue);
  tr_event *events = TR_ARRAY(test_arena(), tr_event, EVENTS);
  int64_t *due_ps = TR_ARRAY(test_arena(), int64_t, EVENTS);
  int changes_left = EVENTS;
  queue->arena = test_arena();
  for (int i = 0; i < EVENTS; i++)
    tr_queue_push(queue, &events[i], due_ps[i] = draw_time(&state, queue, widest_bits));
  while (tr_queue_advance(queue))
    for (tr_event *event; (event = tr_queue_pop(queue));) {
      if (queue->now_ps != due_ps[event - events] || queue->now_ps != earliest_of(due_ps))
        cr_assert_fail("an event fired out of turn");
      due_ps[event - events] = 0;
      if (changes_left-- <= 0)
        continue;
      int cancelled = draw(&state, 0, EVENTS - 1), moved = draw(&state, 0, EVENTS - 1);
      tr_queue_cancel(&events[cancelled]);
      due_ps[cancelled] = 0;
      tr_queue_push(queue, &events[moved], due_ps[moved] = draw_time(&state, queue, widest_bits));
    }
  cr_assert_eq(earliest_of(due_ps), INT64_MAX, "an event never fired");
}

Test(queue, events_fire_in_order_and_only_at_their_latest_time) {
  for (int widest_bits = 2; widest_bits < 56; widest_bits += 10)
    check_order((uint64_t)widest_bits, widest_bits);
}
