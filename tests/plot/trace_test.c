#include "model/base/document.h"
#include "model/base/random.h"
#include "sim/study/trace/tracks.h"
#include "tests/plot/pictures.h"

/* Each of a ring's 3 steps takes 1 us + 1 MB / 100 GB/s. */
#define RING                                                                                       \
  "sim all_gather --machine ideal --ranks 4 --bytes 4MB --algorithm ring "                         \
  "--set 'fabric.0.bandwidth=100 GB/s' --set 'fabric.0.latency=1 us' "

static const tr_node *events_of(const char *arguments) {
  tr_error error;
  outcome done = tilerank("%s --trace t.json", arguments);
  cr_assert_eq(done.status, 0, "%s", done.err);
  const tr_node *trace = tr_parse_json(test_arena(), "t.json", scratch_text("t.json"), &error);
  cr_assert(trace, "%s", error.message);
  return tr_node_get(trace, "traceEvents");
}

Test(trace, has_a_process_for_each_rank_and_a_span_for_each_message) {
  const tr_node *events = events_of(RING "--fold off");
  int processes = 0, messages = 0, critical = 0;
  for (int i = 0; i < events->children.count; i++) {
    const tr_node *event = events->children.items[i], *more = tr_node_get(event, "args");
    processes += !strcmp(text_at(event, "name"), "process_name");
    if (!tr_node_get(more, "bytes"))
      continue;
    messages++;
    critical += tr_node_get(more, "critical") != NULL;
    cr_assert_eq(number_at(more, "bytes"), 1e6);
    cr_assert_eq(number_at(event, "dur"), 11);
    cr_assert_eq(fmod(number_at(event, "ts"), 11), 0);
  }
  cr_assert(processes == 4 && messages == 12 && critical == 3);
}

Test(trace, says_what_was_folded) {
  events_of(RING);
  assert_holds(scratch_text("t.json"), "rank 0 (stands for 4 ranks)");
}

Test(trace, the_timeline_names_the_run_and_its_tracks) {
  cr_assert_eq(tilerank(RING "--fold off --timeline t.svg").status, 0);
  const char *picture = scratch_text("t.svg");
  assert_holds(picture, ": 33 µs");
  assert_holds(picture, "rank 3: ");
  assert_holds(picture, "critical path");
}

static tr_trace random_trace(int ranks, int count) {
  tr_trace trace = {.ranks = ranks, .fold_factor = 1};
  uint64_t seed = 3;
  for (int64_t i = 0; i < count; i++) {
    int rank = (int)(tr_random(&seed) % (uint64_t)ranks);
    *TR_PUSH(test_arena(), &trace.spans) = (tr_span){rank,
                                                     i % 2 ? "SMs" : "link",
                                                     "work",
                                                     TR_GEMM_TIME,
                                                     10 * i,
                                                     10 * i + 1 + (int64_t)(tr_random(&seed) % 400),
                                                     .critical = rank == ranks - 1};
  }
  return trace;
}

Test(trace, spans_of_one_lane_never_overlap) {
  tr_trace trace = random_trace(3, 600);
  tr_tracks laid = tr_lay_out_tracks(test_arena(), &trace, (tr_track_limits){100, 1000});
  int64_t spans = 0;
  for (int t = 0; t < laid.tracks.count; t++) {
    const tr_track *track = laid.tracks.items[t];
    int64_t *free_at = TR_ARRAY(test_arena(), int64_t, track->lanes);
    for (int i = 0; i < track->spans.count; i++, spans++) {
      tr_placed_span placed = track->spans.items[i];
      cr_assert_leq(free_at[placed.lane], placed.span->start_ps);
      free_at[placed.lane] = placed.span->end_ps;
    }
  }
  cr_assert_eq(spans, 600);
}

Test(trace, a_large_one_keeps_the_critical_rank_and_says_what_is_left_out) {
  tr_trace trace = random_trace(10, 600);
  tr_tracks laid = tr_lay_out_tracks(test_arena(), &trace, (tr_track_limits){4, 1000});
  cr_assert_eq(laid.tracks.count, 4);
  cr_assert_eq(laid.tracks.items[3]->rank, 9);
  assert_holds(laid.notes.items[0], "8 of the 10");
  laid = tr_lay_out_tracks(test_arena(), &trace, (tr_track_limits){4, 20});
  cr_assert_eq(laid.tracks.items[0]->spans.count + laid.tracks.items[1]->spans.count, 20);
  assert_holds(laid.notes.items[0], "first 20");
}

Test(trace, an_exchange_between_tiles_is_traffic) {
  const tr_node *events =
      events_of("sim sparse --machine ipu-bow --m 256 --k 256 --n 16 --density 0.1");
  int spreads = 0;
  for (int64_t i = 0; i < tr_node_length(events); i++) {
    if (strncmp(text_at(tr_node_item(events, i), "name"), "spread", strlen("spread")) != 0)
      continue;
    cr_assert_str_eq(text_at(tr_node_item(events, i), "cat"), "traffic");
    spreads++;
  }
  cr_assert_gt(spreads, 0);
}
