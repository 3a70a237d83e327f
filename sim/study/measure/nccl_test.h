/* Gathers the rows of nccl-tests, in whatever form they were saved, into tests; and takes a test's
 * rows once its op and its ranks are known. */
#pragma once

#include "sim/study/measure/nccl_line.h"
#include "sim/study/measure/nccl_log.h"

typedef struct {
  int line;                  /* of its first row; 0 while it has none */
  const char *program;       /* such as "all_reduce_perf", if the log names it */
  const char *unusable;      /* why none of its rows can be taken, or NULL */
  tr_word_list hosts;        /* of the devices listed */
  int highest_rank;          /* among those */
  TR_LIST(tr_nccl_row) rows; /* the usable ones */
  int width;                 /* cells in the row before */
  bool has_wrong_row;
  tr_nccl_result fastest; /* the row whose bandwidths have most digits */
} tr_nccl_test;

typedef struct {
  tr_arena *arena;
  const char *name;
  const tr_nccl_run *hints;
  tr_nccl_log *log;
  tr_nccl_test test; /* the one still open */
} tr_nccl_reader;

/* Reasons for `unusable`. */
extern const char tr_nccl_host_time[], tr_nccl_failed[];

void tr_nccl_add_device(tr_nccl_reader *r, int64_t rank, bool in_first_group, const char *host);

/* Takes the row, or skips it with a note. */
void tr_nccl_add_row(tr_nccl_reader *r, int line, int64_t bytes, tr_nccl_result result,
                     bool cut_short);

/* Does nothing until the test has a row, so every line of a preamble may call it. */
bool tr_nccl_close_test(tr_nccl_reader *r, tr_error *error);

/* What `-J FILE` writes: one test. The rows count from 1 in place of lines. */
bool tr_nccl_read_json(tr_nccl_reader *r, const char *text, tr_error *error);
