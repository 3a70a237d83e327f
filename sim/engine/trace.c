#include "model/base/text.h"
#include "sim/engine/state.h"

#include <inttypes.h>
#include <stdlib.h>

void tr_note_mark(tr_engine *engine, tr_stream *stream) {
  if (!engine->trace)
    return;
  tr_mark *kept = TR_NEW(engine->trace_arena, tr_mark);
  *kept = stream->action->mark;
  stream->mark = kept;
}

const tr_mark *tr_mark_of(const tr_stream *stream) {
  while (stream && !stream->mark)
    stream = stream->frame->caller;
  return stream ? stream->mark : NULL;
}

void tr_record_span(tr_engine *engine, tr_span span) {
  span.end_ps = engine->queue.now_ps;
  if (span.mark && span.mark->name && span.account == TR_GEMM_TIME)
    span.name = span.mark->name; /* the projection's says more than "gemm" */
  engine->walker->cause = engine->trace->spans.count;
  *TR_PUSH(engine->trace_arena, &engine->trace->spans) = span;
}

static const char *shape_of(tr_arena *arena, const tr_kernel *kernel) {
  const tr_gemm *g = &kernel->gemm;
  const tr_attention *a = &kernel->attention;
  if (kernel->kind == TR_KERNEL_GEMM)
    return tr_format(arena, "%sm=%" PRId64 " n=%" PRId64 " k=%" PRId64,
                     g->batch > 1 ? tr_format(arena, "batch=%" PRId64 " ", g->batch) : "", g->m,
                     g->n, g->k);
  if (kernel->kind != TR_KERNEL_ATTENTION)
    return NULL;
  return tr_format(arena,
                   "batch=%" PRId64 " heads=%" PRId64 " queries=%" PRId64 " keys=%" PRId64
                   " head_dim=%" PRId64,
                   a->batch, a->heads, a->queries, a->keys, a->head_dim);
}

static const char exchange_track[] = "tiles, exchange";

tr_span tr_kernel_span(tr_engine *engine, const tr_kernel *kernel) {
  const char *track = (const char *[]){"chip", "SMs", "tiles"}[engine->machine->chip.kind];
  tr_span span = {0, track, kernel->name, kernel->account,
                  .shape = shape_of(engine->trace_arena, kernel)};
  if (kernel->kind != TR_KERNEL_TILES)
    return span;
  if (kernel->tiles.worker != TR_ALL_WORKERS)
    span.track = tr_format(engine->trace_arena, "tiles, worker %d", kernel->tiles.worker);
  if (kernel->tiles.exchanging) {
    span.track = exchange_track;
    span.account = TR_TRAFFIC_TIME;
  }
  if (kernel->tiles.count > 1)
    span.name = tr_format(engine->trace_arena, "%s, %d tiles", kernel->name, kernel->tiles.count);
  return span;
}

const char *tr_message_track(tr_engine *engine, const tr_route *route) {
  const char *link = tr_link_name(engine->trace_arena, engine->network.links->router.cluster,
                                  &(tr_hop){route->tier});
  return route->trip.by_copy_engine && engine->machine->chip.kind == TR_CHIP_GPU
             ? tr_format(engine->trace_arena, "copy engine, %s", link)
             : link;
}

static int by_start(const void *left, const void *right) {
  const tr_span *a = *(tr_span *const *)left, *b = *(tr_span *const *)right;
  if (a->start_ps != b->start_ps)
    return a->start_ps < b->start_ps ? -1 : 1;
  return a->rank != b->rank ? a->rank - b->rank : (a > b) - (a < b);
}

/* Sorts pointers, so that the causes can be renumbered. */
static void sort_spans(tr_engine *engine) {
  tr_span *spans = engine->trace->spans.items;
  int64_t count = engine->trace->spans.count;
  tr_span **order = TR_ARRAY(engine->arena, tr_span *, count);
  tr_span *sorted = TR_ARRAY(engine->trace_arena, tr_span, count);
  int64_t *places = TR_ARRAY(engine->arena, int64_t, count);
  for (int64_t i = 0; i < count; i++)
    order[i] = &spans[i];
  qsort(order, (size_t)count, sizeof *order, by_start);
  for (int64_t i = 0; i < count; i++)
    places[order[i] - spans] = i;
  for (int64_t i = 0; i < count; i++) {
    sorted[i] = *order[i];
    sorted[i].cause = sorted[i].cause < 0 ? -1 : places[sorted[i].cause];
  }
  engine->trace->spans.items = sorted;
  engine->trace->spans.capacity = count;
}

/* A kernel that had to wait for the chip was let start by the kernel that ended just then. */
static void blame_the_chip(const tr_trace *trace, int64_t index) {
  tr_span *spans = trace->spans.items, *span = &spans[index];
  if (span->start_ps == (span->cause < 0 ? 0 : spans[span->cause].end_ps))
    return;
  for (int64_t i = index - 1; i >= 0 && spans[i].end_ps >= span->start_ps; i--)
    if (spans[i].end_ps == span->start_ps && spans[i].rank == span->rank &&
        (spans[i].account < TR_LAUNCH_TIME || spans[i].track == exchange_track))
      span->cause = i;
}

/* A span for each pass of each rank, from its first kernel to its last. */
static void add_passes(tr_engine *engine) {
  tr_trace *trace = engine->trace;
  tr_map passes = {engine->arena};
  for (int64_t i = 0, count = trace->spans.count; i < count; i++) {
    tr_span span = trace->spans.items[i];
    const tr_mark *mark = span.mark;
    if (!mark || !mark->in_pass || span.account > TR_LAUNCH_TIME)
      continue;
    const int key[] = {span.rank, (int)mark->phase, mark->chunk, mark->microbatch};
    void **known = tr_map_at(&passes, key, sizeof key);
    if (!*known) {
      *(int64_t *)(*known = TR_NEW(engine->arena, int64_t)) = trace->spans.count;
      const char *name =
          tr_format(engine->trace_arena, "%c%d", TR_PHASE_LETTERS[mark->phase], mark->microbatch);
      *TR_PUSH(engine->trace_arena, &trace->spans) =
          (tr_span){span.rank,   "passes",        name,        .start_ps = span.start_ps,
                    .cause = -1, .is_pass = true, .mark = mark};
    }
    trace->spans.items[*(int64_t *)*known].end_ps = span.end_ps;
  }
}

void tr_finish_trace(tr_engine *engine) {
  tr_trace *trace = engine->trace;
  for (int64_t i = trace->spans.count - 1; i >= 0; i = trace->spans.items[i].cause) {
    trace->spans.items[i].critical = true;
    blame_the_chip(trace, i);
  }
  add_passes(engine);
  sort_spans(engine);
}
