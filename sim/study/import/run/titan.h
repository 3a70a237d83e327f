/* torchtitan's settings, by their names in release 0.2.0. Its log adds `args.*` for the model's
 * sizes, and `pipeline.*` for what the schedule came to. */
#pragma once

#include "sim/study/import/run/translation.h"

void tr_state_titan_model(tr_translation *t);
