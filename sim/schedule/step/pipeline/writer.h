/* What the pipeline schedules share. Each is one file and one row of schedules.c. It writes one
 * stage's passes at a time, and names a chunk by its lap. Each chunk takes the microbatches in
 * order, so the writer numbers them; a pass beyond the last microbatch is left out. */
#pragma once

#include "model/base/map.h"
#include "sim/schedule/step/pipeline/order.h"

typedef struct {
  tr_arena *arena;
  tr_pipeline_order *order;
  tr_pipeline_spec spec;
  int stage;

  int *lap_chunks;                /* the stage's, by lap */
  int (*next)[TR_PHASE_COUNT];    /* microbatch, by chunk; phase I counts as B */
  int (*kinds)[TR_PHASE_COUNT];   /* 1 + that of a lone pass, by chunk; 0 until it occurs */
  tr_map pair_kinds;              /* likewise */
  int written, oldest_input_pass; /* passes that are in runs; see tr_write_oldest_weight_pass */
} tr_order_writer;

typedef struct {
  void (*write)(tr_order_writer *writer);
  bool is_v; /* stage r holds chunks r and 2 pp - 1 - r; else r, r + pp, r + 2 pp and so on */
  bool takes_pairs; /* it can run a forward and a backward pass together */
  int least_rounds; /* of pp microbatches */
} tr_pipeline_schedule;

void tr_write_pass(tr_order_writer *writer, tr_phase phase, int lap);
void tr_write_pair(tr_order_writer *writer, int forward_lap, int backward_lap);

/* The W of the oldest I that has had none. Not for use in, or after, a cycle with an I. */
void tr_write_oldest_weight_pass(tr_order_writer *writer);

/* Calls `write` for each j in [from, to), or rather, for one period of them and what is left over.
 * In a period, every chunk and phase that occurs must take the same number of microbatches. */
void tr_write_cycle(tr_order_writer *writer, int64_t from, int64_t to, int period,
                    void (*write)(tr_order_writer *writer, int64_t j));

/* ---- In a loop, a round of pp microbatches takes every lap before the next round starts */

static inline int64_t tr_loop_passes(const tr_order_writer *writer) {
  return (int64_t)writer->spec.microbatches * writer->spec.interleave;
}

static inline int tr_loop_period(const tr_order_writer *writer) {
  return writer->spec.interleave > 1 ? writer->spec.pp * writer->spec.interleave : 1;
}

/* The lap of a stage's j-th pass in the phase. */
static inline int tr_loop_lap(const tr_order_writer *writer, tr_phase phase, int64_t j) {
  int lap = (int)(j / writer->spec.pp % writer->spec.interleave);
  return phase == TR_FORWARD_PHASE ? lap : writer->spec.interleave - 1 - lap;
}

static inline void tr_write_loop_pass(tr_order_writer *writer, tr_phase phase, int64_t j) {
  tr_write_pass(writer, phase, tr_loop_lap(writer, phase, j));
}

/* ---- For those who make an order */

/* The caller then places the chunks, and for each stage starts it, writes it and ends it. */
tr_order_writer tr_start_order(tr_arena *arena, tr_pipeline_spec spec, int chunk_count);
void tr_start_stage(tr_order_writer *writer, int stage);
void tr_append_pass(tr_order_writer *writer, tr_listed_pass pass);
void tr_end_stage(tr_order_writer *writer);
