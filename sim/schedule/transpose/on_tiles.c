/* The plan of a transpose on an IPU. Stream 0 is the supervisor, which runs the exchange and starts
 * the workers; each busy worker is a further stream. One tile stands for all in the timing, and a
 * proof runs the worklist on every tile. */
#include "sim/schedule/transpose/on_tiles.h"

#include "model/base/text.h"
#include "sim/schedule/ipu/phases.h"

#include <inttypes.h>

enum { STARTED }; /* the counter */

typedef struct {
  tr_transpose_plan base;
  tr_transpose spec;
  tr_tile_mapping mapping;
  const tr_phases *supervisor;
  int held; /* the buffer that has the tiles' pieces, one below the other */
  tr_kernel workers[TR_MAX_WORKERS];
} on_tiles;

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const on_tiles *self = (const on_tiles *)plan;
  if (at.step > 0)
    return false;
  if (at.stream == 0) {
    const tr_action_list *phases = &self->supervisor->list;
    for (int64_t i = 0; i < phases->entries.count; i++)
      tr_emit_entry(plan, &phases->entries.items[i], at.rank, batch);
    tr_append(batch, TR_DO_NOTHING)->signal = STARTED;
    return true;
  }
  return tr_after(tr_run(batch, &self->workers[at.stream - 1],
                         TR_ON(tr_whole(plan, self->held), tr_whole(plan, TR_RESULT))),
                  STARTED, 1);
}

typedef struct {
  int64_t matrix, row, col;
} place;

/* Where an element of a piece lies in the source. Returns false for padding. */
static bool locate(const on_tiles *self, int64_t piece, int64_t row, int64_t col, place *found) {
  tr_matrices shape = self->mapping.worklist.held;
  int64_t across = tr_ceil_div(self->spec.cols, shape.cols);
  int64_t down = tr_ceil_div(self->spec.rows, shape.rows);
  *found = (place){piece / across / down, piece / across % down * shape.rows + row,
                   piece % across * shape.cols + col};
  return found->matrix < self->spec.matrices && found->row < self->spec.rows &&
         found->col < self->spec.cols;
}

static void deliver_pieces(const tr_kernel *kernel, tr_kernel_io *io) {
  const on_tiles *self = kernel->data;
  int64_t height = self->mapping.worklist.held.rows;
  place from;
  for (int64_t row = 0; row < io->rows[1]; row++)
    for (int64_t col = 0; col < io->cols[1]; col++)
      if (locate(self, row / height, row % height, col, &from))
        io->store(io, 1, row, col,
                  io->load(io, 0, from.matrix * self->spec.rows + from.row, from.col));
}

/* The addresses count elements from the start of the first tile's pieces. */
static void move_element(const on_tiles *self, tr_kernel_io *io, int64_t from, int64_t to) {
  tr_matrices shape = self->mapping.worklist.held;
  int64_t size = shape.rows * shape.cols;
  place origin;
  if (locate(self, to / size, to % shape.rows, to % size / shape.rows, &origin))
    io->store(io, 1, origin.matrix * self->spec.cols + origin.col, origin.row,
              io->load(io, 0, from / shape.cols, from % shape.cols));
}

static void run_entry(const on_tiles *self, tr_kernel_io *io, tr_work_entry entry, int64_t base) {
  const tr_worklist *list = &self->mapping.worklist;
  int64_t from = base + entry.source * list->unit, to = base + entry.destination * list->unit;
  for (int64_t i = 0; i < entry.height * list->unit; i++)
    for (int64_t j = 0; j < entry.width * list->unit; j++)
      move_element(self, io, from + i * list->held.cols + j, to + j * list->held.rows + i);
}

static void run_task(const tr_kernel *kernel, tr_kernel_io *io) {
  const on_tiles *self = kernel->data;
  tr_matrices shape = self->mapping.worklist.held;
  const tr_worker_task *task = &self->mapping.worklist.tasks[kernel->tiles.worker];
  for (int64_t tile = 0; tile < self->mapping.tiles; tile++)
    for (int64_t i = 0; i < task->matrices; i++)
      run_entry(self, io, task->entry, (tile * shape.count + i) * shape.rows * shape.cols);
}

static void add_supervisor(tr_site site, on_tiles *self) {
  const tr_tile_mapping *mapping = &self->mapping;
  tr_plan *plan = &self->base.plan;
  tr_matrices shape = mapping->worklist.held;
  tr_phases *phases = tr_phases_new(site, "supervisor", TR_OTHER_KERNEL_TIME);
  self->held = TR_SOURCE;
  if (mapping->exchange_cycles) {
    int64_t rows = tr_product(tr_product(mapping->tiles, shape.count), shape.rows);
    self->held = tr_add_scratch(plan, (tr_buffer){"pieces", rows, shape.cols, shape.element_bytes});
    tr_kernel *exchange =
        tr_add_exchange(phases, "exchange", mapping->tiles, mapping->exchange_cycles);
    tr_phase_runs(phases, exchange, deliver_pieces, self, TR_WITH({TR_SOURCE}, {self->held}));
  }
  tr_add_compute(phases, "start workers", mapping->tiles, mapping->worklist.start_cycles);
  self->supervisor = phases;
}

static const char *name_task(tr_arena *arena, const tr_worklist *list, const tr_worker_task *task) {
  const char *shape = tr_format(arena, "%" PRId64 " x %" PRId64, task->entry.height * list->unit,
                                task->entry.width * list->unit);
  return task->matrices == 1
             ? tr_format(arena, "transpose %s", shape)
             : tr_format(arena, "transpose %" PRId64 " of %s", task->matrices, shape);
}

/* Returns the slowest one's estimate. */
static tr_summary add_workers(tr_site site, on_tiles *self) {
  const tr_worklist *list = &self->mapping.worklist;
  tr_summary slowest = {0};
  for (int i = 0; i < list->busy_workers; i++) {
    self->workers[i] = (tr_kernel){TR_KERNEL_TILES,
                                   name_task(site.arena, list, &list->tasks[i]),
                                   TR_OTHER_KERNEL_TIME,
                                   .tiles = {(int)self->mapping.tiles, i, list->tasks[i].cycles},
                                   run_task,
                                   self};
    tr_summary own = tr_estimate_kernel(site, &self->workers[i]);
    slowest = own.time_s > slowest.time_s ? own : slowest;
  }
  return slowest;
}

const tr_plan *tr_plan_transpose_on_tiles(tr_site site, tr_transpose spec, tr_error *error) {
  const tr_machine *machine = tr_site_machine(site);
  if (spec.tiles > machine->chip.ipu.tiles) {
    tr_impossible(error, "tiles: %s has %d, not %" PRId64 "; give fewer, or raise chip.tiles",
                  machine->name, machine->chip.ipu.tiles, spec.tiles);
    return NULL;
  }
  on_tiles *self = TR_NEW(site.arena, on_tiles);
  spec.tiles = spec.tiles ? spec.tiles : machine->chip.ipu.tiles;
  self->spec = spec;
  if (!tr_map_transpose(site, spec, &self->mapping, error))
    return NULL;
  self->base = (tr_transpose_plan){
      .plan = {"transpose", 1, 1 + self->mapping.worklist.busy_workers, .counters = 1, emit},
      .mapping = &self->mapping};
  tr_plan *plan = &self->base.plan;
  tr_add_transpose_arguments(plan, spec);
  add_supervisor(site, self);
  plan->estimate = tr_then(self->supervisor->plan.estimate, add_workers(site, self));
  tr_reserve_tile_memory(plan, 0, spec.tiles, self->mapping.tile_bytes);
  return plan;
}
