#include "sim/study/measure/numeral.h"

#include "model/base/integer.h"

#include <assert.h>
#include <string.h>

static size_t digits_at(const char *text) {
  return strspn(text, "0123456789");
}

/* The length of a thousands separator that three digits follow, or 0. */
static size_t separator_at(const char *text, char decimal_mark) {
  const char *const separators[] = {
      decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
  for (int i = 0; i < TR_COUNT(separators); i++) {
    size_t length = strlen(separators[i]);
    if (strncmp(text, separators[i], length) == 0 && digits_at(text + length) == 3)
      return length;
  }
  return 0;
}

bool tr_is_numeral(const char *text, char decimal_mark) {
  text += *text == '-' || *text == '+';
  size_t digits = digits_at(text);
  bool may_group = digits >= 1 && digits <= 3 && *text != '0';
  text += digits;
  for (size_t length; may_group && (length = separator_at(text, decimal_mark));)
    text += length + 3;
  if (*text == decimal_mark) {
    digits += digits_at(text + 1);
    text += 1 + digits_at(text + 1);
  }
  return digits && !strpbrk(text, ".,");
}

char *tr_plain_numeral(tr_arena *arena, const char *text, char decimal_mark) {
  assert(tr_is_numeral(text, decimal_mark));
  char *plain = TR_ARRAY(arena, char, (int64_t)strlen(text) + 1), *end = plain;
  for (bool whole_part = true; *text; text++) {
    text += whole_part ? separator_at(text, decimal_mark) : 0;
    whole_part = whole_part && strchr("+-0123456789", *text);
    *end++ = (char)(*text == decimal_mark ? '.' : *text);
  }
  return plain;
}
