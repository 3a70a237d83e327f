/* Which one value of the hardware would gain a training job most. Each is doubled in turn and the
 * layouts are searched anew, since more memory pays only through a layout that did not fit. Both
 * sides of each gain are estimates, so it costs six searches and no simulation. */
#pragma once

#include "sim/study/explore/explore.h"

typedef struct {
  const char *value;            /* compute, memory bandwidth, memory, link or network */
  TR_LIST(tr_setting) settings; /* that double it */
  double gain_pct;              /* in tokens a second */
} tr_upgrade;

typedef TR_LIST(tr_upgrade) tr_upgrades;

/* The largest gain first. It leaves out a value that the machine lacks, or cannot have doubled. */
bool tr_rate_upgrades(tr_arena *arena, const tr_layout_problem *problem, tr_upgrades *upgrades,
                      tr_error *error);
