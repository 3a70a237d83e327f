/* A piece is one phase of one unit on one microbatch. It is planned and priced once for a sharded
 * model, however many layers, pipelines and batches have it.
 *
 * A forward and a backward piece can run as one. Their exchanges with the experts then go aside, on
 * a stream of their own, and each piece computes while the other's is under way. */
#pragma once

#include "sim/schedule/step/footprint.h"
#include "sim/schedule/step/operations.h"

typedef struct {
  tr_unit unit;
  tr_phase phase;
  int recomputed; /* 1 if the sharded model's recomputation applies to it */
} tr_piece_id;

/* What runs of each half of a pass. It has no padding, so that it can be a key. */
typedef struct {
  unsigned halves; /* a bit for each that has a piece here; none in an empty chunk */
  tr_piece_id pieces[2];
} tr_piece_set;

enum { TR_BOTH_HALVES = 3 };

/* An operation in the order in which the host issues it, which is also that of its memory. */
typedef struct {
  const tr_operation *operation;
  int half;
  bool aside;
  int awaits; /* how many of those aside must have ended before it starts */
  int64_t taken_bytes[TR_LEDGERS], freed_bytes[TR_LEDGERS];
} tr_issued;

typedef TR_LIST(tr_issued) tr_issue_order;

typedef struct {
  tr_work work;
  tr_footprint footprint;
} tr_cost;

/* On one rank. */
typedef struct {
  double parameters[TR_WEIGHT_KINDS]; /* that are trained */
  double frozen[TR_WEIGHT_KINDS];
  double narrow[TR_WEIGHT_KINDS]; /* of either, those of GEMMs in fp8 or fp4 */
} tr_weights;

typedef struct {
  int count;      /* in the model */
  bool exchanges; /* it has traffic that can go aside */
  tr_weights weights;
} tr_unit_facts;

/* The pieces of one sharded model, for one question. What it works out goes to the site's memo. */
typedef struct {
  tr_site site; /* whose group is the world */
  tr_sharded_model sharded;
  const tr_unit_facts *units; /* by kind */
  double stand_in_bytes;      /* for the gradient of each shape of the layers' weights */
  struct tr_sharded_memo *memo;
  const tr_graph *graphs[TR_UNIT_KINDS]; /* those written so far */
} tr_pieces;

/* TR_IMPOSSIBLE if the sharded model's ranks cannot share the model. */
tr_pieces *tr_open_pieces(tr_site site, const tr_sharded_model *sharded, tr_error *error);

const tr_graph *tr_graph_of(tr_pieces *pieces, tr_unit unit);
tr_issue_order tr_issue_pieces(tr_pieces *pieces, const tr_piece_set *set);

/* NULL if some task cannot be planned. */
const tr_cost *tr_cost_pieces(tr_pieces *pieces, const tr_piece_set *set, tr_error *error);

/* An operation, priced where it stands in the order of issue. */
typedef struct {
  tr_task_price price;
  double stall_s; /* for which the device waits for the host to launch it */
} tr_timed_operation;

/* One for each of the order's. NULL if some task cannot be planned. */
const tr_timed_operation *tr_time_operations(const tr_pieces *pieces, tr_issue_order order,
                                             tr_error *error);

static inline void tr_add_cost(tr_cost *sum, const tr_cost *next, double times) {
  tr_add_work(&sum->work, &next->work, times);
  tr_footprint all = tr_repeat_footprint(next->footprint, times);
  tr_add_footprint(&sum->footprint, &all);
}

static inline void tr_add_weights(tr_weights *sum, const tr_weights *more, double times) {
  for (int kind = 0; kind < TR_WEIGHT_KINDS; kind++) {
    sum->parameters[kind] += times * more->parameters[kind];
    sum->frozen[kind] += times * more->frozen[kind];
    sum->narrow[kind] += times * more->narrow[kind];
  }
}

static inline double tr_all_parameters(const tr_weights *weights) {
  double sum = 0;
  for (int kind = 0; kind < TR_WEIGHT_KINDS; kind++)
    sum += weights->parameters[kind] + weights->frozen[kind];
  return sum;
}
