#include "sim/schedule/action_list.h"

#include <assert.h>
#include <math.h>

/* ---- Actions */

static tr_region region_of(const tr_plan *plan, tr_operand operand, int rank) {
  if (!operand.among.size)
    return tr_whole(plan, operand.buffer);
  return tr_rows(plan, operand.buffer,
                 tr_cut(plan->buffers[operand.buffer].rows, operand.among.size,
                        tr_group_index(operand.among, rank)));
}

tr_action *tr_emit_entry(const tr_plan *plan, const tr_list_entry *entry, int rank,
                         tr_batch *batch) {
  tr_action *action;
  switch (entry->kind) {
  case TR_DO_CALL:
    action = tr_call(batch, entry->callee, NULL, 0);
    break;
  case TR_DO_KERNEL:
    action = tr_run(batch, entry->kernel, NULL, 0);
    break;
  case TR_DO_PUT:
    action = tr_signal_peer(batch, rank, TR_NO_COUNTER);
    break;
  default:
    action = tr_await(batch, entry->after.counter, entry->after.at_least);
  }
  action->operand_count = entry->operand_count;
  for (int i = 0; i < entry->operand_count; i++)
    action->operands[i] = region_of(plan, entry->operands[i], rank);
  return action;
}

static bool emit_one_stream(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_action_list *list = (const tr_action_list *)plan;
  return at.step < list->entries.count &&
         tr_emit_entry(plan, &list->entries.items[at.step], at.rank, batch);
}

/* Each entry bumps the counter that has its stream's number. */
static bool emit_two_streams(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_action_list *list = (const tr_action_list *)plan;
  if (at.step >= list->entries.count)
    return false;
  const tr_list_entry *entry = &list->entries.items[at.step];
  if ((int)entry->stream == at.stream)
    tr_emit_entry(plan, entry, at.rank, batch)->signal = at.stream;
  return true;
}

/* ---- The estimate */

static bool has_side_stream(const tr_action_list *list) {
  return list->plan.emit == emit_two_streams;
}

const tr_kernel *tr_only_kernel(const tr_plan *plan) {
  const tr_action_list *list = (const tr_action_list *)plan;
  return plan->emit == emit_one_stream && list->entries.count == 1 &&
                 list->entries.items->kind == TR_DO_KERNEL
             ? list->entries.items->kernel
             : NULL;
}

tr_port_use tr_estimate_ports(tr_site site, const tr_callee *callee) {
  int tier = tr_outermost_tier(site.cluster, tr_group_within(site.group, callee->group));
  const tr_level *level = tier < 0 ? NULL : site.cluster->tiers[tier].level;
  if (!level || level->topology == TR_FULL_MESH || level->topology == TR_TORUS)
    return (tr_port_use){0};
  tr_summary run = callee->plan->estimate;
  return (tr_port_use){tier,
                       fmin(run.bytes_per_rank / level->bandwidth, run.time_s - run.overhead_s)};
}

/* `part` is the entry's estimate on an idle chip. */
static void extend_estimate(tr_action_list *list, const tr_list_entry *entry, tr_summary part) {
  tr_summary *whole = &list->plan.estimate;
  if (!has_side_stream(list)) {
    *whole = tr_then(*whole, part);
    return;
  }
  bool calls = entry->kind == TR_DO_CALL;
  const tr_kernel *kernel = calls ? tr_only_kernel(entry->callee->plan) : entry->kernel;
  tr_port_use ports = calls ? tr_estimate_ports(list->site, entry->callee) : (tr_port_use){0};
  double *ready_s = &list->ready_s[entry->stream], *free_s = &list->ports_free_s[ports.tier];
  if (entry->stream == TR_MAIN)
    part = tr_then(
        part, tr_kernel_loss(list->site, kernel, list->beside, list->ready_s[TR_SIDE] - *ready_s));
  if (ports.busy_s > 0)
    *free_s = fmax(*free_s, *ready_s + part.overhead_s) + ports.busy_s;
  *ready_s = fmax(*ready_s + part.time_s, ports.busy_s > 0 ? *free_s : 0);
  *whole = tr_overlapped(tr_then(*whole, part), fmax(whole->time_s, *ready_s));
}

/* ---- Entries */

void tr_start_action_list(tr_action_list *list, tr_site site, const char *name) {
  *list = (tr_action_list){{name, site.group.size, 1, 0, emit_one_stream, tr_any_shift}, site};
}

tr_action_list *tr_action_list_new(tr_site site, const char *name) {
  tr_action_list *list = TR_NEW(site.arena, tr_action_list);
  tr_start_action_list(list, site, name);
  return list;
}

static void open_side_stream(tr_action_list *list) {
  if (has_side_stream(list))
    return;
  list->plan.emit = emit_two_streams;
  list->plan.streams = list->plan.counters = TR_LIST_STREAMS;
  list->ready_s[TR_MAIN] = list->plan.estimate.time_s;
}

void tr_set_last_operands(tr_action_list *list, const tr_operand *operands, int count) {
  assert(list->entries.count > 0 && count <= TR_MAX_OPERANDS);
  tr_list_entry *entry = &list->entries.items[list->entries.count - 1];
  entry->operand_count = count;
  for (int i = 0; i < count; i++)
    entry->operands[i] = operands[i];
}

static tr_list_entry *add_entry(tr_action_list *list, tr_action_kind kind, tr_list_stream stream,
                                const tr_operand *operands, int count) {
  if (stream == TR_SIDE)
    open_side_stream(list);
  tr_list_entry *entry = TR_PUSH(list->site.arena, &list->entries);
  entry->kind = kind;
  entry->stream = stream;
  tr_set_last_operands(list, operands, count);
  list->enqueued[stream]++;
  return entry;
}

tr_kernel *tr_enqueue_kernel(tr_action_list *list, tr_kernel kernel, const tr_operand *operands,
                             int count) {
  tr_list_entry *entry = add_entry(list, TR_DO_KERNEL, TR_MAIN, operands, count);
  entry->kernel = TR_NEW(list->site.arena, tr_kernel);
  *entry->kernel = kernel;
  extend_estimate(list, entry, tr_estimate_kernel(list->site, &kernel));
  return entry->kernel;
}

void tr_enqueue_sum(tr_action_list *list, tr_operand from, int to) {
  const tr_buffer *sum = &list->plan.buffers[to];
  int64_t bytes = tr_product(tr_product(sum->rows, sum->cols), sum->element_bytes);
  tr_enqueue_kernel(list, tr_sum_kernel(bytes), TR_WITH(from, {to}));
}

bool tr_enqueue_call(tr_action_list *list, tr_list_stream stream, const tr_callee *callee,
                     const tr_operand *operands, int count) {
  if (!callee)
    return false;
  assert(count == callee->plan->arguments);
  tr_list_entry *entry = add_entry(list, TR_DO_CALL, stream, operands, count);
  entry->callee = callee;
  if (stream == TR_SIDE)
    list->beside = tr_neighbour_of(list->site, callee->plan);
  extend_estimate(list, entry, callee->plan->estimate);
  return true;
}

bool tr_enqueue_plan(tr_action_list *list, const tr_plan *plan, const tr_operand *operands,
                     int count) {
  if (!plan)
    return false;
  assert(plan->ranks == 1 || plan->ranks == list->plan.ranks);
  tr_group group = {1, plan->ranks};
  return tr_enqueue_call(list, TR_MAIN, tr_add_callee(list->site.arena, &list->plan, plan, group),
                         operands, count);
}

void tr_enqueue_alias(tr_action_list *list, tr_list_stream stream, tr_operand from, tr_operand to) {
  add_entry(list, TR_DO_PUT, stream, TR_WITH(from, to));
}

void tr_wait_for_other_stream(tr_action_list *list, tr_list_stream waiting) {
  tr_list_stream other = waiting == TR_MAIN ? TR_SIDE : TR_MAIN;
  open_side_stream(list);
  add_entry(list, TR_DO_NOTHING, waiting, NULL, 0)->after =
      (tr_wait){(int)other, list->enqueued[other]};
  list->ready_s[waiting] = fmax(list->ready_s[waiting], list->ready_s[other]);
}

void tr_hold_bytes(tr_action_list *list, const char *name, double bytes) {
  int64_t whole = bytes < 0x1p63 ? (int64_t)ceil(bytes) : INT64_MAX;
  tr_add_argument(&list->plan, (tr_buffer){name, 1, whole, 1});
}
