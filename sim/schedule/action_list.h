/* An action list is a short plan, written out as a program for a GPU is: kernels and calls are
 * enqueued on streams, and a stream can wait for all that the other has been given so far. Every
 * rank runs the same list. Most lists use only the main stream, and their plans then have just one.
 *
 * The estimate keeps up with the list. It is the longest path, on which the bytes of calls that
 * share ports take turns. */
#pragma once

#include "sim/schedule/contention.h"

/* The main stream computes. It is the last, so that a collective goes first in a tie. */
typedef enum { TR_SIDE, TR_MAIN, TR_LIST_STREAMS } tr_list_stream;

/* A whole buffer, or with a group, the rank's own block of its rows. */
typedef struct {
  int buffer;
  tr_group among;
} tr_operand;

/* A list of operands as two arguments. */
#define TR_WITH(...)                                                                               \
  (const tr_operand[]){__VA_ARGS__}, (int)(sizeof((tr_operand[]){__VA_ARGS__}) / sizeof(tr_operand))

/* An action, for whichever rank runs it. A put is an alias, and TR_DO_NOTHING a wait. */
typedef struct {
  tr_action_kind kind;
  tr_list_stream stream;
  union {
    tr_kernel *kernel;
    const tr_callee *callee;
    tr_wait after;
  };
  int operand_count;
  tr_operand operands[TR_MAX_OPERANDS];
} tr_list_entry;

typedef struct {
  tr_plan plan; /* the caller adds the buffers */
  tr_site site;
  TR_LIST(tr_list_entry) entries;
  int64_t enqueued[TR_LIST_STREAMS]; /* entries on each stream */
  /* The rest is for the estimate, once there is a side stream. */
  double ready_s[TR_LIST_STREAMS]; /* when each stream has run its entries */
  tr_neighbour beside;             /* the side stream's last call */
  double ports_free_s[TR_MAX_LEVELS];
} tr_action_list;

/* For the site's ranks. The second starts one that is part of a struct in the site's arena. */
tr_action_list *tr_action_list_new(tr_site site, const char *name);
void tr_start_action_list(tr_action_list *list, tr_site site, const char *name);

/* On the main stream. Returns the list's own copy of the kernel. */
tr_kernel *tr_enqueue_kernel(tr_action_list *list, tr_kernel kernel, const tr_operand *operands,
                             int count);

/* Adds `from` to the buffer `to`, on the main stream. */
void tr_enqueue_sum(tr_action_list *list, tr_operand from, int to);

/* Takes a callee of the list's plan as it comes from its builder, and is false if that failed. */
bool tr_enqueue_call(tr_action_list *list, tr_list_stream stream, const tr_callee *callee,
                     const tr_operand *operands, int count);

/* The same on the main stream, for a plan that runs on all the ranks or on each by itself. */
bool tr_enqueue_plan(tr_action_list *list, const tr_plan *plan, const tr_operand *operands,
                     int count);

/* A move within the rank that a library's out-of-place form would not need, and so is free. */
void tr_enqueue_alias(tr_action_list *list, tr_list_stream stream, tr_operand from, tr_operand to);

/* The stream waits for all that the other has been given so far. */
void tr_wait_for_other_stream(tr_action_list *list, tr_list_stream waiting);

/* Gives the last entry other operands. */
void tr_set_last_operands(tr_action_list *list, const tr_operand *operands, int count);

/* Declares a tensor that the plan holds throughout, and that no action names. */
void tr_hold_bytes(tr_action_list *list, const char *name, double bytes);

/* Appends the entry's action on the buffers of `plan`, for a plan that has further streams. */
tr_action *tr_emit_entry(const tr_plan *plan, const tr_list_entry *entry, int rank,
                         tr_batch *batch);

/* What a call needs of the ports that it shares with every other call that reaches the same tier.
 * That is nothing where, as on a torus, each kind of group has links of its own. */
typedef struct {
  int tier;
  double busy_s;
} tr_port_use;
tr_port_use tr_estimate_ports(tr_site site, const tr_callee *callee);

/* The kernel of a plan that is a list of just that one, such as a GPU's GEMM; else NULL. */
const tr_kernel *tr_only_kernel(const tr_plan *plan);
