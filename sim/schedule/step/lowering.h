/* The one lowering: from a step's descriptions to what each stage runs. Its readers know no
 * schedule, axis or kind of layer, only this:
 *
 *   a stage   takes its lasting memory, runs its passes, and updates its buckets
 *   a pass    waits for its input, runs its visits, and sends its result
 *   a visit   is the part of a pass that falls in one bucket, the grain of the data stream: its
 *             weights may be gathered before it, and its gradients summed after it
 *   an item   is a piece, or two that run as one
 *
 * Buckets and visits that are alike are one object, so a reader prices each once. */
#pragma once

#include "sim/schedule/step/sharding.h"

typedef struct tr_bucket_visit tr_bucket_visit;

typedef struct {
  int index; /* among the distinct ones */
  int unit_count;
  const unsigned char *units; /* 2 x the kind, + 1 if it is recomputed */
  bool copies_table; /* it has a copy of the embedding's table, which is on another stage */
  tr_weights weights;
  tr_transfers gathers, sums;
  tr_kernel update;
} tr_gradient_bucket;

typedef struct {
  tr_piece_set set;
  int offsets[2]; /* of each half's unit in its bucket */
} tr_visit_item;

struct tr_bucket_visit {
  int index;                            /* among the distinct ones */
  const tr_gradient_bucket *buckets[2]; /* by half; NULL for one that has no more */
  tr_phase phases[2];
  TR_LIST(tr_visit_item) items; /* at least one */
  tr_cost cost;
};

/* The buckets of a chunk, and of all that are like it. */
typedef struct {
  int unit_count, bucket_count;
  const unsigned char *units;
  const tr_gradient_bucket **buckets;
  int *offsets; /* of each bucket's first unit */
  tr_weights weights;
  double largest_bucket;
} tr_chunk_shape;

typedef struct {
  const tr_chunk_shape *shape;
  int first_unit;               /* its position in the model */
  int held_units, held_buckets; /* by its stage before it */
} tr_chunk;

/* The visits of a pass. */
typedef struct {
  int index; /* among the distinct ones */
  const tr_chunk_shape *shapes[2];
  tr_phase phases[2];
  int count;
  const tr_bucket_visit **visits;
  tr_cost cost;
} tr_tour;

/* A kind of pass, lowered. */
typedef struct {
  const tr_pass_kind *kind;
  const tr_tour *tour;
  int sources[2], targets[2]; /* by half: the chunk on another stage, or -1 */
  tr_footprint footprint;     /* with what it receives and sends */
} tr_course;

typedef struct {
  tr_weights weights;
  int unit_count, bucket_count;
  double largest_bucket;
  double lasting_bytes[TR_MEMORY_KINDS], update_bytes; /* whole numbers */
} tr_stage_share;

typedef struct {
  tr_step step;
  tr_pieces *pieces;
  const tr_pipeline_order *order;
  tr_data_policy policy;
  tr_chunk *chunks;
  tr_course *courses; /* by kind of pass */
  tr_stage_share *stages;
  struct tr_lowered_parts {
    TR_LIST(tr_gradient_bucket *) buckets;
    TR_LIST(tr_chunk_shape *) shapes;
    TR_LIST(tr_bucket_visit *) visits;
    TR_LIST(tr_tour *) tours;
  } * parts;

  double message_bytes;   /* between stages */
  int64_t boundary_bytes; /* that a message takes once it has come, and frees when it has gone */
  tr_step_task receiving; /* what a stage runs on each message */
  bool sends_block;       /* a stage starts no pass while its own message is under way */
  bool copies_table;      /* the last chunk has the embedding's table too */
  int slow_stage;         /* the straggler's, or -1 */
  double traded_bytes; /* between the stages of the first and the last chunk, before the update */
} tr_lowering;

/* The pieces are those of the step's sharded model, or in a proof, of the timed one.
 * NULL after an error. */
tr_lowering *tr_lower_step(const tr_step *step, tr_pieces *pieces, tr_error *error);

/* The same step with another number of microbatches. The two share their parts. */
tr_lowering *tr_lower_again(const tr_lowering *lowering, int microbatches, tr_error *error);

/* Do they number the same kinds of pass alike? */
bool tr_have_same_kinds(const tr_pipeline_order *a, const tr_pipeline_order *b);

/* Which of its chunk's buckets a half is at in visit `turn`; -1 if it has been through all. */
static inline int tr_bucket_at(const tr_tour *tour, int half, int turn) {
  int count = tour->shapes[half] ? tour->shapes[half]->bucket_count : 0;
  return turn >= count ? -1 : tour->phases[half] == TR_FORWARD_PHASE ? turn : count - 1 - turn;
}

/* What a pass asks of the data stream: a bit for each half. */
typedef struct {
  unsigned gathers, sums;
} tr_data_duties;

/* Does each visit of a pass wait for the data stream: for its weights, or for room? */
static inline bool tr_awaits_data(tr_data_policy policy, unsigned gathers) {
  return gathers || policy.sums == TR_EVERY_PASS;
}

static inline tr_data_duties tr_duties_of(const tr_pipeline_order *order, tr_data_policy policy,
                                          tr_stage_pass pass) {
  const tr_pass_kind *kind = &order->kinds.items[pass.kind];
  tr_data_duties duties = {0};
  for (int half = 0; half < kind->count; half++) {
    tr_chunk_pass own = kind->halves[half];
    duties.gathers |= (unsigned)tr_gathers(policy, order, own, pass.microbatches[half]) << half;
    duties.sums |= (unsigned)tr_sums(policy, order, own, pass.microbatches[half]) << half;
  }
  return duties;
}

static inline int tr_stage_of_chunk(const tr_lowering *lowering, int chunk) {
  return lowering->order->chunks[chunk].stage;
}

/* The further time of the stage's kernels, as a share. Its other ranks wait for the slow one at
 * their next collective, and the other replicas at the end, so all are timed as the slow one. */
static inline double tr_straggling(const tr_lowering *lowering, int stage) {
  return stage == lowering->slow_stage ? lowering->step.straggler - 1 : 0;
}

/* The stage with which this one trades a table's gradients; -1 if none. */
static inline int tr_trading_partner(const tr_lowering *lowering, int stage) {
  int first = tr_stage_of_chunk(lowering, 0);
  int last = tr_stage_of_chunk(lowering, lowering->order->chunk_count - 1);
  return lowering->traded_bytes == 0 ? -1 : stage == first ? last : stage == last ? first : -1;
}

/* ---- buckets.c: fills in the chunks and the stages */

void tr_cut_buckets(tr_lowering *lowering);
