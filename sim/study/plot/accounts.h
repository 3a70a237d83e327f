/* How each kind of time looks, in timelines and in reports alike. */
#pragma once

#include "model/program/account.h"
#include "sim/study/plot/palette.h"

typedef struct {
  const char *label; /* for a legend or a category, such as "GEMM" */
  tr_colour colour;
} tr_account_look;

extern const tr_account_look tr_account_looks[TR_ACCOUNT_COUNT];
