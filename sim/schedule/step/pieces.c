#include "sim/schedule/step/pieces.h"

#include "sim/schedule/step/memo.h"

#include <math.h>

typedef struct tr_sharded_memo {
  tr_unit_facts units[TR_UNIT_KINDS];
  double stand_in_bytes;
  const tr_cost *costs[TR_UNIT_KINDS][TR_PHASE_COUNT][2];
} sharded_memo;

static bool is_exchange(const tr_step_task *task) {
  return task->traffic == TR_EXPERT_TRAFFIC_TIME;
}

/* ---- Units */

static tr_unit_facts read_facts(const tr_graph *graph) {
  tr_unit_facts facts = {1};
  for (int64_t i = 0; i < graph->nodes.count; i++) {
    const tr_graph_node *node = graph->nodes.items[i];
    tr_weights *own = &facts.weights;
    (node->is_frozen ? own->frozen : own->parameters)[node->weight_kind] += node->parameters;
    own->narrow[node->weight_kind] += node->is_narrow ? node->parameters : 0;
    facts.exchanges |= is_exchange(&node->forward);
  }
  return facts;
}

/* Autograd is handed a gradient of the weight's shape, though the GEMM has added to the real one.
 */
static double count_stand_ins(const tr_pieces *pieces) {
  tr_map seen = {pieces->site.arena};
  double bytes = 0;
  for (tr_unit unit = 0; pieces->sharded.software.fuses_weight_gradient && unit < TR_UNIT_KINDS;
       unit++)
    for (int64_t i = 0;
         tr_is_layer(unit) && pieces->graphs[unit] && i < pieces->graphs[unit]->nodes.count; i++) {
      const tr_graph_node *node = pieces->graphs[unit]->nodes.items[i];
      void **known =
          tr_defers_weights(node) ? tr_map_at(&seen, node->name, strlen(node->name)) : NULL;
      if (known && !*known) {
        *known = &seen;
        bytes += node->matrix_bytes;
      }
    }
  return bytes;
}

static bool learn_units(tr_pieces *pieces, sharded_memo *memo, tr_error *error) {
  const tr_transformer *model = &pieces->sharded.model;
  for (int position = 0; position < tr_count_units(model); position++) {
    tr_unit unit = tr_unit_at(model, position);
    if (memo->units[unit].count++)
      continue;
    if (!(pieces->graphs[unit] = tr_write_graph(pieces->site, &pieces->sharded, unit, error)))
      return false;
    memo->units[unit] = read_facts(pieces->graphs[unit]);
  }
  memo->stand_in_bytes = count_stand_ins(pieces);
  return true;
}

tr_pieces *tr_open_pieces(tr_site site, const tr_sharded_model *sharded, tr_error *error) {
  tr_pieces *pieces = TR_NEW(site.arena, tr_pieces);
  *pieces = (tr_pieces){site, *sharded};
  void **known = tr_recall(site, "pieces", sharded, sizeof *sharded);
  if (!*known) {
    sharded_memo learnt = {0};
    if (!learn_units(pieces, &learnt, error))
      return NULL;
    *known = tr_keep(site.memo->arena, &learnt, sizeof learnt);
  }
  pieces->memo = *known;
  pieces->units = pieces->memo->units;
  pieces->stand_in_bytes = pieces->memo->stand_in_bytes;
  return pieces;
}

const tr_graph *tr_graph_of(tr_pieces *pieces, tr_unit unit) {
  tr_error none; /* it was written once before */
  if (!pieces->graphs[unit])
    pieces->graphs[unit] = tr_write_graph(pieces->site, &pieces->sharded, unit, &none);
  return pieces->graphs[unit];
}

/* ---- The order of issue */

typedef struct {
  tr_operations operations;
  int64_t next;
  int awaits;                     /* for its next operation */
  int64_t owed_bytes[TR_LEDGERS]; /* which that frees for one aside */
} strand;

/* Issues a piece's operations up to the end, or if `yields`, up to its next exchange. */
static void issue_some(tr_arena *arena, tr_issue_order *order, strand *own, int half, bool yields,
                       int *aside) {
  for (bool goes_on = true; goes_on && own->next < own->operations.count;) {
    const tr_operation *op = &own->operations.items[own->next++];
    tr_issued *issued = TR_PUSH(arena, order);
    *issued = (tr_issued){op, half, yields && is_exchange(op->task), own->awaits};
    for (int ledger = 0; ledger < TR_LEDGERS; ledger++) {
      int64_t freed = own->owed_bytes[ledger] + op->freed_bytes[ledger];
      issued->taken_bytes[ledger] = op->taken_bytes[ledger];
      issued->freed_bytes[ledger] = issued->aside ? 0 : freed;
      own->owed_bytes[ledger] = issued->aside ? freed : 0;
    }
    own->awaits = issued->aside ? ++*aside : 0;
    goes_on = !issued->aside;
  }
}

/* The backward piece goes first, which gives Megatron-LM's order: its combine runs beside the
 * forward attention, both dispatches beside the experts, and the forward combine beside the
 * backward attention. */
tr_issue_order tr_issue_pieces(tr_pieces *pieces, const tr_piece_set *set) {
  tr_arena *arena = pieces->site.arena;
  strand strands[2] = {0};
  for (int half = 0; half < 2; half++) {
    tr_piece_id id = set->pieces[half];
    if (set->halves >> half & 1)
      strands[half].operations =
          tr_list_operations(arena, tr_graph_of(pieces, id.unit),
                             id.recomputed ? pieces->sharded.recomputed : 0, id.phase);
  }
  int64_t count = strands[0].operations.count + strands[1].operations.count;
  tr_issue_order order = {TR_ARRAY(arena, tr_issued, count), 0, count};
  for (int half = 1, aside = 0; order.count < count; half = !half)
    issue_some(arena, &order, &strands[half], half, set->halves == TR_BOTH_HALVES, &aside);
  return order;
}

/* ---- Costs */

/* The main stream's clock is the cost's own time. */
typedef struct {
  tr_cost cost;
  const tr_machine *machine;
  TR_LIST(double) ends_s; /* of the operations aside */
  tr_neighbour latest;    /* of them */
} piece_clock;

static double side_ends_s(const piece_clock *clock) {
  return clock->ends_s.count ? clock->ends_s.items[clock->ends_s.count - 1] : 0;
}

static void run_aside(tr_arena *arena, piece_clock *clock, tr_task_price price) {
  double end_s = fmax(side_ends_s(clock), clock->cost.work.time_s) + price.work.time_s;
  *TR_PUSH(arena, &clock->ends_s) = end_s;
  clock->latest = (tr_neighbour){tr_work_summary(&price.work), price.units};
  tr_work *sum = &clock->cost.work;
  sum->messages += price.work.messages;
  sum->received_bytes += price.work.received_bytes;
  for (int tier = 0; tier < TR_MAX_LEVELS; tier++)
    sum->link_s[tier] += price.work.link_s[tier];
}

/* It is crowded for as long as something runs aside. */
static void run_in_line(piece_clock *clock, int awaits, tr_work work) {
  tr_work *sum = &clock->cost.work;
  assert(!awaits || clock->ends_s.items);
  double wait_s = awaits ? fmax(clock->ends_s.items[awaits - 1] - sum->time_s, 0) : 0;
  sum->time_s += wait_s;
  sum->spent_s[TR_EXPERT_TRAFFIC_TIME] += wait_s;
  double beside_s = side_ends_s(clock) - sum->time_s;
  if (beside_s > 0 && work.time_s > 0) {
    double slowed_s = work.time_s + tr_slower_kernels_s(clock->machine, &work, clock->latest);
    double slower_s = tr_time_lost_s(work.time_s, slowed_s, beside_s);
    tr_stretch_compute(&work, slower_s);
    work.time_s += slower_s;
  }
  tr_add_work(sum, &work, 1);
}

/* What an operation without a task takes is gone again before any time has passed. */
static tr_footprint footprint_of(const tr_issued *issued, int64_t scratch_bytes) {
  tr_footprint own = {0};
  for (int ledger = 0; ledger < TR_LEDGERS; ledger++) {
    own.net[ledger] = (double)(issued->taken_bytes[ledger] - issued->freed_bytes[ledger]);
    own.peak[ledger] =
        tr_has_task(issued->operation->task) ? (double)issued->taken_bytes[ledger] : -INFINITY;
  }
  own.peak[TR_ALL_BYTES] += (double)scratch_bytes;
  return own;
}

static const tr_cost *work_out_cost(tr_pieces *pieces, const tr_piece_set *set, tr_error *error) {
  tr_site site = pieces->site;
  tr_issue_order order = tr_issue_pieces(pieces, set);
  const tr_timed_operation *timed = tr_time_operations(pieces, order, error);
  if (!timed)
    return NULL;
  piece_clock clock = {.machine = tr_site_machine(site)};
  for (const tr_issued *issued = order.items; issued < order.items + order.count;
       issued++, timed++) {
    tr_task_price price = timed->price;
    clock.cost.work.time_s += timed->stall_s;
    clock.cost.work.spent_s[TR_LAUNCH_TIME] += timed->stall_s;
    if (issued->aside)
      run_aside(site.arena, &clock, price);
    else
      run_in_line(&clock, issued->awaits, price.work);
    tr_footprint own = footprint_of(issued, price.scratch_bytes);
    tr_add_footprint(&clock.cost.footprint, &own);
  }
  return tr_keep(site.memo->arena, &clock.cost, sizeof clock.cost);
}

static const tr_cost **place_of(tr_pieces *pieces, const tr_piece_set *set) {
  if (set->halves == 1 || set->halves == 2) {
    tr_piece_id id = set->pieces[set->halves - 1];
    return &pieces->memo->costs[id.unit][id.phase][id.recomputed];
  }
  unsigned char key[sizeof pieces->memo + sizeof *set];
  memcpy(key, &pieces->memo, sizeof pieces->memo);
  memcpy(key + sizeof pieces->memo, set, sizeof *set);
  return (const tr_cost **)tr_recall(pieces->site, "pair", key, sizeof key);
}

const tr_cost *tr_cost_pieces(tr_pieces *pieces, const tr_piece_set *set, tr_error *error) {
  const tr_cost **place = place_of(pieces, set);
  if (!*place)
    *place = work_out_cost(pieces, set, error);
  return *place;
}
