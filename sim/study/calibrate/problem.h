/* What a calibration fits: the rows, the machines that they ran on, and the folds. */
#pragma once

#include "sim/study/measure/prediction.h"

enum { TR_FOLDS = 5, TR_LEAST_QUESTIONS = 8 };

typedef struct {
  tr_measurement *row;
  int machine;       /* among the problem's */
  int group;         /* rows of one op, schedule and fabric level share one */
  int level;         /* the outermost that the row spans; -1 for one chip */
  int fold;          /* repeats of a question share one, so that none vouches for another */
  uint64_t question; /* a hash, which repeats of it share */
  bool surplus;      /* its group has enough other rows to fit, so it only tests the fit */
  double base_error; /* before the fit */
} tr_sample;

typedef struct {
  TR_LIST(const tr_machine *) machines; /* the base, then variants with the same parameters */
  tr_parameters parameters;             /* the base's, to be read only */
  TR_LIST(tr_sample) samples;
  int group_count;
  TR_LIST(const char *) notes;
} tr_problem;

typedef struct {
  const char *base;           /* a built-in name or a file */
  const tr_setting *settings; /* correct the base, and its variants */
  int setting_count;
  bool only_related; /* leave out the rows of unrelated machines, which are otherwise refused */
} tr_problem_options;

/* A row runs on the base, unless it names a variant that shares the base's fit. Rows that all name
 * one other machine are taken as the base's, with a note. Rows that cannot run are left out.
 * The others are attached to their machines in place. */
bool tr_pose_problem(tr_arena *arena, const tr_measurements *all, tr_problem_options options,
                     tr_problem *problem, tr_error *error);
