/* What the tests of the op step share. */
#pragma once

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/machine/machine_file.h"
#include "tests/support/ask.h"

/* 100 TFLOP/s, 2 TB/s of memory, and links of 50 GB/s and 1 us. */
#define IDEAL built_in_machine("ideal")
#define INSTANT_LINKS                                                                              \
  ideal_on("[{topology: switch, size: 64, bandwidth: 1000 TB/s, latency: 1 ns}]")

static inline double number(const tr_answer *answer, tr_field_id field) {
  return tr_fields[field].type == TR_TYPE_REAL ? tr_real(&answer->row, field)
                                               : (double)tr_integer(&answer->row, field);
}

/* On the ideal machine. */
static inline double column(tr_field_id field, const char *question) {
  tr_answer answer = ask(IDEAL, "%s", question);
  return number(&answer, field);
}

/* What the second fields add to the column, over the first. */
static inline double growth(tr_field_id field, const char *question, const char *from,
                            const char *to) {
  return column(field, tr_format(test_arena(), "%s %s", question, to)) -
         column(field, tr_format(test_arena(), "%s %s", question, from));
}

/* The fields under a framework with no fitted costs, so that a refit does not move the answer. */
static inline const char *unfitted(const char *fields) {
  return tr_format(test_arena(), "%s framework=%s", fields,
                   scratch_file("unfitted.yaml", "format: 1\nname: unfitted\n"));
}
