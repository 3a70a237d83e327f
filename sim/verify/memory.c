#include "sim/verify/memory.h"

#include "model/base/invariant.h"
#include "model/base/text.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_CELLS = 1 << 25 }; /* half a gigabyte */

/* A cell's past is a series of epochs: one write, or any number of reads, or of adds. */
typedef struct access {
  tr_history_event *event;
  tr_access_kind kind;
  const struct access *sibling;         /* the one before it in its epoch */
  const struct access *earlier;         /* the last of the epoch before */
  struct access *next[TR_ACCESS_KINDS]; /* the latest that followed it, for other cells to share */
} access;

typedef struct {
  double value;
  access *latest;
} cell;

typedef struct tr_storage {
  const tr_rank_call *owner;
  const tr_buffer *buffer;
  cell *cells;
} storage;

bool tr_memory_fault(tr_memory *memory, const char *what) {
  if (!memory->faulty)
    tr_fail(memory->error, "%s %s", tr_describe_event(memory->history->arena, memory->event), what);
  memory->faulty = true;
  return false;
}

static bool allocate(tr_memory *memory, const tr_rank_call *owner, const tr_buffer *buffer,
                     tr_view *view) {
  tr_arena *arena = memory->history->arena;
  int64_t count = tr_product(buffer->rows, buffer->cols);
  memory->cells = tr_sum(memory->cells, tr_max(count, buffer->rows));
  if (memory->cells > MOST_CELLS)
    return tr_memory_fault(
        memory, tr_format(arena, "takes the proof beyond its limit of %d cells", MOST_CELLS));
  storage *made = TR_NEW(arena, storage);
  *made = (storage){owner, buffer, TR_ARRAY(arena, cell, count)};
  access *untouched = TR_NEW(arena, access);
  for (int64_t i = 0; i < count; i++)
    made->cells[i] = (cell){NAN, untouched};
  int64_t *rows = TR_ARRAY(arena, int64_t, buffer->rows);
  for (int64_t row = 0; row < buffer->rows; row++)
    rows[row] = row;
  *view = (tr_view){made, rows, 0, buffer->rows, buffer->cols};
  return true;
}

static bool bind_argument(tr_memory *memory, tr_rank_call *called, int index) {
  const tr_buffer *buffer = &called->plan->buffers[index];
  tr_region region = memory->event->operands[index];
  if (region.rows == buffer->rows && region.cols == buffer->cols)
    return tr_memory_view(memory, memory->event->call, region, &called->views[index]);
  return tr_memory_fault(memory, tr_format(memory->history->arena,
                                           "binds %" PRId64 " x %" PRId64 " cells to %s of %s, "
                                           "which is %" PRId64 " x %" PRId64,
                                           region.rows, region.cols, buffer->name,
                                           called->plan->name, buffer->rows, buffer->cols));
}

bool tr_memory_bind(tr_memory *memory, tr_rank_call *called) {
  const tr_plan *plan = called->plan;
  if (memory->event->operand_count > plan->buffer_count)
    return tr_memory_fault(memory, "binds more regions than its callee has buffers");
  called->views = TR_ARRAY(memory->history->arena, tr_view, plan->buffer_count);
  for (int i = 0; i < plan->buffer_count; i++)
    if (i < memory->event->operand_count
            ? !bind_argument(memory, called, i)
            : !allocate(memory, called, &plan->buffers[i], &called->views[i]))
      return false;
  return true;
}

static bool refuse_region(tr_memory *memory, const tr_rank_call *call, tr_region region) {
  const tr_buffer *buffer = &call->plan->buffers[region.buffer];
  return tr_memory_fault(memory, tr_format(memory->history->arena,
                                           "is out of bounds: %" PRId64 " x %" PRId64
                                           " cells at (%" PRId64 ", %" PRId64
                                           ") of rank %d's %s, which is %" PRId64 " x %" PRId64,
                                           region.rows, region.cols, region.row, region.col,
                                           call->rank, buffer->name, buffer->rows, buffer->cols));
}

static bool lies_within(int64_t start, int64_t size, int64_t whole) {
  return start >= 0 && size >= 0 && size <= whole - start;
}

bool tr_memory_view(tr_memory *memory, const tr_rank_call *call, tr_region region, tr_view *view) {
  if (!lies_within(region.buffer, 1, call->plan->buffer_count))
    return tr_memory_fault(memory, "names a buffer that its plan does not have");
  const tr_view *whole = &call->views[region.buffer];
  if (!lies_within(region.row, region.rows, whole->rows) ||
      !lies_within(region.col, region.cols, whole->cols))
    return refuse_region(memory, call, region);
  *view = (tr_view){whole->storage, whole->stored_rows + region.row, whole->first_col + region.col,
                    region.rows, region.cols};
  if (!region.order)
    return true;
  int64_t *rows = TR_ARRAY(memory->history->arena, int64_t, region.rows);
  for (int64_t i = 0; i < region.rows; i++) {
    int64_t row = region.order->row_at(region.order, region.row + i);
    if (!lies_within(row, 1, whole->rows))
      return refuse_region(memory, call,
                           (tr_region){region.buffer, row, region.col, 1, region.cols});
    rows[i] = whole->stored_rows[row];
  }
  view->stored_rows = rows;
  return true;
}

/* NULL if the present event comes after the whole epoch. */
static const access *find_race(tr_memory *memory, const access *epoch) {
  for (; epoch && epoch->event; epoch = epoch->sibling)
    if (!tr_precedes(memory->history, epoch->event, memory->event))
      return epoch;
  return NULL;
}

static access *follow(tr_memory *memory, access *latest, tr_access_kind kind) {
  bool joins = kind == latest->kind && kind != TR_WRITES;
  access *made = latest->next[kind] = TR_NEW(memory->history->arena, access);
  *made = (access){memory->event, kind, joins ? latest : NULL, joins ? latest->earlier : latest};
  return made;
}

static void check_order(tr_memory *memory, const access *made, const tr_view *view, int64_t row,
                        int64_t col) {
  static const char *const verbs[] = {"reads", "adds to", "writes"};
  TR_ASSERT_ROWS(verbs, TR_ACCESS_KINDS - 1);
  tr_arena *arena = memory->history->arena;
  const access *rival = memory->faulty ? NULL : find_race(memory, made->earlier);
  if (rival)
    tr_memory_fault(memory, tr_format(arena, "%s %s in a race with %s, which %s it",
                                      verbs[made->kind], tr_describe_cell(arena, view, row, col),
                                      tr_describe_event(arena, rival->event), verbs[rival->kind]));
}

double *tr_memory_access(tr_memory *memory, const tr_view *view, int64_t row, int64_t col,
                         tr_access_kind kind) {
  const storage *in = view->storage;
  cell *at = &in->cells[view->stored_rows[row] * in->buffer->cols + view->first_col + col];
  access *shared = at->latest->next[kind];
  if (at->latest->event == memory->event && at->latest->kind == kind)
    return &at->value;
  if (shared && shared->event == memory->event) {
    at->latest = shared;
  } else {
    at->latest = follow(memory, at->latest, kind);
    check_order(memory, at->latest, view, row, col);
  }
  return &at->value;
}

const char *tr_describe_cell(tr_arena *arena, const tr_view *view, int64_t row, int64_t col) {
  const storage *in = view->storage;
  return tr_format(arena, "cell (%" PRId64 ", %" PRId64 ") of rank %d's %s (%s)",
                   view->stored_rows[row], view->first_col + col, in->owner->rank, in->buffer->name,
                   in->owner->plan->name);
}
