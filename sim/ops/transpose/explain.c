/* What the answer of a transpose on an IPU says about its tiles and workers. */
#include "sim/ops/transpose/transpose.h"

static void add_mapping(tr_job *job, const tr_tile_mapping *mapping) {
  tr_arena *arena = job->arena;
  tr_matrices held = mapping->worklist.held;
  tr_node *map = tr_add_node(arena, job->answer->details, "tile_mapping", TR_NODE_MAP);
  tr_add_integer(arena, map, "tiles_used", mapping->tiles);
  tr_add_pair(arena, map, "piece", held.rows, held.cols);
  tr_add_integer(arena, map, "pieces_per_tile", held.count);
  tr_add_integer(arena, map, "exchange_cycles", mapping->exchange_cycles);
  tr_add_integer(arena, map, "fullest_tile_bytes", mapping->tile_bytes);
}

static void add_worklist(tr_job *job, const tr_worklist *list) {
  tr_node *entries = tr_add_node(job->arena, job->answer->details, "worklist", TR_NODE_LIST);
  for (int i = 0; i < list->busy_workers; i++) {
    tr_work_entry entry = list->tasks[i].entry;
    tr_node *fields = tr_add_pair(job->arena, entries, NULL, entry.source, entry.destination);
    tr_add_integer(job->arena, fields, NULL, entry.height);
    tr_add_integer(job->arena, fields, NULL, entry.width);
  }
}

static void add_workers(tr_job *job, const tr_worklist *list) {
  tr_arena *arena = job->arena;
  tr_node *workers = tr_add_node(arena, job->answer->details, "workers", TR_NODE_LIST);
  for (int i = 0; i < job->machine->chip.ipu.workers; i++) {
    tr_worker_task task = i < list->busy_workers ? list->tasks[i] : (tr_worker_task){0};
    int64_t each = task.entry.height * task.entry.width * list->unit * list->unit;
    tr_node *row = tr_add_node(arena, workers, NULL, TR_NODE_MAP);
    tr_add_integer(arena, row, "worker", i);
    tr_add_integer(arena, row, "elements", tr_product(task.matrices, each));
    tr_add_integer(arena, row, "busy_cycles", task.cycles);
    tr_add_integer(arena, row, "idle_cycles", list->cycles - list->start_cycles - task.cycles);
  }
}

void tr_explain_transpose(tr_job *job, const tr_tile_mapping *mapping) {
  tr_add_text(job->arena, job->answer->details, "kernel_reason", mapping->worklist.reason);
  add_mapping(job, mapping);
  if (mapping->worklist.kernel == TR_SPLIT_1D)
    add_worklist(job, &mapping->worklist);
  add_workers(job, &mapping->worklist);
}
