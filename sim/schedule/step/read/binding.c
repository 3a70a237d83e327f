#include "sim/schedule/step/read/binding.h"

#include "sim/schedule/estimate.h"
#include "sim/schedule/step/read/cells.h"
#include "sim/schedule/step/read/stand_in.h"

typedef struct {
  tr_site site;
  const tr_lowering *lowering;
  tr_step_plan_options options;
  tr_plan *plan;
  tr_error *error;
  tr_map callees, items;
} binder;

static const tr_callee *adopt(const binder *b, const tr_plan *called, tr_group group) {
  const tr_plan *run = called;
  if (called && b->options.stand_ins)
    run = tr_stand_in_for(tr_site_within(b->site, group), called, b->error);
  if (run && run != called)
    ++*b->options.stand_ins;
  return run ? tr_add_callee(b->site.arena, b->plan, run, group) : NULL;
}

/* A task that is no plan leaves the callee NULL. */
static bool bind_task(binder *b, const tr_step_task *task, const tr_callee **callee) {
  if (!task->planner)
    return true;
  tr_task_key key = tr_key_of_task(b->site, task);
  void **known = tr_map_at(&b->callees, key.bytes, key.size);
  if (!*known)
    *known = (void *)adopt(
        b, task->planner(tr_site_within(b->site, task->group), task->spec, b->error), task->group);
  *callee = *known;
  return *known;
}

static bool bind_operation(binder *b, const tr_piece_set *set, tr_bound_operation *bound) {
  const tr_operation *operation = bound->issued.operation;
  if (!b->options.toy_operation) {
    bound->kernel = operation->task->kernel;
    return bind_task(b, operation->task, &bound->callee);
  }
  const tr_graph *graph = tr_graph_of(b->lowering->pieces, set->pieces[bound->issued.half].unit);
  bound->kernel = b->options.toy_operation(b->site.arena, graph, operation);
  return true;
}

static const tr_bound_item *bind_item(binder *b, const tr_piece_set *set) {
  void **known = tr_map_at(&b->items, set, sizeof *set);
  if (*known)
    return *known;
  tr_issue_order order = tr_issue_pieces(b->lowering->pieces, set);
  const tr_timed_operation *timed = tr_time_operations(b->lowering->pieces, order, b->error);
  if (!timed)
    return NULL;
  tr_bound_item *item = *known = TR_NEW(b->site.arena, tr_bound_item);
  *item = (tr_bound_item){(int)order.count, 0,
                          TR_ARRAY(b->site.arena, tr_bound_operation, order.count)};
  for (int i = 0; i < item->count; i++) {
    item->operations[i] = (tr_bound_operation){order.items[i], .stall_s = timed[i].stall_s,
                                               tr_work_summary(&timed[i].price.work).compute_s};
    item->asides += order.items[i].aside;
    if (!bind_operation(b, set, &item->operations[i]))
      return NULL;
  }
  return item;
}

static bool bind_visit(binder *b, const tr_bucket_visit *visit, tr_binding *binding) {
  const tr_bound_item **items = TR_ARRAY(b->site.arena, const tr_bound_item *, visit->items.count);
  int *asides = TR_ARRAY(b->site.arena, int, visit->items.count);
  binding->items[visit->index] = items;
  binding->asides[visit->index] = asides;
  for (int64_t i = 0; i < visit->items.count; i++) {
    if (!(items[i] = bind_item(b, &visit->items.items[i].set)))
      return false;
    asides[i] = items[i]->asides;
  }
  return true;
}

static bool bind_transfers(const binder *b, const tr_transfers *list, const tr_callee **callees) {
  for (int i = 0; i < list->count; i++) {
    const tr_transfer *t = &list->items[i];
    tr_region part = tr_part_of(b->lowering, t, 0,
                                tr_held_weights(b->lowering, t->family, (tr_bucket_place){0}));
    tr_collective spec = {t->kind, part.rows, part.cols, .bytes = t->bytes};
    const tr_collective_plan *built =
        tr_plan_collective(tr_site_within(b->site, t->group), spec, b->error);
    if (!built || !(callees[i] = adopt(b, &built->plan, t->group)))
      return false;
  }
  return true;
}

bool tr_bind_step(tr_site site, const tr_lowering *lowering, tr_step_plan_options options,
                  tr_plan *plan, tr_binding *binding, tr_error *error) {
  const struct tr_lowered_parts *parts = lowering->parts;
  binder b = {site, lowering, options, plan, error, {site.arena}, {site.arena}};
  *binding = (tr_binding){TR_ARRAY(site.arena, const tr_bound_item **, parts->visits.count),
                          TR_ARRAY(site.arena, const int *, parts->visits.count),
                          TR_ARRAY(site.arena, tr_bound_bucket, parts->buckets.count)};
  for (int64_t i = 0; i < parts->visits.count; i++)
    if (!bind_visit(&b, parts->visits.items[i], binding))
      return false;
  for (int64_t i = 0; i < parts->buckets.count; i++) {
    const tr_gradient_bucket *bucket = parts->buckets.items[i];
    if (!bind_transfers(&b, &bucket->gathers, binding->buckets[i].gathers) ||
        !bind_transfers(&b, &bucket->sums, binding->buckets[i].sums))
      return false;
    binding->buckets[i].update_s = tr_estimate_kernel(site, &bucket->update).compute_s;
  }
  return options.toy_operation || bind_task(&b, &lowering->receiving, &binding->receiving);
}
