/* A put: it waits its latency, drains through the network, and then lands. */
#include "sim/engine/message.h"

#include <math.h>
#include <stddef.h>

typedef tr_message_state message;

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

static void finish(tr_engine *engine, message *m) {
  if (m->flow)
    m->flow->holders--;
  if (m->account)
    account_both_ends(engine, m, -1);
  if (engine->trace)
    record(engine, m);
  tr_walker_end(engine->walker, &m->ticket);
  m->spare = engine->spare_messages;
  engine->spare_messages = m;
}

void tr_land_drained(void *context, tr_event *flow) {
  tr_engine *engine = context;
  for (message *m; (m = tr_take_drained(&engine->network, (tr_flow *)flow));) {
    if (m->train.left)
      tr_walker_repeat(engine->walker, &m->train);
    else
      finish(engine, m);
  }
}

static void drain(tr_engine *engine, message *m) {
  if (m->flow)
    tr_add_transfer(&engine->network, m->flow, m, m->wire_bytes);
  else
    finish(engine, m);
}

static void end_latency(void *engine, tr_event *event) {
  drain(engine, (message *)((char *)event - offsetof(message, event)));
}

static inline void depart(tr_engine *engine, message *m) {
  if (m->latency_ps > 0)
    tr_queue_push(&engine->queue, &m->event, tr_queue_after(&engine->queue, m->latency_ps));
  else
    drain(engine, m);
}

void tr_repeat_puts(tr_engine *engine) {
  for (tr_train *train; (train = tr_walker_next_repeat(engine->walker)); engine->events_left--)
    depart(engine, (message *)((char *)train - offsetof(message, train)));
}

/* A stream usually sends to the peer that it sent to last. */
static tr_route *route_of(tr_engine *engine, tr_stream *stream) {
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

/* A first step may cost more than those that follow, and a trace needs each put by itself. */
static int64_t count_puts(tr_engine *engine, tr_stream *stream, message *m) {
  if (stream->action->repeats && stream->step > 1 && !engine->trace)
    tr_walker_make_train(engine->walker, stream, &m->train);
  return 1 + m->train.left;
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
  tr_route *route = route_of(engine, stream);
  const tr_message_cost *price = price_of(
      engine, &stream->frame->invocation->plan->transport,
      (tr_message){route->tier, route->hops, put->bytes, put->accumulate, stream->step > 1});
  m->event.fire = end_latency;
  m->route = route;
  m->flow = NULL;
  m->train.left = 0;
  m->wire_bytes = price->wire_bytes;
  m->latency_ps = price->latency_s * 1e12;
  m->account = put->account;
  m->bytes = put->bytes;
  m->start_ps = engine->queue.now_ps;
  m->cause = stream->cause;
  if (put->bytes > 0) {
    int64_t puts = count_puts(engine, stream, m);
    m->flow = tr_hold_flow(&engine->network, route, tr_whole_rate(price->rate_cap));
    engine->messages += puts;
    engine->received_bytes += put->leg == TR_TO_SWITCH ? 0 : (double)puts * put->bytes;
  }
  tr_walker_begin(engine->walker, stream, &m->ticket);
  if (m->account)
    account_both_ends(engine, m, +1);
  depart(engine, m);
}
