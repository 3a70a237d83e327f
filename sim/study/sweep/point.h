/* One point of a sweep on its way to the store: from its question to a row that owns its texts. */
#pragma once

#include "sim/study/store/store.h"

typedef struct {
  tr_row_key key;
  const char *reason;     /* NULL unless it is infeasible */
  bool is_stored;         /* by an earlier run, so that it has no row */
  tr_variant new_machine; /* to be stored ahead of it if it has a file, which the caller frees */
  bool is_ready;          /* kept by the caller */
  char *texts;            /* those of the row and the reason; reused, and freed by the caller */
  size_t text_capacity;
  tr_row row;
} tr_sweep_point;

/* Completes the question, and gives the point its key. An impossible question is no error. */
bool tr_point_identify(tr_sweep_point *point, tr_key_cache *keys, tr_question *question,
                       int64_t machine_id, tr_error *error);

/* Fills the row, with the answer or with the reason why there is none. */
bool tr_point_answer(tr_sweep_point *point, tr_workspace *workspace, const tr_question *question,
                     tr_error *error);
