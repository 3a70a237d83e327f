/* Tokens on their way to the ranks that hold their experts (dispatch), and back (combine). Every
 * rank of the group routes as many tokens and holds as many consecutive experts. Routing is even:
 * each message carries its expected rows, so that the plan folds.
 *
 *   all_to_all    a row for each token and expert, through the library's all-to-all
 *   deduplicated  as DeepEP: a row crosses the network once for each node that it reaches, to the
 *                 rank in the sender's place there, which passes it on once for each rank. A
 *                 combine sums on the way back. */
#pragma once

#include "sim/schedule/site.h"

typedef enum {
  TR_DISPATCHER_AUTO, /* the one with the least estimate */
  TR_DISPATCHER_ALL_TO_ALL,
  TR_DISPATCHER_DEDUPLICATED,
  TR_DISPATCHER_COUNT,
} tr_dispatcher;

extern const char *const tr_dispatcher_names[]; /* by dispatcher, then NULL */

typedef struct tr_drawn_tokens tr_drawn_tokens;

typedef struct {
  int64_t tokens; /* of one rank */
  int64_t hidden;
  double element_bytes; /* as it travels, with its share of the scales */
  int experts, top_k;
  bool combine;
  tr_dispatcher dispatcher;
  int node_limit;   /* the most nodes that a token's experts lie on; 0 for no limit */
  int sms;          /* that a deduplicated exchange holds; 0 takes the library's */
  double imbalance; /* the fullest rank's rows over the mean, by which all grow; 0 counts as 1 */
  const tr_drawn_tokens *drawn; /* for a proof, the tokens that move in place of the timed ones */
} tr_dispatch;

typedef struct {
  const tr_plan *plan;
  tr_dispatch spec; /* with the choices made */
  double bound_s;   /* what must leave a rank, at its links' datasheet rates */
} tr_dispatch_plan;

/* On the site's groups. TR_IMPOSSIBLE says why the experts or the dispatcher do not suit them. */
const tr_dispatch_plan *tr_plan_dispatch(tr_site site, tr_dispatch spec, tr_error *error);

/* Declines experts that cannot be chosen from, or shared out among the ranks that `field` gives. */
bool tr_check_experts(int experts, int top_k, const char *field, int ranks, tr_error *error);

/* Declines a width that so many ranks cannot share. */
bool tr_check_expert_tp(int expert_ffn, int expert_tp, tr_error *error);
