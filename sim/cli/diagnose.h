/* The forms of what `tilerank diagnose` gives. */
#pragma once

#include "sim/study/diagnose/diagnosis.h"

tr_node *tr_diagnosis_json(tr_arena *arena, const tr_diagnosis *found);

typedef enum {
  TR_SINGLE_CHANGES,
  TR_BEST_LAYOUT,
  TR_KINDS,
  TR_KERNELS,
  TR_GAPS,
  TR_RANKS_TABLE,
  TR_TABLES
} tr_diagnosis_part;

typedef struct {
  const char *title;
  tr_node *rows; /* a list of maps with the same keys; perhaps empty */
} tr_titled_table;

/* A table that the text and the page both show. Each is cut to `most` rows. */
tr_titled_table tr_diagnosis_table(tr_arena *arena, const tr_diagnosis *found,
                                   tr_diagnosis_part part, int64_t most);

void tr_print_diagnosis(tr_arena *arena, const tr_diagnosis *found);
bool tr_write_diagnosis_page(tr_arena *arena, const tr_diagnosis *found, const char *path,
                             tr_error *error);

extern const char tr_measurements_title[];
