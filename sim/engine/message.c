/* A put: it waits its latency, drains through the network, and then lands. */
#include "sim/engine/state.h"

#include <math.h>

typedef struct tr_message_state {
  tr_flow flow;
  tr_ticket ticket;
  tr_account account;
  const tr_route *route;
  double bytes, wire_bytes;
  int64_t start_ps, cause;
  struct tr_message_state *spare;
} message;

static void account_both_ends(tr_engine *engine, const message *m, int change) {
  tr_chips_account(&engine->chips, &engine->chips.states[m->ticket.frame->slot], m->account,
                   change);
  tr_chips_account(&engine->chips, &engine->chips.states[m->ticket.peer->slot], m->account, change);
}

/* Its own account, or else that of the innermost call that has one. */
static tr_account account_of(const message *m) {
  tr_account account = m->account;
  for (const tr_stream *caller = m->ticket.frame->caller; caller && !account;
       caller = caller->frame->caller)
    account = caller->action->account;
  return account ? account : TR_TRAFFIC_TIME;
}

static void record(tr_engine *engine, const message *m) {
  const tr_frame *frame = m->ticket.frame;
  tr_record_span(
      engine, (tr_span){frame->rank, tr_message_track(engine, m->route),
                        m->bytes > 0 ? frame->invocation->plan->name : "signal", account_of(m),
                        m->start_ps, .bytes = llround(m->bytes), .cause = m->cause,
                        .mark = tr_mark_of(m->ticket.stream ? m->ticket.stream : frame->caller)});
}

static void land(void *context, tr_event *event) {
  tr_engine *engine = context;
  message *m = (message *)event;
  if (m->bytes > 0) {
    tr_network_remove(&engine->network, &m->flow);
    engine->messages++;
    engine->received_bytes += m->route->trip.leg == TR_TO_SWITCH ? 0 : m->bytes;
  }
  if (m->account)
    account_both_ends(engine, m, -1);
  if (engine->trace)
    record(engine, m);
  tr_walker_end(engine->walker, &m->ticket);
  m->spare = engine->spare_messages;
  engine->spare_messages = m;
}

static void drain(void *context, tr_event *event) {
  tr_engine *engine = context;
  message *m = (message *)event;
  event->fire = land;
  if (m->bytes > 0)
    tr_network_add(&engine->network, &m->flow, m->route, m->wire_bytes);
  else
    land(engine, event);
}

/* A stream usually sends to the peer that it sent to last. */
static const tr_route *route_of(tr_engine *engine, tr_stream *stream) {
  const tr_invocation *invocation = stream->frame->invocation;
  tr_trip trip = {stream->frame->rank,
                  invocation->first + stream->action->peer * invocation->stride,
                  stream->action->leg, invocation->plan->transport.carrier == TR_BY_COPY_ENGINE};
  const tr_route *last = stream->cache;
  if (!last || last->trip.from != trip.from || last->trip.to != trip.to ||
      last->trip.leg != trip.leg || last->trip.by_copy_engine != trip.by_copy_engine)
    stream->cache = tr_network_route(&engine->network, trip);
  return stream->cache;
}

static const tr_message_cost *price_of(tr_engine *engine, const tr_transport *transport,
                                       tr_message asked) {
  const tr_message *last = &engine->priced_message;
  if (transport != engine->priced_transport || asked.level != last->level ||
      asked.hops != last->hops || asked.bytes != last->bytes || asked.reduces != last->reduces ||
      asked.follows != last->follows) {
    engine->priced_transport = transport;
    engine->priced_message = asked;
    engine->price = tr_cost_message(engine->machine, transport, asked);
  }
  return &engine->price;
}

/* Only a GPU's kernels compete with messages for memory bandwidth. */
static void name_memories(tr_engine *engine, message *m, tr_leg leg) {
  tr_chip_state *states = engine->chips.states;
  bool shared = engine->machine->chip.kind == TR_CHIP_GPU;
  m->flow.source = shared && leg != TR_FROM_SWITCH ? &states[m->ticket.frame->slot] : NULL;
  m->flow.target = shared && leg != TR_TO_SWITCH ? &states[m->ticket.peer->slot] : NULL;
}

void tr_start_put(tr_engine *engine, tr_stream *stream) {
  const tr_action *put = stream->action;
  if (put->peer == stream->frame->index) {
    tr_end_at_once(engine, stream);
    return;
  }
  message *m =
      engine->spare_messages ? engine->spare_messages : TR_LINES(engine->arena, message, 1);
  engine->spare_messages = m->spare;
  const tr_route *route = m->route = route_of(engine, stream);
  const tr_message_cost *price = price_of(
      engine, &stream->frame->invocation->plan->transport,
      (tr_message){route->tier, route->hops, put->bytes, put->accumulate, stream->step > 1});
  m->wire_bytes = price->wire_bytes;
  m->flow.rate_cap = tr_whole_rate(price->rate_cap);
  m->flow.event.fire = drain;
  m->account = put->account;
  m->bytes = put->bytes;
  m->start_ps = engine->queue.now_ps;
  m->cause = stream->cause;
  tr_walker_begin(engine->walker, stream, &m->ticket);
  name_memories(engine, m, put->leg);
  if (m->account)
    account_both_ends(engine, m, +1);
  if (price->latency_s > 0)
    tr_queue_push(&engine->queue, &m->flow.event,
                  tr_queue_after(&engine->queue, price->latency_s * 1e12));
  else
    drain(engine, &m->flow.event);
}
