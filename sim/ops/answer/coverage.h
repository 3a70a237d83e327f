/* Reading calibration records, and which questions each of them covers.
 *
 * `calibration` maps each measured op to a list of records, one for each schedule, fabric level and
 * kind of kernel; docs/calibration.md gives their keys. What is missing or malformed reads as
 * nothing. */
#pragma once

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

/* Did the record measure the answer's value of a named field? */
bool tr_has_measured(const tr_node *record, tr_field_id field, const tr_row *answer);

/* The first named field whose value the record never measured, or TR_OP. */
tr_field_id tr_unmeasured_name(const tr_node *record, const tr_row *answer);

/* The first field that lies outside the record's range, or TR_OP. */
tr_field_id tr_outside_field(const tr_machine *machine, const tr_node *record,
                             const tr_row *answer);

/* Across nodes each count of ranks on a node takes other ports and algorithms, so only the counts
 * that were measured are covered, and none between them. */
bool tr_covers_placement(const tr_machine *machine, const tr_node *record, const tr_row *answer);

/* A framework has a record for each kind of model: dense, or with experts. */
bool tr_has_experts(const tr_row *answer);
const char *tr_kind_of_model(const tr_row *answer);

/* The framework's record of the answer's kind, or else of the other. NULL if it has none. */
const tr_node *tr_find_framework_record(const tr_node *calibration, const tr_row *answer);
bool tr_is_of_model_kind(const tr_node *record, const tr_row *answer);
