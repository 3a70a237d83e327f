/* An all-to-all from a traffic matrix, with every message sent at once. A buffer's rows are bytes:
 * a rank's messages lie in it in the order of their peers. */
#include "sim/schedule/collective/algorithm.h"

#include <inttypes.h>

typedef struct {
  int64_t first_entry, arrivals;
  int64_t sent_bytes, received_bytes;
} rank_traffic;

typedef struct {
  tr_collective_plan base;
  rank_traffic *ranks; /* one more than there are, which ends the last one's entries */
  int64_t *landings;   /* by entry: the row in the receiver's buffer */
} uneven;

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const uneven *self = (const uneven *)plan;
  const rank_traffic *own = &self->ranks[at.rank];
  if (at.step > 0)
    return false;
  TR_RESERVE(batch->arena, &batch->actions, own[1].first_entry - own[0].first_entry + 1);
  for (int64_t i = own[0].first_entry, sent = 0; i < own[1].first_entry; i++) {
    tr_entry entry = self->base.spec.matrix->list.items[i];
    if (entry.value)
      tr_put(batch, (int)entry.col, 0, (double)entry.value,
             tr_rows(plan, TR_DATA, (tr_piece){sent, entry.value}),
             tr_rows(plan, TR_RECEIVED, (tr_piece){self->landings[i], entry.value}))
          ->async = true;
    sent += entry.value;
  }
  return tr_await(batch, 0, own->arrivals);
}

static void tabulate(uneven *self, const tr_entries *matrix) {
  tr_plan *plan = &self->base.plan;
  tr_buffer *buffers = plan->buffers;
  buffers[TR_DATA].rows = buffers[TR_RECEIVED].rows = 0;
  for (int64_t i = 0; i < matrix->list.count; i++) {
    tr_entry entry = matrix->list.items[i];
    rank_traffic *from = &self->ranks[entry.row], *to = &self->ranks[entry.col];
    from[1].first_entry++;
    to->arrivals += entry.value > 0;
    self->landings[i] = to->received_bytes;
    from->sent_bytes = tr_sum(from->sent_bytes, entry.value);
    to->received_bytes = tr_sum(to->received_bytes, entry.value);
    buffers[TR_DATA].rows = tr_max(buffers[TR_DATA].rows, from->sent_bytes);
    buffers[TR_RECEIVED].rows = tr_max(buffers[TR_RECEIVED].rows, to->received_bytes);
  }
  for (int rank = 0; rank < plan->ranks; rank++) {
    plan->transport.lanes = (int)tr_max(plan->transport.lanes, self->ranks[rank + 1].first_entry);
    self->ranks[rank + 1].first_entry += self->ranks[rank].first_entry;
  }
}

const tr_collective_plan *tr_build_uneven(tr_site site, const tr_collective_plan *start,
                                          tr_error *error) {
  const tr_entries *matrix = start->spec.matrix;
  int ranks = start->plan.ranks;
  if (tr_max(matrix->rows, matrix->cols) > ranks) {
    tr_impossible(error, "matrix: it names rank %" PRId64 ", but there are only ranks 0 to %d",
                  tr_max(matrix->rows, matrix->cols) - 1, ranks - 1);
    return NULL;
  }
  uneven *self = TR_NEW(site.arena, uneven);
  *self = (uneven){*start, TR_ARRAY(site.arena, rank_traffic, ranks + 1),
                   TR_ARRAY(site.arena, int64_t, matrix->list.count)};
  tr_plan *plan = &self->base.plan;
  tabulate(self, matrix);
  plan->streams = plan->counters = 1;
  plan->emit = emit;
  plan->transport.point_to_point = true;
  plan->transport.bytes = self->base.spec.bytes = (double)plan->buffers[TR_DATA].rows;
  plan->transport.own_bytes = 0;
  plan->transport.piece_bytes = plan->transport.bytes / (double)tr_max(plan->transport.lanes, 1);
  plan->estimate =
      tr_then(tr_estimate_launch(site, plan), tr_estimate_round(site, plan, 0).summary);
  return &self->base;
}
