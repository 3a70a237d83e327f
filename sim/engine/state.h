/* What the engine's parts share during one run. */
#pragma once

#include "model/cost/message_cost.h"
#include "model/program/walker.h"
#include "sim/engine/network.h"
#include "sim/engine/trace.h"

typedef struct {
  tr_arena *arena; /* freed when the run ends */
  const tr_machine *machine;
  tr_walker *walker;
  tr_queue queue;
  tr_network network;
  tr_chips chips;

  struct tr_message_state *spare_messages;
  struct tr_task *spare_tasks;
  int64_t events_left, messages;
  double received_bytes;

  /* The latest message priced. The next is usually just like it. */
  const tr_transport *priced_transport;
  tr_message priced_message;
  tr_message_cost price;

  tr_trace *trace; /* NULL if none is kept */
  tr_arena *trace_arena;
} tr_engine;

/* Each starts the action in the stream's hand. */
void tr_start_put(tr_engine *engine, tr_stream *stream);
void tr_start_kernel(tr_engine *engine, tr_stream *stream);
void tr_start_pause(tr_engine *engine, tr_stream *stream);
void tr_start_call(tr_engine *engine, tr_stream *stream);
void tr_end_call(tr_engine *engine, tr_stream *stream);

/* Starts the next put of each train that is due. */
void tr_repeat_puts(tr_engine *engine);

/* The handler of a flow's event. */
void tr_land_drained(void *context, tr_event *flow);

/* For the queue's `prefetch`. */
void tr_prefetch_landings(const tr_queue_entry *entries, int entry_count);

static inline void tr_end_at_once(tr_engine *engine, tr_stream *stream) {
  tr_ticket ticket;
  tr_walker_begin(engine->walker, stream, &ticket);
  tr_walker_end(engine->walker, &ticket);
}

/* Keeps the mark in the stream's hand, if there is a trace. */
void tr_note_mark(tr_engine *engine, tr_stream *stream);

/* The stream's own latest mark, or else that of the innermost caller that has one. */
const tr_mark *tr_mark_of(const tr_stream *stream);

/* Records a span that ends now, and makes it the cause of whatever it frees. */
void tr_record_span(tr_engine *engine, tr_span span);
tr_span tr_kernel_span(tr_engine *engine, const tr_kernel *kernel);
const char *tr_message_track(tr_engine *engine, const tr_route *route);

/* Marks the critical path, and sorts the spans. */
void tr_finish_trace(tr_engine *engine);
