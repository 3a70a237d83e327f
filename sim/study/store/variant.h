/* A machine as a database knows it: by a hash of its file, and of how it was made. */
#pragma once

#include "model/machine/machine_file.h"

/* What all the variants of one machine share. */
typedef struct {
  const tr_machine *machine; /* as its file gives it */
  uint64_t digest;
  const char *calibration; /* the end of its file, which is most of it and no setting changes */
} tr_variant_base;

const tr_variant_base *tr_variant_base_new(tr_arena *arena, const tr_machine *machine);

typedef struct {
  const tr_variant_base *base;
  const tr_machine *machine; /* with the settings applied */
  const tr_setting *settings;
  int setting_count;
  const char *file; /* NULL unless it has been written out already, which is slow */
} tr_variant;

/* Its complete machine file. */
const char *tr_variant_file(tr_arena *arena, const tr_variant *variant);
int64_t tr_variant_id(tr_arena *arena, const tr_variant *variant, const char *file);

/* Tells variants apart without writing their files. Spelling and units do not count. */
uint64_t tr_variant_digest(tr_arena *arena, const tr_variant *variant);

/* The name of a setting's column. */
const char *tr_setting_column(tr_arena *arena, const char *path);
