/* Fits a machine's or a framework's parameters to measurements, and cross-validates the fit.
 * docs/calibration.md explains the method. */
#pragma once

#include "sim/study/calibrate/problem.h"

typedef TR_LIST(const char *) tr_paths; /* of parameters, or of maps that hold them */

typedef struct {
  tr_problem_options rows;
  const char *name; /* of the new machine or framework */
  tr_paths fit;     /* the parameters that may move; if empty, all that the rows measure */
  tr_paths keep;    /* those of them that may not */
} tr_calibration_options;

typedef struct {
  const char *file; /* the text of the new machine or framework */
  tr_node *report;  /* the errors and the parameters; docs/calibration.md gives the keys */
  TR_LIST(const char *) notes;
} tr_calibration;

/* The result does not depend on the number of processors. The notes are set even on failure. */
bool tr_calibrate(tr_arena *arena, const tr_measurements *all,
                  const tr_calibration_options *options, tr_calibration *calibration,
                  tr_error *error);

/* The same for the framework `base`, a built-in name or a file, on rows of training steps. The
 * options' machine, which may be NULL, replaces each row's. Settings under `fitted.` correct the
 * base, and the others each row's machine. */
bool tr_calibrate_framework(tr_arena *arena, const tr_measurements *all, const char *base,
                            const tr_calibration_options *options, tr_calibration *calibration,
                            tr_error *error);
