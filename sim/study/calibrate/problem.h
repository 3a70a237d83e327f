/* What a calibration fits: the rows, the machines or the framework whose parameters move, and the
 * folds. */
#pragma once

#include "model/machine/framework.h"
#include "sim/study/measure/prediction.h"

enum { TR_FOLDS = 5, TR_LEAST_QUESTIONS = 8 };

/* What a row tells of the reserved memory. */
typedef enum { TR_EXACTLY, TR_AT_LEAST, TR_AT_MOST } tr_relation;

typedef struct {
  tr_measurement *row;
  int machine; /* among the problem's, when a machine is fitted */
  int run;     /* among the measured runs, when a framework is */
  int group;   /* rows of one op, schedule and fabric level share one; so do runs of one model */
  int level;   /* the outermost that the row spans; -1 for one chip */
  int fold;    /* repeats of a question share one, so that none vouches for another */
  uint64_t question;    /* a hash, which repeats of it share */
  bool only_tests;      /* its group has enough other rows to fit, so it only tests the fit */
  double base_error;    /* before the fit */
  double discount;      /* the share of its loss that does not count */
  tr_relation relation; /* in a problem of memory: of the reserved memory to `bytes` */
  double bytes;
} tr_sample;

typedef struct {
  TR_LIST(const tr_machine *) machines; /* the base, then variants with the same parameters */
  const tr_framework *framework;        /* or else the base; each row then keeps its own machine */
  bool of_memory;           /* the rows are fitted in reserved memory, and not in time */
  tr_parameters parameters; /* the base's, to be read only */
  TR_LIST(tr_sample) samples;
  int group_count, fold_count;
  TR_LIST(const char *) notes;
} tr_problem;

typedef struct {
  const char *base;           /* the machine: a built-in name or a file */
  const tr_setting *settings; /* correct the base, and its variants */
  int setting_count;
  bool only_related; /* leave out, and do not refuse, the rows of other machines or frameworks */
} tr_problem_options;

/* A row runs on the base, unless it names a variant that shares the base's fit. Rows that all name
 * one other machine are taken as the base's, with a note. Rows that cannot run are left out.
 * The others are attached to their machines in place. */
bool tr_pose_problem(tr_arena *arena, const tr_measurements *all, tr_problem_options options,
                     tr_problem *problem, tr_error *error);

/* ---- samples.c */

/* Drops a machine's samples that have no prediction, and gives the others their groups and folds.
 */
bool tr_settle_samples(tr_arena *arena, tr_problem *problem, const tr_prediction *predictions,
                       tr_error *error);

/* Adds a note on a row that has no prediction; `earlier` counts such rows before it. */
void tr_note_left_out(tr_arena *arena, tr_problem *problem, const tr_measurement *row,
                      const char *reason, int64_t earlier);

/* Adds a note if most rows are so far from the base that their unit must be wrong. */
void tr_note_far_off(tr_arena *arena, tr_problem *problem, const char *base);

/* A hash that the repeats of a question on one machine share. */
uint64_t tr_hash_of_question(tr_arena *arena, const tr_row *answer, uint64_t machine);
