/* The walker expands calls, keeps the counters, and hands out each action when its waits are over.
 * It knows nothing of time: the engine and the verifier both drive it, so the schedule that is
 * proved is the one that is timed. A driver repeats:
 *
 *   stream = tr_walker_next()      an action may start, or a call has `returned`
 *   tr_walker_begin(&ticket)       for all but a call, which it starts with tr_walker_enter()
 *   tr_walker_end(&ticket)         at once or later; also for a call that has returned
 *
 * A put that repeats may instead run as a train, which spares its further steps all that:
 *
 *   tr_walker_make_train(&train)   before it begins
 *   tr_walker_repeat(&train)       in place of the end, while any are left
 *   tr_walker_next_repeat()        a train whose next put may start
 *
 * Memory follows the calls that are open, not the actions. */
#pragma once

#include "model/base/cache_line.h"
#include "model/program/plan.h"

typedef struct tr_frame tr_frame;
typedef struct tr_stream tr_stream;

struct tr_stream {
  tr_frame *frame;
  const tr_action *action; /* the one in hand; NULL between two */
  tr_stream *next;         /* among the runnable, or among the waiters for one thing */
  int64_t awaited;         /* the count that it waits for */
  tr_batch batch;
  int64_t step, taken; /* the next step to emit; the actions taken from the batch */
  int id;
  bool returned; /* the call in hand has ended */
  /* Orders a rank's streams in the same way on every rank; low goes first. The streams of a call
   * divide the range that starts at their caller's. */
  uint64_t priority, priority_range;
  int64_t cause;       /* the walker's `cause` when it last became runnable */
  const tr_mark *mark; /* the driver's: the latest of this stream, or NULL */
  void *cache;         /* the driver's; it outlives the call */
};

typedef struct tr_train tr_train;

typedef struct {
  _Alignas(TR_CACHE_LINE / 2) int64_t value;
  tr_stream *waiters;
  int64_t least_awaited; /* by those, if there are any */
  tr_train *trains;      /* that wait for it */
} tr_counter;

/* A put and its repeats. */
struct tr_train {
  tr_train *next; /* among those that are due, or that wait for one counter */
  int left;       /* the repeats that have not started */
  int wait_count;
  tr_counter *arrivals; /* the peer's */
  struct {
    tr_counter *counter;
    int64_t beyond; /* the next put waits for this count less `left` */
  } waits[TR_MAX_WAITS];
  tr_stream *stream;
};

/* One call of a plan by one group. */
typedef struct tr_invocation {
  const tr_plan *plan;
  int first, stride;           /* the members' ranks */
  int first_slot, slot_stride; /* and the slots of those that are simulated */
  int frame_count, unentered, unfinished;
  tr_frame *frames;
  void **pool;                         /* the list of spares that it joins when it ends */
  struct tr_invocation *spare, *older; /* the next in that list; the next among all ever made */
} tr_invocation;

/* One rank's part in an invocation. */
struct tr_frame {
  tr_invocation *invocation;
  int rank, slot, index; /* in the cluster; among the representatives; in the group */
  int pending;           /* streams and async puts that have not ended */
  tr_stream *caller;     /* NULL until the rank has entered */
  tr_stream *senders;    /* peers' streams that wait for it to enter */
  tr_stream *streams;
  tr_counter *counters;
  void *data; /* the driver's */
};

typedef struct {
  tr_arena *arena;
  const tr_fold *fold;
  int slot_count;
  int *slots;    /* by rank */
  tr_plan world; /* calls the root, so that every frame has a caller */
  tr_invocation *top, *newest;
  tr_stream *runnable;
  tr_train *due;
  tr_map forming; /* invocations that some members have yet to enter */
  tr_map pools;
  int64_t cause; /* the driver's name for what is happening now */
} tr_walker;

/* What it takes to complete an action after its stream has moved on. */
typedef struct {
  tr_stream *stream; /* NULL for an async put */
  tr_frame *frame, *peer;
  int signal, peer_signal;
} tr_ticket;

tr_walker *tr_walker_new(tr_arena *arena, int ranks, const tr_fold *fold, const tr_callee *root);

/* NULL when nothing can start until some action ends. */
tr_stream *tr_walker_next(tr_walker *walker);
void tr_walker_begin(tr_walker *walker, tr_stream *stream, tr_ticket *ticket);
void tr_walker_end(tr_walker *walker, const tr_ticket *ticket);
tr_frame *tr_walker_enter(tr_walker *walker, tr_stream *stream);

void tr_walker_make_train(tr_walker *walker, tr_stream *stream, tr_train *train);
void tr_walker_repeat(tr_walker *walker, tr_train *train);

static inline tr_train *tr_walker_next_repeat(tr_walker *walker) {
  tr_train *train = walker->due;
  if (train) {
    walker->due = train->next;
    train->left--;
  }
  return train;
}

/* The frame of the member's representative. */
static inline tr_frame *tr_peer_frame(const tr_walker *walker, const tr_invocation *of, int index) {
  int offset = walker->slots[of->first + index * of->stride] - of->first_slot;
  return &of->frames[of->slot_stride == 1 ? offset : offset / of->slot_stride];
}

/* Once nothing runs any more: has every rank finished? If not, says who waits for whom. */
bool tr_walker_finished(tr_walker *walker, tr_error *error);
