/* Reading calibration records, and which questions each of them covers.
 *
 * `calibration` maps each measured op to a list of records, one for each schedule, fabric level and
 * kind of kernel; docs/calibration.md gives their keys. What is missing or malformed reads as
 * nothing. */
#pragma once

#include "model/base/map.h"
#include "sim/ops/question/ask.h"

double tr_record_number(const tr_node *node); /* NAN if it is none */
bool tr_record_lists(const tr_node *list, const char *text);

/* The record's level: -1 for one chip. */
int tr_record_level(const tr_node *record);

/* Do two answers belong in one record, if they span the same level? */
bool tr_share_a_record(const tr_row *a, const tr_row *b);

/* Of an op's records, that of the answer's schedule, level and kind of kernel, or else one of
 * another kind. NULL if there is neither. */
const tr_node *tr_find_record(const tr_node *records, const tr_row *answer, int level);

/* Are two records of an op for the same schedule, level and kind of kernel? */
bool tr_records_overlap(const tr_node *a, const tr_node *b);

/* ---- What one record has measured, read once for all the answers that rest on it */

typedef struct {
  tr_field_id field;
  bool is_listed;     /* else only 0 was measured */
  double least, most; /* NAN if they are malformed */
} tr_measured_size;

typedef struct {
  tr_field_id field;
  const tr_node *values;
} tr_measured_names;

typedef struct {
  const tr_node *record;
  double low, high;                 /* its interval, as factors; NAN if it has none */
  TR_LIST(tr_measured_size) sizes;  /* every ranged field */
  TR_LIST(tr_measured_names) names; /* the named fields that it speaks of */
} tr_coverage;

/* From the memo, which knows a record by its address. */
const tr_coverage *tr_coverage_of(tr_map *memo, const tr_node *record);

/* Did it measure the answer's value of a named field? */
bool tr_has_measured(const tr_coverage *coverage, tr_field_id field, const tr_row *answer);

/* The first named field whose value it never measured, or TR_OP. */
tr_field_id tr_unmeasured_name(const tr_coverage *coverage, const tr_row *answer);

/* The first field that lies outside its range, or TR_OP. */
tr_field_id tr_outside_field(const tr_machine *machine, const tr_coverage *coverage,
                             const tr_row *answer);

/* Across nodes each count of ranks on a node takes other ports and algorithms, so only the counts
 * that were measured are covered, and none between them. */
bool tr_covers_placement(const tr_machine *machine, const tr_node *record, const tr_row *answer);

/* ---- Frameworks */

/* A framework has a record for each kind of model: dense, or with experts. */
bool tr_has_experts(const tr_row *answer);
const char *tr_kind_of_model(const tr_row *answer);

/* The framework's record of the answer's kind, or else of the other. NULL if it has none. */
const tr_node *tr_find_framework_record(const tr_node *calibration, const tr_row *answer);
bool tr_is_of_model_kind(const tr_node *record, const tr_row *answer);
