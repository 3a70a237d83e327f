/* Questions asked within the test's own process, which is far quicker than running the program.
 * A question is typed as "op=all_reduce ranks=8 bytes=1MB"; the words verify, explain and trace
 * set those options. */
#pragma once

#include "sim/ops/question/ask.h"
#include "tests/support/support.h"

/* The answer's texts last until the next question. */
bool try_to_ask(const tr_machine *machine, const char *question, tr_answer *answer,
                tr_error *error);

/* The question must have an answer. */
tr_answer ask(const tr_machine *machine, const char *format, ...) TR_PRINTF(2);
double ask_time_us(const tr_machine *machine, const char *format, ...) TR_PRINTF(2);

/* It must fail with this status, and a message that holds `part`. */
void assert_declined(const tr_machine *machine, const char *question, tr_status status,
                     const char *part);
