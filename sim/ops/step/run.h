/* From one step to a run of many: its days and cost, and what failures take from it. */
#pragma once

#include "sim/ops/answer/job.h"

// clang-format off
#define TR_RUN_FIELDS {TR_TRAIN_TOKENS}, {TR_PRICE}, {TR_MTBF}, {TR_CHECKPOINT_TIME}, {TR_RESTART_TIME}
// clang-format on

bool tr_check_run(const tr_row *row, tr_error *error);

/* A sentence on a field of the run that has no effect for want of another; NULL if none. */
const char *tr_idle_run_field(tr_arena *arena, const tr_row *row);

/* Adds the run's answers to a row that has the step's. */
bool tr_plan_run(tr_job *job, tr_error *error);

/* Carries the interval of the step's time, if it has one, over to the days and the cost. */
void tr_add_run_intervals(tr_row *row);
