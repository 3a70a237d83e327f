/* Raising the errors of tilerank/error.h. Assertions are for bugs only.
 *
 * These, and so the parsers of model/base, take a NULL error from a caller that wants no message.
 */
#pragma once

#include "tilerank/error.h"

#define TR_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void tr_error_set(tr_error *error, tr_status status, const char *format, ...) TR_PRINTF(3);
void tr_error_prefix(tr_error *error, const char *format, ...) TR_PRINTF(2);

/* A function, so that the macros below can also stand as statements. */
static inline bool tr_false(void) {
  return false;
}

/* Each is false, for `return tr_refuse(error, ...)`. */
#define tr_refuse(error, ...) (tr_error_set(error, TR_BAD_INPUT, __VA_ARGS__), tr_false())
#define tr_impossible(error, ...) (tr_error_set(error, TR_IMPOSSIBLE, __VA_ARGS__), tr_false())
#define tr_fail(error, ...) (tr_error_set(error, TR_FAILED, __VA_ARGS__), tr_false())

/* Puts "PLACE: " before the message of an error on its way up. Also false. */
#define tr_error_at(error, ...) (tr_error_prefix(error, __VA_ARGS__), tr_false())
