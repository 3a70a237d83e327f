/* What an answer rests on: the measurements that its machine, or for a step its framework, was
 * calibrated with. */
#pragma once

#include "sim/ops/question/op.h"

/* Sets low_us, high_us, extrapolated and evidence, and with `explain` adds notes. A record that
 * cannot be read gives no interval. */
void tr_add_evidence(tr_job *job);

/* The cross-validated error that the answer's record gives for the file with this digest; NAN if
 * it was not fitted to that file. `level` is as in a tr_answer. */
double tr_recorded_error_pct(const tr_question *question, const tr_row *answer, int level,
                             const char *digest);

/* The machine's calibration without the records that a --set bears on, for a file that is to stand
 * alone; NULL if none is left. */
const tr_node *tr_calibration_after_settings(tr_arena *arena, const tr_machine *machine);
