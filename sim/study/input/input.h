/* The files that a question can name, its machine aside. Errors name the file and the line. */
#pragma once

#include "model/base/entries.h"
#include "model/base/node.h"
#include "sim/schedule/step/pipeline/order.h"

/* A CSV file of src,dst,bytes. Ranks count from 0, and the matrix is square, up to the highest
 * that is named. Rows of one pair add up, and pairs of 0 bytes are left out. Entries from a rank
 * to itself are kept. */
const tr_entries *tr_read_traffic(tr_arena *arena, const char *path, tr_error *error);

enum { TR_MAX_PATTERN_ENTRIES = 1 << 26 };

/* The places listed in an .smtx or a Matrix Market coordinate file, with both halves of a symmetric
 * one. Values are checked and dropped, so a stored zero counts. `name` is what errors call the
 * text. */
const tr_entries *tr_parse_pattern(tr_arena *arena, const char *name, const char *text,
                                   tr_error *error);
const tr_entries *tr_read_pattern(tr_arena *arena, const char *path, tr_error *error);

/* For tr_parse_pattern: the entries as listed. `line` is that of an error. */
bool tr_parse_smtx(tr_arena *arena, const char *text, tr_entries *pattern, int *line,
                   tr_error *error);
/* A pipeline schedule in PyTorch's CSV form: a row for each rank. */
const tr_pipeline_order *tr_parse_pipeline(tr_arena *arena, const char *name, const char *text,
                                           tr_error *error);
const tr_pipeline_order *tr_read_pipeline(tr_arena *arena, const char *path, tr_error *error);

/* The built-in models' names, then NULL. */
const char *const *tr_model_names(tr_arena *arena);

/* `source` is a built-in name, a config.json, or the folder that holds one. */
const tr_node *tr_read_model(tr_arena *arena, const char *source, tr_error *error);

/* Sorts the entries, and merges those of one place by adding their values. */
void tr_merge_entries(tr_entries *entries);
