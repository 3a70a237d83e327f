/* One question, with its progress on a terminal. */
#pragma once

#include "sim/ops/question/ask.h"

/* As tr_ask. The options' `report` is taken for the bar. */
bool tr_ask_with_progress(tr_workspace *workspace, const tr_question *question,
                          tr_ask_options options, tr_answer *answer, tr_error *error);
