#include "sim/schedule/step/routine.h"

#include "sim/schedule/estimate.h"

#include <math.h>

/* A kernel, or else a call. */
typedef struct {
  const tr_kernel *kernel;
  const tr_callee *callee;
  tr_account account; /* of the call's traffic */
} item;

typedef struct {
  tr_plan plan;
  TR_LIST(item) items;
  tr_site site;
  tr_work work;
} routine;

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const routine *self = (const routine *)plan;
  if (at.step >= self->items.count)
    return false;
  const item *next = &self->items.items[at.step];
  if (next->kernel)
    tr_run(batch, next->kernel, NULL, 0);
  else
    tr_call(batch, next->callee, NULL, 0)->account = next->account;
  return true;
}

static void add_kernel(routine *self, const tr_table_row *row, tr_kernel kernel) {
  tr_kernel *kept = TR_NEW(self->site.arena, tr_kernel);
  *kept = kernel;
  kept->name = row->name;
  kept->account = row->is_attention ? TR_ATTENTION_TIME : TR_OTHER_KERNEL_TIME;
  *TR_PUSH(self->site.arena, &self->items) = (item){kept};
  tr_charge_kernel(&self->work, self->site, kept);
}

static bool add_call(routine *self, const tr_callee *callee, tr_account account) {
  if (!callee)
    return false;
  *TR_PUSH(self->site.arena, &self->items) = (item){NULL, callee, account};
  tr_charge_plan(&self->work, self->site, callee->plan, account);
  return true;
}

static bool add_collective(routine *self, tr_group group, tr_collective_kind kind, double bytes,
                           tr_account account, tr_error *error) {
  tr_collective spec = tr_step_collective(kind, group.size, bytes);
  return add_call(self, tr_add_collective(self->site, &self->plan, group, spec, error), account);
}

static bool add_projection(routine *self, const tr_table_row *row, bool backward, tr_error *error) {
  tr_layer layer = row->projection;
  layer.backward = backward;
  tr_group all = {1, self->plan.ranks};
  if (add_call(self, tr_add_layer(self->site, &self->plan, all, layer, error),
               TR_TENSOR_TRAFFIC_TIME))
    return true;
  if (layer.schedule <= TR_SCHEDULE_SERIAL)
    return tr_error_at(error, "%s", row->name);
  return tr_error_at(error, "%s, with tp_overlap %s and sequence_parallel %s", row->name,
                     tr_schedule_names[layer.schedule], layer.sequence_parallel ? "true" : "false");
}

/* The backward pass of Y = X W is dY W' and X' dY. */
static void add_product(routine *self, const tr_table_row *row, bool backward) {
  tr_gemm y = row->product;
  tr_gemm dx = {y.m, y.k, y.n, y.dtype, .trans_b = true, .batch = y.batch};
  tr_gemm dw = {y.k, y.n, y.m, y.dtype, .trans_a = true, .batch = y.batch};
  add_kernel(self, row, (tr_kernel){TR_KERNEL_GEMM, .gemm = backward ? dx : y});
  if (backward)
    add_kernel(self, row, (tr_kernel){TR_KERNEL_GEMM, .gemm = dw});
}

static bool add_row(routine *self, const tr_table_row *row, bool backward, tr_error *error) {
  double bytes = row->bytes[backward];
  if (row->kind == TR_PART_PROJECTION)
    return add_projection(self, row, backward, error);
  if (row->kind == TR_PART_PRODUCT) {
    add_product(self, row, backward);
  } else if (row->kind == TR_PART_FLASH) {
    tr_kernel flash = {TR_KERNEL_ATTENTION, .attention = row->flash};
    flash.attention.backward = backward;
    add_kernel(self, row, flash);
  } else if (row->kind == TR_PART_ELEMENTWISE && bytes > 0) {
    add_kernel(self, row, (tr_kernel){TR_KERNEL_STREAM, .bytes = llround(bytes)});
  } else if (bytes > 0) {
    return add_collective(self, row->exchange.group, row->exchange.kinds[backward], bytes,
                          TR_TENSOR_TRAFFIC_TIME, error);
  }
  return true;
}

static bool fill_routine(routine *self, const tr_model_slice *slice, const tr_kernel_table *tables,
                         tr_routine id, tr_error *error) {
  if (id == TR_RECEIVING)
    return !tr_copies_residual(slice) || slice->tp == 1 ||
           add_collective(self, (tr_group){1, slice->tp}, TR_ALL_GATHER,
                          tr_boundary_bytes(slice) * slice->tp, TR_PIPELINE_TRAFFIC_TIME, error);
  bool only_attention = id == TR_ATTENTION_FORWARD, backward = id % 2;
  const tr_kernel_table *table = &tables[only_attention ? TR_LAYER : id / 2];
  for (int64_t i = 0; i < table->rows.count; i++) {
    const tr_table_row *row = &table->rows.items[backward ? table->rows.count - 1 - i : i];
    if ((row->is_attention || !only_attention) && !add_row(self, row, backward, error))
      return false;
  }
  return true;
}

bool tr_plan_routines(tr_site site, const tr_model_slice *slice, tr_routines *routines,
                      tr_error *error) {
  static const char *const names[TR_NO_ROUTINE] = {
      "embedding", "embedding backward", "layer",     "layer backward",
      "head",      "head backward",      "attention", "receiving"};
  tr_tensor_grid grid;
  tr_kernel_table tables[TR_TABLE_COUNT];
  *routines = (tr_routines){0};
  if (!tr_check_slice(slice, &grid, error))
    return false;
  for (tr_table_id id = 0; id < TR_TABLE_COUNT; id++)
    if (!tr_make_table(site.arena, slice, &grid, id, &tables[id], error))
      return false;
  for (tr_routine id = 0; id < TR_NO_ROUTINE; id++) {
    routine *self = TR_NEW(site.arena, routine);
    *self = (routine){{names[id], slice->tp, 1, .emit = emit, .preserved_by = tr_any_shift},
                      .site = site};
    if (!fill_routine(self, slice, tables, id, error))
      return false;
    routines->plans[id] = self->items.count ? &self->plan : NULL;
    routines->costs.routines[id] = self->work;
  }
  for (tr_table_id id = 0; id < TR_TABLE_COUNT; id++) {
    tr_footprint *footprint = &routines->costs.footprints[id];
    *footprint = tr_add_up_table(&tables[id]);
    footprint->working_bytes += (double)tr_estimate_memory(routines->plans[2 * id + 1]);
  }
  return tr_size_model(site.arena, slice, &routines->costs.model, error);
}
