/* The ranks' memory during a replay. Each cell holds a number and the latest accesses to it, which
 * a new access must come after. Cells with the same past share one record of it, so the order is
 * checked once a block and not once a cell. */
#pragma once

#include "sim/verify/history.h"

typedef enum { TR_READS, TR_ADDS, TR_WRITES, TR_ACCESS_KINDS } tr_access_kind;

/* Some rows and columns of a buffer. */
typedef struct tr_view {
  const struct tr_storage *storage;
  const int64_t *stored_rows; /* by the view's row */
  int64_t first_col, rows, cols;
} tr_view;

/* The first fault goes to `error`. From then on nothing is checked. */
typedef struct {
  tr_history *history;
  tr_history_event *event; /* that is being replayed */
  int64_t cells;
  bool faulty;
  tr_error *error;
} tr_memory;

/* Records a fault of the present event, such as "reads beyond its operand". Returns false. */
bool tr_memory_fault(tr_memory *memory, const char *what);

/* Gives the entered call its views: the operands, and for its other buffers cells of NaN. */
bool tr_memory_bind(tr_memory *memory, tr_rank_call *called);

bool tr_memory_view(tr_memory *memory, const tr_rank_call *call, tr_region region, tr_view *view);

/* The cell's number, after checking that the access races with no other. */
double *tr_memory_access(tr_memory *memory, const tr_view *view, int64_t row, int64_t col,
                         tr_access_kind kind);

/* Such as "cell (3, 0) of rank 2's Y (ag_matmul)". */
const char *tr_describe_cell(tr_arena *arena, const tr_view *view, int64_t row, int64_t col);
