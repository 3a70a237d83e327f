/* What the files of the op `step` share. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/step/read/estimate.h"

/* ---- model.c */

/* Reads the row and the config.json, and writes back what it resolves. */
bool tr_read_transformer(tr_job *job, tr_transformer *model, tr_error *error);

/* Sets what the row gives. */
void tr_override_model(const tr_row *row, tr_transformer *model);

/* ---- question.c */

/* Reads the row, and writes back what it resolves. With mode best, the step is left in 1d, and a
 * balanced split is left even. */
bool tr_read_step(tr_job *job, tr_step *step, tr_error *error);

/* Balances the layers if the row asks for that, and writes the split back unless it is the even
 * one. The job has been placed. */
bool tr_settle_split(tr_job *job, tr_step *step, tr_error *error);

/* Best, and no mode, are 1d. */
tr_tensor_mode tr_asked_mode(const tr_row *row);

/* ---- experts.c */

/* The step has its model and its mesh. */
bool tr_read_experts(tr_job *job, tr_step *step, tr_error *error);

/* Fills in what the row leaves open. The job has been placed. */
void tr_settle_dispatcher(tr_job *job, tr_sharded_model *sharded);

/* ---- software.c */

tr_software tr_job_software(const tr_job *job);

/* Replaces the job's machine by a copy with the framework's pace. */
void tr_pace_machine(tr_job *job);

double tr_headroom_bytes(const tr_job *job, const tr_software *software,
                         const tr_step_memory *memory);
int64_t tr_whole_bytes(double bytes);

/* Sets the columns that say whether the step fits. */
void tr_report_fit(tr_job *job, const tr_software *software, const tr_step_memory *memory);

/* ---- values.c */

bool tr_list_step_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                         tr_values *values);

/* ---- simulate.c */

/* Runs the step in the engine, and replaces the estimate's figures. */
bool tr_simulate_step(tr_job *job, const tr_step *step, tr_step_estimate *figures,
                      tr_timing *timing, tr_error *error);

/* ---- details.c */

/* The tables and the notes of an explained answer. */
bool tr_explain_step(tr_job *job, const tr_step *step, const tr_step_estimate *figures,
                     tr_error *error);

/* ---- proof.c */

bool tr_verify_step(tr_job *job, const tr_step *step, tr_error *error);
