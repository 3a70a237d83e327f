#include "sim/schedule/step/read/stand_in.h"

#include "sim/engine/engine.h"
#include "sim/schedule/estimate.h"

#include <math.h>

/* Stream 0 sends to the same place on the next node, and stream 1 to the next rank of this one. */
enum { ACROSS, WITHIN, STREAMS };

typedef struct {
  tr_plan plan;
  int node_ranks;
  double bytes[STREAMS];
  double pause_s;
} stand_in;

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const stand_in *self = (const stand_in *)plan;
  if (at.step > 0 || self->bytes[at.stream] == 0)
    return false;
  int peer = at.stream == ACROSS ? (at.rank + self->node_ranks) % plan->ranks
                                 : tr_group_member((tr_group){1, self->node_ranks}, at.rank,
                                                   (at.rank + 1) % self->node_ranks);
  tr_signal_peer(batch, peer, at.stream)->bytes = self->bytes[at.stream];
  tr_await(batch, at.stream, 1);
  tr_append(batch, TR_DO_PAUSE)->pause_s = self->pause_s;
  return true;
}

static bool preserved_by(const tr_plan *plan, tr_group axis) {
  int node_ranks = ((const stand_in *)plan)->node_ranks;
  return axis.stride * axis.size == (axis.stride % node_ranks ? node_ranks : plan->ranks);
}

static bool time_alone(tr_site site, const tr_plan *plan, tr_summary *run, tr_error *error) {
  tr_outcome outcome;
  if (!tr_simulate(site.arena, site.cluster, &(tr_callee){plan, site.group},
                   (tr_engine_options){.fold = true}, &outcome, error))
    return false;
  *run = tr_summarise(&outcome, site.cluster->ranks);
  return true;
}

const tr_plan *tr_stand_in_for(tr_site site, const tr_plan *plan, tr_error *error) {
  int node_ranks = (int)tr_max(plan->transport.ranks_per_node, 1);
  if (plan->launch != TR_LAUNCH_COLLECTIVE || plan->ranks % node_ranks ||
      plan->ranks == node_ranks ||
      (plan->preserved_by &&
       plan->preserved_by(plan, (tr_group){node_ranks, plan->ranks / node_ranks}) &&
       !plan->callees))
    return plan;
  stand_in *self = TR_NEW(site.arena, stand_in);
  *self = (stand_in){*plan, node_ranks};
  self->plan.streams = self->plan.counters = STREAMS;
  self->plan.emit = emit;
  self->plan.preserved_by = preserved_by;
  self->plan.callees = NULL;
  if (tr_count_representatives(site, &self->plan) >= tr_count_representatives(site, plan))
    return plan;
  tr_summary real, bare;
  if (!time_alone(site, plan, &real, error))
    return NULL;
  self->bytes[ACROSS] = real.bytes_per_rank / node_ranks;
  self->bytes[WITHIN] = real.bytes_per_rank - self->bytes[ACROSS];
  self->plan.transport.lanes = 1;
  if (!time_alone(site, &self->plan, &bare, error))
    return NULL;
  self->pause_s = fmax(real.time_s - bare.time_s, 0);
  return &self->plan;
}
