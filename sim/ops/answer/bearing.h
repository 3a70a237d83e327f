/* Which fields of a question, and which values of a machine, bear on a time. Measurements vouch for
 * an answer only where these agree: a calibration record keeps the [least, most] of each
 * ranged field (TR_ROLE_SIZE), unless both are 0, and the values of each named one
 * (TR_ROLE_VARIANT). */
#pragma once

#include "sim/ops/question/ask.h"

/* An answer's value for a ranged field, as a real; not given where the field does not apply. */
tr_value tr_ranged_value(const tr_machine *machine, const tr_row *answer, tr_field_id field);

/* An answer's value for a named field; NULL where the field does not bear on the time. */
const char *tr_named_value(const tr_row *answer, tr_field_id field);

/* Can a change to the machine's value at `path` change the op's time at this level? */
bool tr_bears_on(const char *path, const char *op, int level);

/* Does a row measure the fitted value at `path` by itself? A row that only passes through it, as
 * one across nodes does through the library's launch or an fp8 GEMM through the bf16 model, cannot
 * tell it from the parameters of its own. */
bool tr_is_measured_by(const char *path, const tr_row *question, int level);

/* The path of the first --set on the machine that can; NULL if none. */
const char *tr_bearing_setting(const tr_machine *machine, const char *op, int level);
