/* An order that is given pass by pass. It is checked by running it: no clock is needed for that. */
#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/schedule/step/pipeline/writer.h"

#include <assert.h>

enum { MOST_NAMED = 4 };
static_assert(TR_PHASE_COUNT <= 8 && sizeof TR_PHASE_LETTERS == TR_PHASE_COUNT + 1,
              "each phase has a bit of a byte, and a letter");

typedef struct {
  tr_arena *arena;
  const tr_listed_passes *lists; /* by stage */
  tr_pipeline_order *order;
  unsigned char *phases; /* by chunk and microbatch, a bit for each phase: listed, and later run */
} listing;

static unsigned char *phases_of(const listing *l, int chunk, int microbatch) {
  return &l->phases[(int64_t)chunk * l->order->microbatches + microbatch];
}

static const char *spelt(const listing *l, tr_chunk_pass pass, int microbatch) {
  return tr_format(l->arena, "%d%c%d", pass.chunk, TR_PHASE_LETTERS[pass.phase], microbatch);
}

/* ---- Every pass, once */

static bool note_pass(const listing *l, int stage, tr_chunk_pass pass, int microbatch,
                      tr_error *error) {
  int *holder = &l->order->chunks[pass.chunk].stage;
  unsigned char *listed = phases_of(l, pass.chunk, microbatch);
  if (*holder >= 0 && *holder != stage)
    return tr_refuse(error, "stage %d appears in the rows of both rank %d and rank %d", pass.chunk,
                     *holder, stage);
  if (*listed & 1 << pass.phase)
    return tr_refuse(error, "%s appears twice", spelt(l, pass, microbatch));
  *holder = stage;
  *listed |= (unsigned char)(1 << pass.phase);
  return true;
}

static bool check_complete(const listing *l, tr_error *error) {
  enum { WHOLE = 1 << TR_FORWARD_PHASE | 1 << TR_BACKWARD_PHASE };
  enum { SPLIT = 1 << TR_FORWARD_PHASE | 1 << TR_INPUT_PHASE | 1 << TR_WEIGHT_PHASE };
  for (int chunk = 0; chunk < l->order->chunk_count; chunk++)
    for (int microbatch = 0; microbatch < l->order->microbatches; microbatch++) {
      unsigned char *listed = phases_of(l, chunk, microbatch);
      if (*listed != WHOLE && *listed != SPLIT)
        return tr_refuse(error,
                         "stage %d needs one F for microbatch %d, and either one B or an I and a W",
                         chunk, microbatch);
      *listed = 0;
    }
  return true;
}

static bool place_chunks(const listing *l, tr_error *error) {
  for (int chunk = 0; chunk < l->order->chunk_count; chunk++)
    l->order->chunks[chunk].stage = -1;
  for (int stage = 0; stage < l->order->stage_count; stage++)
    for (int64_t i = 0; i < l->lists[stage].count; i++) {
      const tr_listed_pass *pass = &l->lists[stage].items[i];
      for (int half = 0; half < pass->count; half++)
        if (!note_pass(l, stage, pass->halves[half], pass->microbatches[half], error))
          return false;
    }
  return check_complete(l, error);
}

/* ---- The run */

static bool has_run(const listing *l, tr_chunk_pass pass, int microbatch) {
  int wanted = pass.phase == TR_BACKWARD_PHASE ? 1 << TR_BACKWARD_PHASE | 1 << TR_INPUT_PHASE
                                               : 1 << pass.phase;
  return pass.chunk < 0 || (*phases_of(l, pass.chunk, microbatch) & wanted);
}

/* The half that cannot start yet, and what it waits for; -1 if the pass can start. */
static int waiting_half(const listing *l, const tr_listed_pass *pass, tr_chunk_pass *awaited) {
  for (int half = 0; half < pass->count; half++) {
    tr_chunk_pass own = pass->halves[half];
    bool forward = own.phase == TR_FORWARD_PHASE;
    const tr_chunk_pass needs[] = {
        {own.phase == TR_WEIGHT_PHASE ? TR_INPUT_PHASE : TR_FORWARD_PHASE,
         forward ? -1 : own.chunk},
        {forward ? TR_FORWARD_PHASE : TR_BACKWARD_PHASE, tr_source_chunk(l->order, own)}};
    for (int i = 0; i < TR_COUNT(needs); i++)
      if (!has_run(l, *awaited = needs[i], pass->microbatches[half]))
        return half;
  }
  return -1;
}

static void run_pass(const listing *l, const tr_listed_pass *pass, int *turns, int *sent) {
  for (int half = 0; half < pass->count; half++) {
    tr_chunk_pass own = pass->halves[half];
    int outlet = tr_outlet(own.chunk, own.phase), microbatch = pass->microbatches[half];
    *phases_of(l, own.chunk, microbatch) |= (unsigned char)(1 << own.phase);
    if (own.phase != TR_WEIGHT_PHASE)
      turns[(int64_t)outlet * l->order->microbatches + microbatch] = sent[outlet]++;
  }
}

static bool refuse_deadlock(const listing *l, const int64_t *done, tr_error *error) {
  tr_string waits = {l->arena};
  for (int stage = 0, named = 0; stage < l->order->stage_count && named < MOST_NAMED; stage++) {
    if (done[stage] == l->lists[stage].count)
      continue;
    const tr_listed_pass *pass = &l->lists[stage].items[done[stage]];
    tr_chunk_pass awaited = {0};
    int half = (int)tr_max(waiting_half(l, pass, &awaited), 0),
        microbatch = pass->microbatches[half];
    tr_concat(&waits, "%s rank %d waits at %s for rank %d's %s pass of stage %d",
              named++ ? ";" : "", stage, spelt(l, pass->halves[half], microbatch),
              l->order->chunks[awaited.chunk].stage, tr_phase_name(awaited.phase), awaited.chunk);
  }
  return !waits.length || tr_refuse(error, "the schedule ends in a deadlock:%s", waits.bytes);
}

static bool run_through(const listing *l, tr_error *error) {
  tr_pipeline_order *order = l->order;
  int *turns = TR_ARRAY(l->arena, int, (int64_t)2 * order->chunk_count * order->microbatches);
  int *sent = TR_ARRAY(l->arena, int, (int64_t)2 * order->chunk_count);
  int64_t *done = TR_ARRAY(l->arena, int64_t, order->stage_count);
  tr_chunk_pass awaited;
  for (bool moved = true; moved;) {
    moved = false;
    for (int stage = 0; stage < order->stage_count; stage++)
      for (const tr_listed_passes *list = &l->lists[stage];
           done[stage] < list->count && waiting_half(l, &list->items[done[stage]], &awaited) < 0;
           moved = true)
        run_pass(l, &list->items[done[stage]++], turns, sent);
  }
  order->turns = turns;
  return refuse_deadlock(l, done, error);
}

/* ---- The order */

static bool measure(const tr_listed_passes *stages, tr_pipeline_spec *spec, int *chunks,
                    tr_error *error) {
  int64_t passes = 0;
  for (int stage = 0; stage < spec->pp; stage++) {
    if (!stages[stage].count)
      return tr_refuse(error, "rank %d has no pass", stage);
    for (int64_t i = 0; i < stages[stage].count; i++)
      for (int half = 0; half < stages[stage].items[i].count; half++, passes++) {
        *chunks = (int)tr_max(*chunks, stages[stage].items[i].halves[half].chunk + 1);
        spec->microbatches =
            (int)tr_max(spec->microbatches, stages[stage].items[i].microbatches[half] + 1);
      }
  }
  return (int64_t)*chunks * spec->microbatches <= passes ||
         tr_refuse(error,
                   "it names %d stages and %d microbatches, but most of their passes are "
                   "missing",
                   *chunks, spec->microbatches);
}

const tr_pipeline_order *tr_order_listed_passes(tr_arena *arena, const tr_listed_passes *stages,
                                                int stage_count, tr_error *error) {
  tr_pipeline_spec spec = {.pp = stage_count};
  int chunks = 0;
  if (!measure(stages, &spec, &chunks, error))
    return NULL;
  tr_order_writer writer = tr_start_order(arena, spec, chunks);
  listing l = {arena, stages, writer.order,
               TR_ARRAY(arena, unsigned char, (int64_t)chunks *spec.microbatches)};
  if (!place_chunks(&l, error) || !run_through(&l, error))
    return NULL;
  for (int stage = 0; stage < stage_count; stage++) {
    tr_start_stage(&writer, stage);
    for (int64_t i = 0; i < stages[stage].count; i++)
      tr_append_pass(&writer, stages[stage].items[i]);
    tr_end_stage(&writer);
    writer.order->digest = tr_hash(writer.order->digest, stages[stage].items,
                                   (size_t)stages[stage].count * sizeof(tr_listed_pass));
  }
  return writer.order;
}
