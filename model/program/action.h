/* Actions: what a stream does. They describe work and name its data, and never give a time.
 *
 * A stream runs its actions in order. Counters are the only other ordering: each rank has its own,
 * starting at 0 in every call of a plan. Waits are provable in two forms: for the n-th signal of a
 * counter that one stream signals, and for all the signals that a counter will ever get. Async
 * puts may overtake each other, so the first form holds for them only if each waits for the last.
 */
#pragma once

#include "model/machine/links.h"
#include "model/program/kernel.h"
#include "model/program/phase.h"

enum { TR_MAX_WAITS = 3, TR_NO_COUNTER = -1 };

/* A renumbering of a buffer's rows, in which scattered rows can be one region. */
typedef struct tr_row_order {
  int64_t (*row_at)(const struct tr_row_order *order, int64_t position);
} tr_row_order;

typedef struct {
  int buffer;
  int64_t row, col, rows, cols;
  const tr_row_order *order; /* in which `row` counts; NULL for the buffer's own */
} tr_region;

typedef struct {
  int counter;
  int64_t at_least;
} tr_wait;

typedef enum {
  TR_DO_NOTHING, /* but wait and signal */
  TR_DO_KERNEL,
  TR_DO_PUT, /* copies a region into a peer's buffer, once the peer has entered the same call */
  TR_DO_CALL,
  TR_DO_OPEN, /* an account, until the TR_DO_CLOSE that matches it */
  TR_DO_CLOSE,
  TR_DO_TAKE,  /* memory that outlasts a call; a negative amount is given back */
  TR_DO_PAUSE, /* stands for a wait that the engine has timed in a run of its own */
  TR_DO_MARK,  /* says what the stream's next actions, and all that they call, belong to */
} tr_action_kind;

/* A place in a training step, for a trace. It has no effect on the run. */
typedef struct {
  const char *name; /* of the operation, or NULL */
  bool in_pass;     /* else the rest means nothing */
  tr_phase phase;
  int chunk, microbatch;
  int layer; /* -1 for the embedding or the head */
} tr_mark;

typedef struct tr_callee tr_callee;

typedef struct {
  tr_action_kind kind;
  int wait_count;
  tr_wait after[TR_MAX_WAITS];
  int signal;         /* this rank's counter, bumped on completion */
  tr_account account; /* open during a call, and at both ends during a put */
  union {
    const tr_kernel *kernel;
    const tr_callee *callee;
    int64_t taken_bytes;
    double pause_s;
    tr_mark mark;
    struct {
      int peer;        /* an index in the group. A put to the rank itself is free. */
      int peer_signal; /* the peer's counter, bumped on arrival */
      double bytes;    /* as timed. Where pieces differ by an element, each counts as their mean. */
      tr_leg leg;
      bool accumulate; /* adds to the peer's region */
      bool async;      /* the stream goes on at once */
      /* The put is all of its step, and so many further steps hold only the same put, each waiting
       * for one more of every counter, on other regions. The engine then need not emit them. */
      int repeats;
    };
  };
  int operand_count;
  tr_region operands[TR_MAX_OPERANDS]; /* a put's are the source, then the peer's destination */
} tr_action;

/* The actions of one step of a stream. */
typedef struct {
  tr_arena *arena;
  TR_LIST(tr_action) actions;
} tr_batch;

/* A list of regions as two arguments, for tr_run and tr_call. */
#define TR_ON(...)                                                                                 \
  (const tr_region[]){__VA_ARGS__}, (int)(sizeof((tr_region[]){__VA_ARGS__}) / sizeof(tr_region))

/* Each appends an action and returns it for finishing touches. It stays put until the next one. */
static inline tr_action *tr_append(tr_batch *batch, tr_action_kind kind) {
  tr_action *action = TR_PUSH(batch->arena, &batch->actions);
  action->kind = kind;
  action->wait_count = action->operand_count = 0;
  action->signal = TR_NO_COUNTER;
  action->account = TR_NO_ACCOUNT;
  return action;
}

/* A message without data. */
static inline tr_action *tr_signal_peer(tr_batch *batch, int peer, int peer_signal) {
  tr_action *action = tr_append(batch, TR_DO_PUT);
  action->peer = peer;
  action->peer_signal = peer_signal;
  action->bytes = 0;
  action->leg = TR_WHOLE_WAY;
  action->accumulate = action->async = false;
  action->repeats = 0;
  return action;
}

static inline tr_action *tr_put(tr_batch *batch, int peer, int peer_signal, double bytes,
                                tr_region from, tr_region to) {
  tr_action *action = tr_signal_peer(batch, peer, peer_signal);
  action->bytes = bytes;
  action->operand_count = 2;
  action->operands[0] = from;
  action->operands[1] = to;
  return action;
}

/* The kernel must last as long as the plan. */
tr_action *tr_run(tr_batch *batch, const tr_kernel *kernel, const tr_region *operands, int count);

/* Binds the regions to the callee's first buffers. All members of the callee's group must make
 * the call in the same step of the same stream. */
tr_action *tr_call(tr_batch *batch, const tr_callee *callee, const tr_region *operands, int count);

/* Appends nothing for 0 bytes. */
void tr_take(tr_batch *batch, int64_t bytes);

tr_action *tr_await(tr_batch *batch, int counter, int64_t at_least);

/* A wait that is charged to an account, such as a pipeline's bubble. */
void tr_await_as(tr_batch *batch, tr_account account, int counter, int64_t at_least);

/* Makes the action wait. A count of 0 or less is no wait. */
static inline tr_action *tr_after(tr_action *action, int counter, int64_t at_least) {
  if (at_least > 0)
    action->after[action->wait_count++] = (tr_wait){counter, at_least};
  return action;
}
