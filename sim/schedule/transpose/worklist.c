#include "sim/schedule/transpose/worklist.h"

#include "model/base/invariant.h"

#include <assert.h>

const char *const tr_tile_kernel_names[] = {"single_worker", "split_1d", "1d", "2d"};
TR_ASSERT_ROWS(tr_tile_kernel_names, TR_PLAIN_2D);

enum { MOST_FOR_ONE_WORKER = 4 }; /* matrices of a single block */

static void begin(tr_worklist *list, tr_tile_kernel kernel, const char *reason, int64_t unit) {
  list->kernel = kernel;
  list->reason = reason;
  list->unit = unit;
  list->start_cycles = kernel == TR_SPLIT_1D || kernel == TR_WHOLE_1D ? TR_WORKER_START_CYCLES : 0;
  list->cycles = list->busy_workers = 0;
}

static void add_task(tr_worklist *list, tr_worker_task task) {
  assert(list->busy_workers < TR_MAX_WORKERS);
  list->tasks[list->busy_workers++] = task;
  list->cycles = tr_max(list->cycles, tr_sum(list->start_cycles, task.cycles));
}

static tr_work_entry entry_for(const tr_worklist *list, int64_t matrix, tr_rectangle piece) {
  int64_t rows = list->held.rows, cols = list->held.cols;
  int64_t start = tr_product(matrix, rows * cols / list->unit);
  return (tr_work_entry){tr_sum(start, piece.row * cols + piece.col),
                         tr_sum(start, piece.col * rows + piece.row), piece.height, piece.width};
}

static void add_whole_matrices(tr_worklist *list, tr_piece matrices, int64_t cycles) {
  tr_rectangle whole = {0, 0, list->held.rows / list->unit, list->held.cols / list->unit};
  add_task(list, (tr_worker_task){entry_for(list, matrices.start, whole), matrices.size, cycles});
}

static tr_matrices some_of(tr_matrices held, int64_t count) {
  held.count = count;
  return held;
}

/* As few workers as can finish as soon as all would. One whose own share is within the fast
 * kernel's limits uses it. */
static void share_unsupervised(const tr_ipu *ipu, const char *reason, tr_worklist *list) {
  int64_t count = list->held.count, workers = tr_ceil_div(count, tr_ceil_div(count, ipu->workers));
  begin(list, TR_PLAIN_2D, reason, 1);
  for (int64_t i = 0; i < workers; i++) {
    int64_t first = i * (count / workers) + i * (count % workers) / workers;
    int64_t end = (i + 1) * (count / workers) + (i + 1) * (count % workers) / workers;
    tr_matrices own = some_of(list->held, end - first);
    bool fast = !tr_why_not_fast(ipu, own);
    int64_t cycles =
        fast ? tr_fast_transpose_cycles(ipu, own) : tr_plain_transpose_cycles(ipu, own);
    if (cycles > list->cycles)
      list->kernel = fast ? TR_SINGLE_WORKER : TR_PLAIN_2D;
    add_whole_matrices(list, (tr_piece){first, own.count}, cycles);
  }
}

static void share_supervised(const tr_ipu *ipu, const char *reason, int64_t block,
                             tr_worklist *list) {
  begin(list, TR_WHOLE_1D, reason, block);
  for (int i = 0; i < tr_min(ipu->workers, list->held.count); i++) {
    tr_piece own = tr_cut(list->held.count, ipu->workers, i);
    add_whole_matrices(list, own,
                       tr_supervised_transpose_cycles(ipu, some_of(list->held, own.size)));
  }
}

/* Returns false if an offset does not fit its field. */
static bool share_rectangles(tr_arena *arena, const tr_ipu *ipu, tr_split split, int64_t block,
                             tr_worklist *list) {
  tr_matrices held = list->held;
  tr_cutting matrix = {ipu, held.element_bytes, held.rows / block, held.cols / block,
                       ipu->workers / (int)held.count};
  tr_rectangle pieces[TR_MAX_WORKERS];
  int count = split == TR_ROWS_FIRST ? tr_cut_rows_first(matrix, pieces)
              : split == TR_GRID     ? tr_cut_grid(matrix, pieces)
                                     : tr_cut_optimal(arena, matrix, pieces);
  begin(list, TR_SPLIT_1D, "each matrix can have the same number of workers, two or more", block);
  for (int64_t i = 0; i < held.count * count; i++) {
    tr_work_entry entry = entry_for(list, i / count, pieces[i % count]);
    if (tr_max(entry.source, entry.destination) > TR_MOST_16_BIT)
      return false;
    add_task(list, (tr_worker_task){
                       entry, 1,
                       tr_rectangle_cycles(ipu, held.element_bytes, entry.height, entry.width)});
  }
  return true;
}

static void split_matrices(tr_arena *arena, const tr_ipu *ipu, tr_split split, int64_t block,
                           tr_worklist *list) {
  if (!share_rectangles(arena, ipu, TR_ROWS_FIRST, block, list))
    share_supervised(ipu, "the offsets of a split would not fit 16 bits", block, list);
  for (tr_split finer = TR_GRID; finer <= split; finer++) {
    tr_worklist other = {list->held};
    if (share_rectangles(arena, ipu, finer, block, &other) && other.cycles < list->cycles)
      *list = other;
  }
}

void tr_make_worklist(tr_arena *arena, const tr_ipu *ipu, tr_matrices held, tr_split split,
                      tr_worklist *made) {
  assert(held.count > 0 && tr_max(held.rows, held.cols) <= TR_MOST_16_BIT);
  const char *obstacle = tr_why_not_fast(ipu, held);
  int64_t block = tr_transpose_block(ipu, held.element_bytes);
  made->held = held;
  if (obstacle) {
    share_unsupervised(ipu, obstacle, made);
  } else if (held.rows == block && held.cols == block && held.count <= MOST_FOR_ONE_WORKER) {
    begin(made, TR_SINGLE_WORKER, "up to four single blocks are not worth sharing out", block);
    add_whole_matrices(made, (tr_piece){0, held.count}, tr_fast_transpose_cycles(ipu, held));
  } else if (held.count >= ipu->workers) {
    share_supervised(ipu, "there are matrices enough for all the workers", block, made);
  } else if (ipu->workers % held.count) {
    share_supervised(ipu, "the workers do not divide evenly among the matrices", block, made);
  } else {
    split_matrices(arena, ipu, split, block, made);
  }
}
