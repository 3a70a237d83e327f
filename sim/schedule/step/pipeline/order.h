/* A pipeline's order of work: the stage that holds each chunk of the model, and each stage's list
 * of passes. A pass takes one microbatch through one chunk. It starts when its stage is free and
 * its input has come; the transfers are no part of the order.
 *
 * The lists are kept as repeating runs, so their size follows pp^2 x interleave, not the batch. */
#pragma once

#include "model/base/arena.h"
#include "model/base/invariant.h"
#include "model/program/phase.h"

typedef struct {
  tr_phase phase;
  int chunk;
} tr_chunk_pass;

/* A pass, or a pair that starts and ends as one: a forward pass, then a backward pass. */
typedef struct {
  int count;
  tr_chunk_pass halves[2];
  int64_t times; /* that it occurs in the step */
} tr_pass_kind;

typedef struct {
  int kind;
  int microbatches[2]; /* by half */
} tr_stage_pass;

typedef struct {
  int first, count; /* among the stage's passes */
  int repeats;
  int stride; /* microbatches from one repeat to the next */
} tr_pass_run;

typedef struct {
  TR_LIST(tr_stage_pass) passes;
  TR_LIST(tr_pass_run) runs; /* none is empty */
} tr_stage_order;

typedef struct {
  int stage, lap;    /* `lap` numbers a stage's chunks from 0 */
  int first_forward; /* the microbatch of its first pass */
  int last_gradient; /* and of the pass that completes its weights' gradients */
} tr_chunk_place;

typedef struct {
  int stage_count, chunk_count, microbatches;
  tr_chunk_place *chunks;
  tr_stage_order *stages;
  TR_LIST(tr_pass_kind) kinds;
  bool splits, pairs; /* it has passes of phases I and W; it has pairs */
  uint64_t digest;    /* of a listed order */
  const int *turns;   /* see tr_turn_of; NULL if every chunk takes the microbatches in order */
} tr_pipeline_order;

/* The chunk from which the pass gets its input, and that to which it gives its result; or -1. */
static inline int tr_source_chunk(const tr_pipeline_order *order, tr_chunk_pass pass) {
  int source = pass.phase == TR_FORWARD_PHASE ? pass.chunk - 1 : pass.chunk + 1;
  return pass.phase == TR_WEIGHT_PHASE || source == order->chunk_count ? -1 : source;
}

static inline int tr_target_chunk(const tr_pipeline_order *order, tr_chunk_pass pass) {
  int target = pass.phase == TR_FORWARD_PHASE ? pass.chunk + 1 : pass.chunk - 1;
  return pass.phase == TR_WEIGHT_PHASE || target == order->chunk_count ? -1 : target;
}

/* Numbers a chunk's two streams of results, forward and backward. */
static inline int tr_outlet(int chunk, tr_phase phase) {
  return 2 * chunk + (phase != TR_FORWARD_PHASE);
}

/* How many results leave the outlet before this microbatch's. */
static inline int tr_turn_of(const tr_pipeline_order *order, int outlet, int microbatch) {
  return order->turns ? order->turns[(int64_t)outlet * order->microbatches + microbatch]
                      : microbatch;
}

static inline tr_stage_pass tr_pass_of_run(const tr_stage_order *stage, const tr_pass_run *run,
                                           int repeat, int index) {
  tr_stage_pass pass = stage->passes.items[run->first + index];
  pass.microbatches[0] += repeat * run->stride;
  pass.microbatches[1] += repeat * run->stride;
  return pass;
}

/* Goes through a stage's passes. Zero it and set `stage`. */
typedef struct {
  const tr_stage_order *stage;
  int run, repeat, index;
} tr_pass_cursor;

static inline bool tr_next_pass(tr_pass_cursor *at, tr_stage_pass *pass) {
  if (at->run == at->stage->runs.count)
    return false;
  const tr_pass_run *run = &at->stage->runs.items[at->run];
  *pass = tr_pass_of_run(at->stage, run, at->repeat, at->index);
  if (++at->index == run->count) {
    at->index = 0;
    if (++at->repeat == run->repeats) {
      at->repeat = 0;
      at->run++;
    }
  }
  return true;
}

/* In the even split, the short chunks are the last, which has the head, and the first ones, which
 * keep their activations longest. */
static inline int tr_even_layers(int layers, int chunks, int chunk) {
  return layers / chunks + (chunk < chunks - 1 && chunk >= chunks - 1 - layers % chunks);
}

/* ---- The built-in schedules: schedules.c */

extern const char *const tr_pipeline_schedule_names[]; /* then NULL */

TR_UNPADDED_BEGIN
/* Its bytes are a key. */
typedef struct {
  int schedule; /* an index into the names */
  int pp, interleave, microbatches;
  int pairs; /* 1 if forward and backward passes are to run together where the schedule can */
} tr_pipeline_spec;
TR_UNPADDED_END

/* The chunks that each stage must have; 0 for any number. */
int tr_fixed_interleave(int schedule);

/* TR_IMPOSSIBLE if the schedule cannot take these sizes. */
bool tr_check_schedule(tr_pipeline_spec spec, tr_error *error);

/* For sizes that have passed that check. */
const tr_pipeline_order *tr_order_passes(tr_arena *arena, tr_pipeline_spec spec);

/* ---- A user's own: listed.c */

TR_UNPADDED_BEGIN
typedef struct {
  int count;
  tr_chunk_pass halves[2];
  int microbatches[2];
} tr_listed_pass;
TR_UNPADDED_END

typedef TR_LIST(tr_listed_pass) tr_listed_passes;

/* Takes one list for each stage. Refuses lists that miss or repeat a pass, and those that cannot
 * finish, with who waits for whom. */
const tr_pipeline_order *tr_order_listed_passes(tr_arena *arena, const tr_listed_passes *stages,
                                                int stage_count, tr_error *error);
