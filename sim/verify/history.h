/* A history is one unfolded walk of a plan: its events, in an order in which they can happen, and
 * which of them must come before which in every order.
 *
 * An event comes after the one before it on its stream. A call's streams start after its entry, and
 * it returns after they and its async puts have ended. A put comes after the peer's entry into the
 * call. A wait comes after the signals without which its counter cannot reach the count. */
#pragma once

#include "model/program/plan.h"

typedef struct tr_history_event tr_history_event;
typedef TR_LIST(tr_history_event *) tr_history_events;

/* The signals that one stream gives to one counter. */
typedef struct {
  tr_history_events signals;
  bool may_overtake; /* they need not arrive in this order */
} tr_source;

/* All the signals that one counter ever gets. */
typedef struct {
  TR_LIST(tr_source *) sources;
  int64_t total;
} tr_counter_signals;

/* One rank's part in one call of a plan. */
typedef struct {
  const tr_plan *plan;
  int rank;
  tr_history_event *entry;
  tr_history_event **latest; /* by stream */
  tr_history_events async_puts;
  tr_counter_signals *counters; /* by counter */
  struct tr_view *views;        /* by buffer, once a replay has bound them */
} tr_rank_call;

typedef enum {
  TR_WAIT_EVENT,
  TR_KERNEL_EVENT,
  TR_PUT_EVENT,
  TR_ENTRY_EVENT,
  TR_RETURN_EVENT
} tr_history_event_kind;

struct tr_history_event {
  tr_history_event_kind kind;
  int64_t number;     /* in the history */
  tr_rank_call *call; /* whose stream does it; NULL for the entry and the return of the root call */
  tr_cursor at;
  tr_rank_call *other; /* a put's peer, or the call that is entered or returns */

  tr_wait wait;
  const tr_kernel *kernel;
  bool accumulate;
  int operand_count;
  const tr_region *operands;

  tr_history_events after; /* directly; a wait's first is its stream's */
  int64_t search;          /* the latest that found it */
};

typedef struct {
  tr_arena *arena;
  tr_history_events events;
  TR_LIST(tr_source *) sources;

  /* The latest search: its number, its start, and the events that it has found but not followed. */
  int64_t search;
  const tr_history_event *searched;
  tr_history_events unsearched, set_aside;
} tr_history;

/* Fails if the plan cannot finish. */
bool tr_record_history(tr_arena *arena, const tr_plan *plan, tr_history *history, tr_error *error);

/* Puts each wait after the signals that it guarantees. */
void tr_order_waits(tr_history *history);

/* Is `earlier` the same event, or over before `later` starts in every order? */
bool tr_precedes(tr_history *history, const tr_history_event *earlier, tr_history_event *later);

/* Such as "the put of rank 3 (all_gather, stream 0, step 2)". */
const char *tr_describe_event(tr_arena *arena, const tr_history_event *event);
