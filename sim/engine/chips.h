/* The chips: kernels that share a chip's units and memory bandwidth, and each rank's accounts.
 *
 * Communication goes first: it holds its units, and its flows' use of the memory slows kernels.
 * Those get the units that they ask for, the oldest first, and split the bandwidth in
 * proportion. A kernel keeps the fraction that it has done, and is priced again when its grant
 * changes. */
#pragma once

#include "model/base/map.h"
#include "model/cost/kernel_cost.h"
#include "sim/engine/queue.h"

/* What is worked out once for each kernel of a plan. */
typedef struct {
  const tr_kernel *kernel;
  tr_demand demand;
  double lone_s;            /* its body on an idle chip */
  double memory_dependence; /* as interference.h defines it */
} tr_priced_kernel;

/* The owner sets the event's handler, which must call tr_chips_remove, and the next two. */
typedef struct tr_running_kernel {
  tr_event event; /* fires when it is done */
  const tr_priced_kernel *priced;
  uint64_t priority; /* among kernels that become ready in the same instant */

  struct tr_running_kernel *next;
  tr_grant grant;
  double slowdown;      /* by the flows' use of the memory */
  double left, body_ps; /* the fraction to do at `since_ps`; the whole at this grant */
  int64_t ready_ps, started_ps, since_ps;
} tr_running_kernel;

typedef struct {
  tr_running_kernel *kernels; /* in the order of their claims */
  int64_t held_units, traffic_rate;
  bool changed;

  int open[TR_ACCOUNT_COUNT];
  tr_account charged; /* since `charged_ps` */
  int64_t charged_ps, spent_ps[TR_ACCOUNT_COUNT];
  int64_t memory_bound_ps, end_ps;
  int64_t memory_bytes, allocated_ps, peak_bytes;
} tr_chip_state;

typedef struct {
  tr_queue *queue;
  const tr_chip *chip;
  bool sustained;
  tr_chip_state *states; /* by slot */
  TR_LIST(tr_chip_state *) changed;
  tr_map prices; /* of each kernel, and of each at a lesser grant */
} tr_chips;

const tr_priced_kernel *tr_chips_price(tr_chips *chips, const tr_kernel *kernel);
void tr_chips_add(tr_chips *chips, tr_chip_state *state, tr_running_kernel *kernel);
void tr_chips_remove(tr_chips *chips, tr_chip_state *state, tr_running_kernel *kernel);

/* Negative amounts give back. */
void tr_chips_hold(tr_chips *chips, tr_chip_state *state, int64_t units);
void tr_chips_allocate(const tr_chips *chips, tr_chip_state *state, int64_t bytes);

/* Opens (+1) or closes (-1) an account, after charging the time so far. */
void tr_chips_account(const tr_chips *chips, tr_chip_state *state, tr_account account, int change);

/* Shares out the chips that have changed in this instant. */
void tr_chips_settle(tr_chips *chips);

static inline void tr_mark_chip_changed(tr_chips *chips, tr_chip_state *state) {
  if (state->kernels && !state->changed) {
    *TR_PUSH(chips->queue->arena, &chips->changed) = state;
    state->changed = true;
  }
}

static inline void tr_chips_add_traffic(tr_chips *chips, tr_chip_state *state, int64_t rate) {
  state->traffic_rate += rate;
  tr_mark_chip_changed(chips, state);
}
