/* The engine times a plan on a cluster. It knows no algorithm.
 *
 * The order of events. Time is an integer, and every duration is at least one picosecond. An
 * instant has three phases:
 *   1. Everything that ends now ends, and every action that this frees starts.
 *   2. The links that changed are shared out.
 *   3. The chips that changed are shared out. Kernels go by the instant when they became ready,
 *      then by their stream's number, the outermost call's first.
 * Nothing in phase 1 competes for anything, so its own order (last in, first out) affects no
 * result, and no tie is broken by a rank's number. Folded and unfolded runs therefore agree to the
 * picosecond. */
#pragma once

#include "model/program/plan.h"
#include "sim/engine/trace.h"

/* A run's limit, about a minute of work. An event is an action that starts, or one flow on one
 * shared link each time that is shared out. */
enum { TR_MOST_EVENTS = 2000000000 };

typedef struct {
  bool fold;
  bool sustained; /* kernels run at the chip's power-limited rate from their start */
  bool trace;
  int64_t most_events; /* 0 takes TR_MOST_EVENTS */
  /* Unless it is NULL, this is told the simulated time every few milliseconds of work. */
  void (*report)(void *context, int64_t now_ps);
  void *context;
} tr_engine_options;

typedef struct {
  tr_hop hop;
  double wire_bytes;
} tr_link_load;

typedef struct {
  int64_t time_ps;
  int last_rank;                      /* the one that ends last; the lowest in a tie */
  int64_t spent_ps[TR_ACCOUNT_COUNT]; /* on that rank; they add up to the time */
  int64_t memory_bound_ps;            /* summed over its kernels */
  int64_t messages;                   /* with data, between all ranks */
  double received_bytes;              /* of payload, by all ranks */
  int64_t peak_bytes;                 /* on the worst rank */
  TR_LIST(tr_link_load) links;        /* each that was used, one for those folded together */
  int fold_factor;
  const tr_trace *trace;
} tr_outcome;

/* Runs the root's plan on every one of its groups at once. The outcome lives in `arena`. */
bool tr_simulate(tr_arena *arena, const tr_cluster *cluster, const tr_callee *root,
                 tr_engine_options options, tr_outcome *outcome, tr_error *error);

tr_summary tr_summarise(const tr_outcome *outcome, int ranks);
