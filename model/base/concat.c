#include "model/base/concat.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for `count` more bytes and the NUL after them. */
static char *extend(tr_string *string, int64_t count) {
  assert(string->arena && count >= 0);
  while (string->length + count >= string->capacity)
    string->bytes = tr_grow(string->arena, string->bytes, &string->capacity, 1);
  string->length += count;
  return string->bytes + string->length - count;
}

void tr_concat(tr_string *string, const char *format, ...) {
  va_list values, again;
  va_start(values, format);
  va_copy(again, values);
  int count = vsnprintf(NULL, 0, format, values);
  vsnprintf(extend(string, count), (size_t)count + 1, format, again);
  va_end(again);
  va_end(values);
}

void tr_concat_bytes(tr_string *string, const char *bytes, int64_t count) {
  memcpy(extend(string, count), bytes, (size_t)count);
}

void tr_concat_item(tr_string *string, const char *item) {
  tr_concat(string, "%s%s", string->length ? ", " : "", item);
}
