#include "sim/study/trace/tracks.h"

#include "model/base/integer.h"
#include "model/base/map.h"
#include "model/base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int rank;
  int64_t spans, critical_ps;
  tr_map by_name;
  TR_LIST(tr_track *) tracks;
  tr_track *passes; /* or NULL; it is not among the others */
} rank_tracks;

typedef TR_LIST(rank_tracks *) rank_list;

static rank_list gather(tr_arena *arena, const tr_trace *trace) {
  rank_list ranks = {0};
  tr_map by_rank = {arena};
  for (int64_t i = 0; i < trace->spans.count; i++) {
    const tr_span *span = &trace->spans.items[i];
    void **slot = tr_map_at(&by_rank, &span->rank, sizeof span->rank);
    if (!*slot)
      *slot = *TR_PUSH(arena, &ranks) = TR_NEW(arena, rank_tracks);
    rank_tracks *rank = *slot;
    rank->rank = span->rank;
    rank->by_name.arena = arena;
    rank->spans += !span->is_pass;
    rank->critical_ps = tr_sum(rank->critical_ps, span->critical * (span->end_ps - span->start_ps));
    slot = tr_map_at(&rank->by_name, span->track, strlen(span->track));
    if (!*slot) {
      *slot = *(span->is_pass ? &rank->passes : TR_PUSH(arena, &rank->tracks)) =
          TR_NEW(arena, tr_track);
      *(tr_track *)*slot = (tr_track){span->rank, span->track};
    }
    tr_track *track = *slot;
    TR_PUSH(arena, &track->spans)->span = span;
  }
  return ranks;
}

static int more_critical_first(const void *left, const void *right) {
  const rank_tracks *a = *(rank_tracks *const *)left, *b = *(rank_tracks *const *)right;
  if (a->critical_ps != b->critical_ps)
    return a->critical_ps > b->critical_ps ? -1 : 1;
  return a->rank - b->rank;
}

static bool carries_messages(const tr_track *track) {
  return track->spans.items[0].span->bytes > 0 || strstr(track->name, "link");
}

/* So that "worker 9" comes before "worker 10". */
static int compare_names(const char *a, const char *b) {
  size_t stem = 0;
  while (a[stem] && a[stem] == b[stem])
    stem++;
  size_t digits_a = strspn(a + stem, "0123456789"), digits_b = strspn(b + stem, "0123456789");
  return digits_a != digits_b ? (digits_a < digits_b ? -1 : 1) : strcmp(a, b);
}

static int in_display_order(const void *left, const void *right) {
  const tr_track *a = *(tr_track *const *)left, *b = *(tr_track *const *)right;
  if (a->rank != b->rank)
    return a->rank - b->rank;
  if (a->spans.items[0].span->is_pass != b->spans.items[0].span->is_pass)
    return a->spans.items[0].span->is_pass ? -1 : 1;
  if (carries_messages(a) != carries_messages(b))
    return carries_messages(a) - carries_messages(b);
  return compare_names(a->name, b->name);
}

/* Each span takes the first free lane, which needs no more lanes than spans ever run at once. */
static void assign_lanes(tr_arena *arena, tr_track *track) {
  int64_t *free_at_ps = TR_ARRAY(arena, int64_t, track->spans.count);
  for (int64_t i = 0; i < track->spans.count; i++) {
    tr_placed_span *placed = &track->spans.items[i];
    assert(placed->span->start_ps <= placed->span->end_ps);
    while (free_at_ps[placed->lane] > placed->span->start_ps)
      placed->lane++;
    free_at_ps[placed->lane] = placed->span->end_ps;
    track->lanes = (int)tr_max(track->lanes, placed->lane + 1);
  }
}

static void note(tr_arena *arena, tr_tracks *laid, const char *text) {
  *TR_PUSH(arena, &laid->notes) = text;
}

static void cut_rank(tr_arena *arena, rank_tracks *rank, const tr_trace *trace, int64_t most_tracks,
                     int64_t most_spans, tr_tracks *laid) {
  if (rank->tracks.count > most_tracks) {
    note(arena, laid,
         tr_format(arena, "Only the first %" PRId64 " of rank %d's %" PRId64 " tracks are shown.",
                   most_tracks, rank->rank, rank->tracks.count));
    rank->tracks.count = most_tracks;
  }
  if (rank->spans <= most_spans)
    return;
  const tr_span *cut = trace->spans.items;
  for (int64_t kept = 0; kept < most_spans; cut++)
    kept += cut->rank == rank->rank && !cut->is_pass;
  for (int64_t i = 0; i < rank->tracks.count; i++) {
    tr_track *track = rank->tracks.items[i];
    while (track->spans.count && track->spans.items[track->spans.count - 1].span >= cut)
      track->spans.count--;
  }
  note(arena, laid,
       tr_format(arena, "Only the first %" PRId64 " of rank %d's %" PRId64 " spans are shown.",
                 most_spans, rank->rank, rank->spans));
}

/* Returns how many ranks show theirs. */
static int64_t keep_passes(tr_arena *arena, rank_list ranks, int64_t most_tracks, tr_tracks *laid) {
  int64_t shown = 0;
  for (; shown < ranks.count && ranks.items[shown]->passes && shown < most_tracks; shown++)
    *TR_PUSH(arena, &laid->tracks) = ranks.items[shown]->passes;
  return shown;
}

static void keep_ranks(tr_arena *arena, rank_list ranks, const tr_trace *trace,
                       tr_track_limits most, tr_tracks *laid) {
  qsort(ranks.items, (size_t)ranks.count, sizeof *ranks.items, more_critical_first);
  cut_rank(arena, ranks.items[0], trace, most.tracks, most.spans, laid);
  int64_t kept = 0,
          with_passes = keep_passes(arena, ranks, most.tracks - ranks.items[0]->tracks.count, laid);
  for (int64_t spans = 0; kept < ranks.count; kept++) {
    const rank_tracks *rank = ranks.items[kept];
    spans += rank->spans;
    if (kept && (spans > most.spans || laid->tracks.count + rank->tracks.count > most.tracks ||
                 (most.one_stage && with_passes)))
      break;
    for (int64_t i = 0; i < rank->tracks.count; i++)
      if (rank->tracks.items[i]->spans.count)
        *TR_PUSH(arena, &laid->tracks) = rank->tracks.items[i];
  }
  int64_t left_out = ranks.count - tr_max(kept, with_passes);
  if (with_passes > kept)
    note(arena, laid,
         "Kernels and messages are shown for the ranks with the most time on the critical path.");
  if (left_out)
    note(arena, laid,
         tr_format(arena,
                   "%" PRId64 " of the %" PRId64 " simulated ranks are left out: those with the "
                   "least time on the critical path.",
                   left_out, ranks.count));
}

tr_tracks tr_lay_out_tracks(tr_arena *arena, const tr_trace *trace, tr_track_limits most) {
  tr_tracks laid = {0};
  rank_list ranks = gather(arena, trace);
  if (!ranks.count)
    return laid;
  if (trace->fold_factor > 1)
    note(arena, &laid,
         tr_format(arena, "Folded: each rank shown stands for %d of the %d, which behave alike.",
                   trace->fold_factor, trace->ranks));
  keep_ranks(arena, ranks, trace, most, &laid);
  if (laid.tracks.count)
    qsort(laid.tracks.items, (size_t)laid.tracks.count, sizeof *laid.tracks.items,
          in_display_order);
  for (int64_t i = 0; i < laid.tracks.count; i++)
    assign_lanes(arena, laid.tracks.items[i]);
  for (int64_t i = 0; i < trace->spans.count; i++)
    laid.end_ps = tr_max(laid.end_ps, trace->spans.items[i].end_ps);
  return laid;
}
