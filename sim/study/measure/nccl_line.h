/* The words of one line of nccl-tests output, and the table row that words make:
 *
 *   size count type [redop] [root]  time algbw busbw wrong  time algbw busbw wrong
 *                                   `---- out of place ---'  `------ in place ----'
 *
 * Each placement may have further columns, such as those of the per-iteration report. */
#pragma once

#include "model/base/arena.h"

typedef TR_LIST(const char *) tr_word_list;

/* Splits a line, which it changes. Leaves out launchers' prefixes, Markdown's marks, # marks, and a
 * message of NCCL's, which runs to the end of the line and may start with one of `hosts`. */
tr_word_list tr_nccl_words(tr_arena *arena, char *line, const tr_word_list *hosts);

/* Where a header puts a placement's cells, counting from its time. All 0 without a header. */
typedef struct {
  int algbw, busbw, wrong;
  int width; /* so that the time in place stands here */
} tr_nccl_headings;

tr_nccl_headings tr_nccl_find_headings(tr_arena *arena, const tr_word_list *header);

/* A row, which NCCL's messages may spread over several lines. */
typedef struct {
  int line; /* where it begins; 0 for no row */
  int64_t bytes;
  tr_word_list cells; /* those after the type and the redop */
  tr_nccl_headings layout;
} tr_nccl_cells;

/* The cells of both placements. */
int tr_nccl_whole_row(const tr_nccl_cells *row);

/* Starts a row if the words hold its size, count and type. */
bool tr_nccl_begin_row(tr_arena *arena, const tr_word_list *words, int line, tr_nccl_cells *row);

/* Adds the words if they are the rest of a row. */
bool tr_nccl_continue_row(tr_arena *arena, const tr_word_list *words, tr_nccl_cells *row);

/* Cells that are missing or N/A read as NAN. */
typedef struct {
  int cell_count; /* from the first time on */
  double time_us, algbw_gbps, busbw_gbps;
  bool wrong; /* in or out of place */
} tr_nccl_result;

tr_nccl_result tr_nccl_read_row(const tr_nccl_cells *row);
