#include "model/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tr_error_set(tr_error *error, tr_status status, const char *format, ...) {
  if (!error)
    return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
}

void tr_error_prefix(tr_error *error, const char *format, ...) {
  if (!error)
    return;
  char place[sizeof error->message / 2], cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(place, sizeof place, format, arguments);
  va_end(arguments);
  memcpy(cause, error->message, sizeof cause);
  tr_error_set(error, error->status, "%s: %s", place, cause);
}
