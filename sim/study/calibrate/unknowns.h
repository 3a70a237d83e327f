/* The parameters that a problem's rows depend on, as the fit sees them.
 *
 * An unknown's coordinate is 0 at the base value. It moves the logarithm of the value one for one,
 * except within a few percent of the parameter's upper limit, which it approaches smoothly. */
#pragma once

#include "sim/study/calibrate/trial.h"

/* The chip, the library, and each level of the fabric. */
enum { TR_SECTIONS = 2 + TR_MAX_LEVELS };

typedef struct {
  int parameter; /* among the problem's */
  int section;
  int slowing;   /* how it moves when its whole section is slower: 1 for a time, -1 for a rate */
  double scale;  /* of its prior, in logarithms */
  double offset; /* if not 0, the coordinate moves the logarithm of the value plus this */
  bool *touches; /* for each group of samples: does it change their time? */
} tr_unknown;

typedef TR_LIST(tr_unknown) tr_unknowns;

/* `movable` says for each parameter whether it may be an unknown. The trial must be at the base's
 * values, and is left there. */
tr_unknowns tr_find_unknowns(tr_arena *arena, const tr_problem *problem, const bool *movable,
                             tr_trial *trial);

double tr_value_at(const tr_parameter *base, double coordinate);
double tr_unknown_at(const tr_problem *problem, const tr_unknown *unknown, double coordinate);

/* The one of a framework's parameters that scales all the others. */
#define TR_OVERALL_RATE "fitted.slowdown"
