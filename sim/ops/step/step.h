/* What the files of the op `step` share. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/step/memory.h"

/* ---- step_question.c */

/* Reads the row, and writes back what it resolves. With mode best, the step is left in 1d. */
bool tr_read_step(tr_job *job, tr_step *step, tr_error *error);

/* Best, and no mode, are 1d. */
tr_tensor_mode tr_asked_mode(const tr_row *row);

/* Sets the sizes and the MLP that the row gives. */
void tr_override_model(const tr_row *row, tr_transformer *model);

/* ---- step_values.c */

bool tr_list_step_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                         tr_values *values);

/* ---- step_memo.c */

typedef struct {
  tr_work work;
  tr_step_memory memory;
  tr_model_size model;
} tr_step_figures;

/* Builds no plan that this workspace has priced before. */
bool tr_figure_step(tr_job *job, const tr_step *step, tr_step_figures *figures, tr_error *error);

/* ---- step_details.c */

/* The tables and the notes of an explained answer. */
bool tr_explain_step(tr_job *job, const tr_step *step, const tr_step_figures *figures,
                     tr_error *error);

/* ---- step_proof.c */

bool tr_verify_step(tr_job *job, const tr_step *step, tr_error *error);
