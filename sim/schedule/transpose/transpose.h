/* Transposes. The source holds the matrices one below the other, (matrices x rows) by cols, and
 * the result likewise, (matrices x cols) by rows. */
#pragma once

#include "sim/schedule/action_list.h"
#include "sim/schedule/collective/collective.h"
#include "sim/schedule/transpose/worklist.h"

enum { TR_SOURCE, TR_RESULT }; /* the arguments */

typedef struct {
  int64_t rows, cols, matrices, element_bytes;
  tr_split split;
  int64_t tiles; /* of an IPU that it may use; 0 for all */
} tr_transpose;

/* How an IPU does it. Each tile in use holds the same number of pieces of the same shape, which
 * its worklist names; pieces at an edge, and those that the last tile lacks, are padding. */
typedef struct {
  int64_t tiles;           /* in use */
  int64_t exchange_cycles; /* 0 if the pieces are whole matrices, which stay where they are */
  int64_t tile_bytes;      /* on the fullest */
  tr_worklist worklist;
} tr_tile_mapping;

typedef struct {
  union {
    tr_plan plan;
    tr_action_list list; /* unless it runs on an IPU's tiles */
  };
  const tr_tile_mapping *mapping;       /* NULL on other chips than an IPU */
  const tr_collective_plan *all_to_all; /* NULL on one chip */
} tr_transpose_plan;

/* On one chip of any kind. The result is a tr_transpose_plan. */
const tr_plan *tr_plan_transpose(tr_site site, tr_transpose spec, tr_error *error);

/* The same over the site's ranks, among which tr_cut divides the rows of every matrix, before and
 * after. A rank's buffers have room for the longest share of each matrix. `transfer` gives the
 * choices of the all-to-all. */
const tr_plan *tr_plan_sharded_transpose(tr_site site, tr_transpose spec, tr_collective transfer,
                                         tr_error *error);

/* One tile of an IPU transposes matrices that it already holds. Their sides must fit 16 bits. */
int64_t tr_tile_transpose_cycles(tr_site site, tr_transpose spec);

/* Declares the source and the result. */
void tr_add_transpose_arguments(tr_plan *plan, tr_transpose spec);

/* Operands source and result. */
void tr_transpose_routine(const tr_kernel *kernel, tr_kernel_io *io);

static inline int64_t tr_transpose_elements(tr_transpose spec) {
  return tr_product(spec.matrices, spec.rows * spec.cols);
}
