/* One stream for each hop, and one for the kernel that does the moving. In step t the first hop
 * sends chunk t to all its peers at once, and the second passes on chunk t - 1. */
#include "sim/schedule/experts/deduplicated.h"

#include "model/base/invariant.h"
#include "sim/schedule/estimate.h"
#include "sim/schedule/experts/routes.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_MESSAGES_AT_ONCE = 1 << 21 };

typedef struct {
  tr_plan plan;
  tr_dispatch_path path;
  bool combine;
  double token_bytes; /* all of a rank's tokens, once */
  tr_kernel kernel;
  const tr_routes *routes; /* NULL unless the tokens were drawn */
} exchange;

/* Under even routing a far buffer has an equal slot for each sender. Which near rows go is not
 * known, so the message names as many from the top. */
static tr_region rows_of(const exchange *self, tr_message_id id, bool far) {
  if (self->routes)
    return tr_routed_rows(self->routes, id, far);
  const tr_row_hop *hop = &self->path.hops[id.hop];
  const double *borders = &self->path.borders[id.chunk];
  tr_piece slot = tr_cut(self->plan.buffers[hop->far].rows, hop->group.size,
                         tr_group_index(hop->group, id.rank));
  int64_t start = llround(borders[0] * (double)slot.size);
  int64_t size = llround(borders[1] * (double)slot.size) - start;
  return tr_rows(&self->plan, far ? hop->far : hop->near,
                 (tr_piece){far ? slot.start + start : start, size});
}

static int hop_of(const exchange *self, int stage) {
  return self->combine ? self->path.hop_count - 1 - stage : stage;
}

static void send_chunk(const exchange *self, tr_message_id own, int counter, tr_batch *batch) {
  const tr_row_hop *hop = &self->path.hops[own.hop];
  const double *borders = &self->path.borders[own.chunk];
  double bytes = self->token_bytes * (borders[1] - borders[0]) * hop->copies / hop->group.size;
  int place = tr_group_index(hop->group, own.rank);
  for (int turn = 0; turn < hop->group.size; turn++) {
    own.digit = (place + turn) % hop->group.size;
    int peer = tr_group_member(hop->group, own.rank, own.digit);
    tr_message_id id = self->combine ? (tr_message_id){own.hop, own.chunk, peer, place} : own;
    tr_action *put = tr_put(batch, peer, counter, bytes, rows_of(self, id, self->combine),
                            rows_of(self, id, !self->combine));
    put->accumulate = self->combine;
    put->async = true;
  }
}

static void await_chunk(const exchange *self, int stage, int chunk, tr_batch *batch) {
  tr_await(batch, stage * self->path.chunks + chunk,
           self->path.hops[hop_of(self, stage)].group.size);
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const exchange *self = (const exchange *)plan;
  int stage = at.stream, chunk = (int)at.step - stage;
  if (stage == self->path.hop_count)
    return at.step == 0 && tr_run(batch, &self->kernel, NULL, 0);
  if (chunk < 0 || chunk >= self->path.chunks)
    return chunk < 0;
  if (stage > 0)
    await_chunk(self, stage - 1, chunk, batch);
  send_chunk(self, (tr_message_id){hop_of(self, stage), chunk, at.rank},
             stage * self->path.chunks + chunk, batch);
  await_chunk(self, stage, chunk, batch);
  return true;
}

static bool preserved_by(const tr_plan *plan, tr_group axis) {
  const tr_dispatch_path *path = &((const exchange *)plan)->path;
  tr_group inner;
  for (int hop = 0; hop < path->hop_count; hop++)
    if (tr_axis_inside(axis, path->hops[hop].group, &inner))
      return true;
  return false;
}

/* 0 if the groups straddle the nodes unevenly. */
static int count_ranks_on_a_node(tr_site site) {
  if (tr_outermost_tier(site.cluster, site.group) < 1)
    return site.group.size;
  int span = site.cluster->tiers[1].span, stride = site.group.stride;
  if (stride >= span)
    return 1;
  return span % stride == 0 && site.group.size % (span / stride) == 0 ? span / stride : 0;
}

bool tr_find_router_shape(tr_site site, const tr_dispatch *spec, tr_router_shape *shape,
                          tr_error *error) {
  int on_a_node = count_ranks_on_a_node(site);
  if (!on_a_node)
    return tr_impossible(error, "dispatcher: deduplicated needs as many of a group's ranks on "
                                "each of its nodes; use all_to_all");
  int nodes = site.group.size / on_a_node;
  int limit = spec->node_limit ? (int)tr_min(spec->node_limit, nodes) : nodes;
  int in_reach = spec->experts / nodes * limit;
  *shape = (tr_router_shape){spec->experts, spec->top_k, nodes, on_a_node, limit};
  return spec->top_k <= in_reach ||
         tr_impossible(error, "node_limit: %d leaves a token %d experts, and top_k is %d", limit,
                       in_reach, spec->top_k);
}

static tr_dispatch_path find_path(tr_router_shape shape, tr_reach reach) {
  tr_group across = {shape.ranks_per_node, shape.nodes}, within = {1, shape.ranks_per_node};
  int ranks = shape.nodes * shape.ranks_per_node;
  if (shape.nodes == 1 || shape.ranks_per_node == 1)
    return (tr_dispatch_path){
        ranks, 1, 1, {{{1, ranks}, TR_OWN_ROWS, TR_ROUTED_ROWS, reach.ranks}}, {0, 1}};
  return (tr_dispatch_path){ranks,
                            2,
                            1,
                            {{across, TR_OWN_ROWS, TR_RELAYED_ROWS, reach.nodes},
                             {within, TR_RELAYED_ROWS, TR_ROUTED_ROWS, reach.ranks}},
                            {0, 1}};
}

static tr_outflow outflow(double bytes, int peers, double bandwidth) {
  return (tr_outflow){bytes * (peers - 1) / peers, bandwidth};
}

static tr_exchange describe_kernel(tr_site site, const tr_dispatch *spec, tr_router_shape shape,
                                   tr_reach reach) {
  double tokens = (double)spec->tokens * spec->imbalance;
  double row_bytes = (double)spec->hidden * spec->element_bytes;
  double relayed = shape.nodes > 1 && shape.ranks_per_node > 1 ? reach.nodes : 0;
  double inner = tr_ingress_bandwidth(site.cluster, 0);
  double all = tr_ingress_bandwidth(site.cluster, tr_outermost_tier(site.cluster, site.group));
  return (tr_exchange){
      tokens * (1 + relayed),
      tokens * (reach.ranks + relayed),
      row_bytes,
      outflow(tokens * row_bytes * reach.ranks, shape.ranks_per_node, inner),
      outflow(tokens * row_bytes * reach.nodes, shape.nodes, all - inner),
      shape.nodes,
      spec->sms,
      spec->combine,
  };
}

/* Each chunk is to the one before it as the second hop's time is to the first's, so that neither
 * hop waits for the other. More chunks hide more, and each costs a latency. */
static void cut_into_chunks(tr_site site, exchange *self) {
  const tr_exchange *kernel = &self->kernel.exchange;
  double in_node_s = tr_drain_s(kernel->in_node), across_s = tr_drain_s(kernel->across_nodes);
  double latency_s = site.cluster->tiers[1].level->latency_s;
  double growth = self->combine ? across_s / in_node_s : in_node_s / across_s;
  tr_dispatch_path *path = &self->path;
  path->chunks = (int)fmin(ceil(sqrt(fmin(in_node_s, across_s) / latency_s)), TR_MAX_HOP_CHUNKS);
  for (int chunk = 0; chunk < path->chunks; chunk++)
    path->borders[chunk + 1] = path->borders[chunk] + pow(growth, chunk);
  for (int chunk = 1; chunk <= path->chunks; chunk++)
    path->borders[chunk] /= path->borders[path->chunks];
}

static void add_buffers(exchange *self, const tr_dispatch *spec) {
  static const char *const names[] = {"tokens", "routed rows", "relayed rows"};
  TR_ASSERT_ROWS(names, TR_RELAYED_ROWS);
  const tr_drawn_tokens *drawn = spec->drawn;
  int64_t cols = drawn ? drawn->cols : (int64_t)ceil(self->kernel.exchange.row_bytes);
  int64_t rows[TR_MAX_HOPS + 1] = {drawn ? drawn->tokens : spec->tokens};
  for (int hop = 0; hop < self->path.hop_count; hop++) {
    double expected = (double)spec->tokens * spec->imbalance * self->path.hops[hop].copies;
    rows[self->path.hops[hop].far] = drawn ? tr_most_rows(self->routes, hop) : llround(expected);
  }
  for (int i = 0; i < TR_COUNT(names) && i <= self->path.hop_count; i++)
    tr_add_argument(&self->plan, (tr_buffer){names[i], rows[i], cols, 1});
}

static bool settle_sms(const tr_machine *machine, tr_dispatch *spec, tr_error *error) {
  if (machine->chip.kind != TR_CHIP_GPU)
    return true;
  int all = machine->chip.gpu.sms;
  if (!spec->sms)
    spec->sms = machine->library.sms ? (int)tr_min(machine->library.sms, all) : all;
  return spec->sms <= all || tr_impossible(error, "sms: %s has only %d", machine->name, all);
}

static bool check_size(tr_site site, const exchange *self, tr_error *error) {
  int64_t messages = 0;
  for (int hop = 0; hop < self->path.hop_count; hop++)
    messages += self->path.hops[hop].group.size;
  messages *= site.unrated ? 1 : tr_count_representatives(site, &self->plan);
  return messages <= MOST_MESSAGES_AT_ONCE ||
         tr_impossible(error,
                       "dispatcher: deduplicated would have %" PRId64
                       " messages in flight, too many to simulate on these links",
                       messages);
}

/* The kernel's time is that of a transfer, and no compute. */
static tr_summary estimate(tr_site site, const exchange *self) {
  tr_summary kernel = tr_estimate_kernel(site, &self->kernel);
  kernel.compute_s = 0;
  int steps = self->path.chunks + self->path.hop_count - 1;
  return tr_beside(kernel, tr_estimate_rounds(site, &self->plan, steps));
}

bool tr_build_deduplicated(tr_site site, tr_dispatch_plan *made, tr_error *error) {
  tr_dispatch *spec = &made->spec;
  tr_router_shape shape;
  if (!tr_find_router_shape(site, spec, &shape, error) ||
      !settle_sms(tr_site_machine(site), spec, error))
    return false;
  tr_reach reach = tr_expected_reach(site.arena, shape);
  tr_exchange moved = describe_kernel(site, spec, shape, reach);
  const char *name = spec->combine ? "combine" : "dispatch";
  exchange *self = TR_NEW(site.arena, exchange);
  *self = (exchange){
      .path = find_path(shape, reach),
      spec->combine,
      (double)spec->tokens * spec->imbalance * moved.row_bytes,
      {TR_KERNEL_EXCHANGE, name, TR_EXPERT_TRAFFIC_TIME, .exchange = moved},
  };
  if (self->path.hop_count > 1)
    cut_into_chunks(site, self);
  self->routes = spec->drawn ? tr_find_routes(site.arena, &self->path, spec->drawn) : NULL;
  self->plan = (tr_plan){name,
                         site.group.size,
                         self->path.hop_count + (site.group.size > 1),
                         self->path.hop_count * self->path.chunks,
                         emit,
                         preserved_by,
                         .transport = {TR_BY_LIBRARY, .ranks = site.group.size,
                                       .ranks_per_node = shape.ranks_per_node}};
  add_buffers(self, spec);
  if (!check_size(site, self, error))
    return false;
  if (site.group.size > 1)
    self->plan.estimate = estimate(site, self);
  made->plan = &self->plan;
  made->bound_s = fmax(tr_drain_s(moved.in_node), tr_drain_s(moved.across_nodes));
  return true;
}
