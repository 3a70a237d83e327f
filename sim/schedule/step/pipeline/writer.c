#include "sim/schedule/step/pipeline/writer.h"

#include "model/base/integer.h"

#include <assert.h>

static tr_stage_order *stage_of(const tr_order_writer *w) {
  return &w->order->stages[w->stage];
}

static int *kind_place(tr_order_writer *w, const tr_listed_pass *pass) {
  if (pass->count == 1)
    return &w->kinds[pass->halves[0].chunk][pass->halves[0].phase];
  void **place = tr_map_at(&w->pair_kinds, pass->halves, sizeof pass->halves);
  if (!*place)
    *place = TR_NEW(w->arena, int);
  return *place;
}

void tr_append_pass(tr_order_writer *w, tr_listed_pass pass) {
  tr_pipeline_order *order = w->order;
  int *kind = kind_place(w, &pass);
  if (!*kind) {
    *TR_PUSH(w->arena, &order->kinds) =
        (tr_pass_kind){pass.count, {pass.halves[0], pass.halves[1]}};
    *kind = (int)order->kinds.count;
    order->splits |= pass.halves[0].phase == TR_WEIGHT_PHASE;
    order->pairs |= pass.count > 1;
  }
  *TR_PUSH(w->arena, &stage_of(w)->passes) =
      (tr_stage_pass){*kind - 1, {pass.microbatches[0], pass.microbatches[1]}};
}

static int *next_microbatch(const tr_order_writer *w, tr_chunk_pass pass) {
  return &w->next[pass.chunk][pass.phase == TR_INPUT_PHASE ? TR_BACKWARD_PHASE : pass.phase];
}

void tr_write_pass(tr_order_writer *w, tr_phase phase, int lap) {
  tr_chunk_pass pass = {phase, w->lap_chunks[lap]};
  int microbatch = (*next_microbatch(w, pass))++;
  if (microbatch < w->spec.microbatches)
    tr_append_pass(w, (tr_listed_pass){1, {pass}, {microbatch}});
}

void tr_write_pair(tr_order_writer *w, int forward_lap, int backward_lap) {
  tr_listed_pass pair = {2,
                         {{TR_FORWARD_PHASE, w->lap_chunks[forward_lap]},
                          {TR_BACKWARD_PHASE, w->lap_chunks[backward_lap]}}};
  for (int half = 0; half < 2; half++)
    pair.microbatches[half] = (*next_microbatch(w, pair.halves[half]))++;
  assert(pair.microbatches[0] < w->spec.microbatches &&
         pair.microbatches[1] < w->spec.microbatches);
  tr_append_pass(w, pair);
}

void tr_write_oldest_weight_pass(tr_order_writer *w) {
  for (;;) {
    assert(w->oldest_input_pass < stage_of(w)->passes.count);
    tr_stage_pass pass = stage_of(w)->passes.items[w->oldest_input_pass++];
    tr_chunk_pass of = w->order->kinds.items[pass.kind].halves[0];
    if (of.phase == TR_INPUT_PHASE) {
      tr_append_pass(w, (tr_listed_pass){1, {{TR_WEIGHT_PHASE, of.chunk}}, {pass.microbatches[0]}});
      return;
    }
  }
}

/* ---- Runs */

/* Takes note of a pass of a run, with the microbatches of its last repeat. */
static void tally(tr_order_writer *w, tr_stage_pass pass, const tr_pass_run *run) {
  tr_pass_kind *kind = &w->order->kinds.items[pass.kind];
  kind->times += run->repeats;
  for (int half = 0; half < kind->count; half++) {
    tr_chunk_place *chunk = &w->order->chunks[kind->halves[half].chunk];
    int last = pass.microbatches[half] + (run->repeats - 1) * run->stride;
    if (chunk->first_forward < 0)
      chunk->first_forward = pass.microbatches[half];
    if (tr_ends_gradients(kind->halves[half].phase))
      chunk->last_gradient = last;
    if (run->repeats > 1)
      *next_microbatch(w, kind->halves[half]) = last + 1;
  }
}

/* Makes a run of the passes since the last one. */
static void end_run(tr_order_writer *w, int repeats) {
  tr_stage_order *stage = stage_of(w);
  tr_pass_run run = {w->written, (int)stage->passes.count - w->written, repeats};
  if (!run.count)
    return;
  tr_stage_pass first = stage->passes.items[run.first];
  if (repeats > 1)
    run.stride =
        *next_microbatch(w, w->order->kinds.items[first.kind].halves[0]) - first.microbatches[0];
  for (; w->written < stage->passes.count; w->written++)
    tally(w, stage->passes.items[w->written], &run);
  *TR_PUSH(w->arena, &stage->runs) = run;
}

void tr_write_cycle(tr_order_writer *w, int64_t from, int64_t to, int period,
                    void (*write)(tr_order_writer *, int64_t)) {
  assert(period >= 1);
  int64_t repeats = (to - from) / period;
  if (repeats > 1) {
    end_run(w, 1);
    for (int64_t j = from; j < from + period; j++)
      write(w, j);
    end_run(w, (int)repeats);
    from += repeats * period;
  }
  for (; from < to; from++)
    write(w, from);
}

/* ---- Stages */

tr_order_writer tr_start_order(tr_arena *arena, tr_pipeline_spec spec, int chunk_count) {
  tr_order_writer w = {arena, TR_NEW(arena, tr_pipeline_order), spec, .pair_kinds = {arena}};
  *w.order = (tr_pipeline_order){spec.pp, chunk_count, spec.microbatches,
                                 TR_ARRAY(arena, tr_chunk_place, chunk_count),
                                 TR_ARRAY(arena, tr_stage_order, spec.pp)};
  w.lap_chunks = TR_ARRAY(arena, int, chunk_count);
  w.next = tr_allocate(arena, chunk_count, sizeof *w.next);
  w.kinds = tr_allocate(arena, chunk_count, sizeof *w.kinds);
  return w;
}

void tr_start_stage(tr_order_writer *w, int stage) {
  assert(stage >= 0 && stage < w->order->stage_count);
  w->stage = stage;
  w->written = w->oldest_input_pass = 0;
  for (int chunk = 0, lap = 0; chunk < w->order->chunk_count; chunk++)
    if (w->order->chunks[chunk].stage == stage) {
      w->order->chunks[chunk] = (tr_chunk_place){stage, lap, .first_forward = -1};
      w->lap_chunks[lap++] = chunk;
    }
}

void tr_end_stage(tr_order_writer *w) {
  end_run(w, 1);
}
