#include "model/base/units.h"

#include "model/base/integer.h"
#include "model/base/text.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_TEXT = 64 };

/* A factor of 10^tens x 2^twos. Keeping the two apart lets "1.1 us" be read as exactly 1.1e-6. */
typedef struct {
  const char *name;
  int tens, twos;
} scale;

/* Each list ascends, and ends with a NULL name. Of two spellings the first is the one written. */
static const scale no_prefix[] = {{""}, {NULL}};
static const scale fractions[] = {{"p", -12}, {"n", -9}, {"u", -6}, {"µ", -6},
                                  {"μ", -6},  {"m", -3}, {""},      {NULL}};
static const scale multiples[] = {{""},     {"k", 3},  {"K", 3},  {"M", 6},
                                  {"G", 9}, {"T", 12}, {"P", 15}, {NULL}};
static const scale binary_multiples[] = {{""},          {"Ki", 0, 10}, {"Mi", 0, 20}, {"Gi", 0, 30},
                                         {"Ti", 0, 40}, {"Pi", 0, 50}, {NULL}};

typedef struct {
  const char *example;
  const scale *prefixes, *binary_prefixes;
  scale bases[16];
} unit_family;

static const unit_family families[] = {
    [TR_UNITLESS] = {"0.8", no_prefix, no_prefix, {{""}}},
    [TR_IN_SECONDS] = {"1.5 us", fractions, no_prefix, {{"s"}}},
    [TR_IN_BYTES] = {"64 MiB or 100 MB", multiples, binary_multiples, {{"B"}, {"bytes"}}},
    [TR_IN_BYTES_PER_S] = {"450 GB/s (bytes) or 400 Gb/s (bits)",
                           multiples,
                           binary_multiples,
                           {{"B/s"},
                            {"B/sec"},
                            {"Bps"},
                            {"byte/s"},
                            {"bytes/s"},
                            {"byte/sec"},
                            {"bytes/sec"},
                            {"b/s", 0, -3},
                            {"b/sec", 0, -3},
                            {"bps", 0, -3},
                            {"bit/s", 0, -3},
                            {"bits/s", 0, -3},
                            {"bit/sec", 0, -3},
                            {"bits/sec", 0, -3}}},
    [TR_IN_FLOPS_PER_S] = {"312 TFLOP/s",
                           multiples,
                           no_prefix,
                           {{"FLOP/s"}, {"FLOPS"}, {"FLOPs"}, {"Flop/s"}, {"OP/s"}, {"OPS"}}},
    [TR_IN_HERTZ] = {"1.85 GHz", multiples, no_prefix, {{"Hz"}}},
    [TR_IN_CYCLES] = {"20 cycles", no_prefix, no_prefix, {{"cycles"}, {"cycle"}}},
};

_Static_assert(TR_COUNT(families) == TR_IN_CYCLES + 1, "a family for each dimension");

/* Text cut into a decimal number and what follows it, without the spaces around either. */
typedef struct {
  char digits[LONGEST_TEXT + 1]; /* with sign and point; empty if there is no number */
  long exponent;
  char unit[LONGEST_TEXT + 1];
} spelling;

static const char *after_spaces(const char *text) {
  while (isspace((unsigned char)*text) || !strncmp(text, "\u00a0", 2))
    text += isspace((unsigned char)*text) ? 1 : 2;
  return text;
}

static size_t count_digits(const char *text) {
  return strspn(text, "0123456789");
}

static spelling spell_out(const char *text) {
  spelling parts = {0};
  const char *start = after_spaces(text), *end = start + (*start == '+' || *start == '-');
  size_t whole = count_digits(end), point = end[whole] == '.';
  size_t fraction = point ? count_digits(end + whole + 1) : 0;
  end += whole + point + fraction;
  if (end - start > LONGEST_TEXT)
    return parts;
  if (whole + fraction == 0)
    end = start;
  memcpy(parts.digits, start, (size_t)(end - start));
  if (tolower((unsigned char)*end) == 'e' &&
      count_digits(end + 1 + (end[1] == '+' || end[1] == '-'))) {
    char *rest;
    parts.exponent = (long)tr_max(-9999, tr_min(9999, strtol(end + 1, &rest, 10)));
    end = rest;
  }
  end = after_spaces(end);
  for (size_t i = 0; i < LONGEST_TEXT && *after_spaces(end + i); i++)
    parts.unit[i] = end[i];
  return parts;
}

static double value_of(const spelling *parts, scale unit) {
  char text[2 * LONGEST_TEXT];
  long tens = parts->exponent + unit.tens;
  if (tens)
    snprintf(text, sizeof text, "%se%ld", parts->digits, tens);
  return ldexp(strtod(tens ? text : parts->digits, NULL), unit.twos) + 0.0; /* never -0 */
}

/* Counts the different sizes that `typed` can mean: 0, 1 or more. */
static int match_unit(const unit_family *family, const char *typed,
                      int (*compare)(const char *, const char *, size_t), scale *unit) {
  int meanings = 0;
  const scale *lists[] = {family->prefixes, family->binary_prefixes};
  for (int list = 0; list < TR_COUNT(lists); list++)
    for (const scale *prefix = lists[list]; prefix->name; prefix++)
      for (const scale *base = family->bases; base->name; base++) {
        size_t length = strlen(prefix->name);
        if (compare(prefix->name, typed, length) ||
            compare(base->name, typed + length, LONGEST_TEXT))
          continue;
        scale meant = {NULL, prefix->tens, prefix->twos + base->twos};
        meanings += !meanings || meant.tens != unit->tens || meant.twos != unit->twos;
        *unit = meant;
      }
  return meanings;
}

/* Letter case is forgiven where it cannot mean bits for bytes, as gb/s, gbps and Mb could. */
static bool find_unit(tr_dimension dimension, const char *typed, scale *unit) {
  const unit_family *family = &families[dimension];
  if (match_unit(family, typed, strncmp, unit))
    return true;
  bool says_bits = isupper((unsigned char)typed[0]) && typed[strlen(typed) - 1] == 'b';
  return !says_bits && match_unit(family, typed, strncasecmp, unit) == 1;
}

bool tr_parse_quantity(const char *text, tr_dimension dimension, double *value, tr_error *error) {
  spelling parts = spell_out(text);
  const char *example = families[dimension].example;
  scale unit;
  if (!*parts.digits || *parts.unit == ',' || (*parts.unit && dimension == TR_UNITLESS))
    return tr_refuse(error, "'%.100s' is not a number; write one such as %s", text, example);
  if (!*parts.unit && dimension != TR_UNITLESS)
    return tr_refuse(error, "'%.100s' has no unit; write one such as %s", text, example);
  if (!find_unit(dimension, parts.unit, &unit))
    return tr_refuse(error, "'%.100s' has a wrong or ambiguous unit; write one such as %s", text,
                     example);
  *value = value_of(&parts, unit);
  return isfinite(*value) || tr_refuse(error, "'%.100s' is too large", text);
}

bool tr_parse_real(const char *text, double *value, tr_error *error) {
  return tr_parse_quantity(text, TR_UNITLESS, value, error);
}

/* 128k tokens are 131,072, but people who write 50k or 200k mean thousands. */
static bool expand_kilo(const char *text, spelling *parts, tr_error *error) {
  bool binary = strcmp(parts->unit, "Ki") == 0;
  if (!*parts->digits || (!binary && strcasecmp(parts->unit, "k") != 0))
    return true;
  double count = value_of(parts, (scale){0});
  if (!binary && (count != floor(count) || fmod(count, 10) == 0))
    return tr_refuse(error, "'%.100s' is ambiguous; write %.15g or %.15g", text, 1000 * count,
                     1024 * count);
  char number[LONGEST_TEXT];
  snprintf(number, sizeof number, "%.17g", 1024 * count);
  *parts = spell_out(number);
  return true;
}

bool tr_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value,
                      tr_error *error) {
  assert(least <= most);
  spelling parts = spell_out(text);
  if (!expand_kilo(text, &parts, error))
    return false;
  double real = value_of(&parts, (scale){0});
  if (!*parts.digits || *parts.unit || real != floor(real))
    return tr_refuse(error, "'%.100s' is not a whole number; write one such as 4096", text);
  bool representable = fabs(real) < 0x1p63;
  int64_t whole = representable ? (int64_t)real : 0;
  if (!parts.exponent) { /* beyond 2^53 the double has lost digits */
    errno = 0;
    whole = strtoll(parts.digits, NULL, 10);
    representable = errno != ERANGE;
  }
  if (representable ? whole < least : real < 0)
    return tr_refuse(error, "'%.100s' is too small; the least is %" PRId64, text, least);
  if (!representable || whole > most)
    return tr_refuse(error, "'%.100s' is too large; the limit is %" PRId64, text, most);
  *value = whole;
  return true;
}

bool tr_parse_bool(const char *text, bool *value, tr_error *error) {
  static const char *const words[] = {"false", "true", "no",  "yes", "off", "on",
                                      "0",     "1",    "0.0", "1.0", NULL};
  spelling parts = spell_out(text);
  char word[sizeof parts];
  snprintf(word, sizeof word, "%s%s", parts.digits, parts.unit);
  int index = parts.exponent ? -1 : tr_find_name(words, word);
  if (index < 0)
    return tr_refuse(error, "'%.100s' is neither true nor false", text);
  *value = index % 2;
  return true;
}

bool tr_parse_bytes(const char *text, int64_t *bytes, tr_error *error) {
  spelling parts = spell_out(text);
  if (*parts.digits && !*parts.unit)
    return tr_parse_integer(text, 0, INT64_MAX, bytes, error);
  int letter = toupper((unsigned char)parts.unit[0]);
  if (*parts.digits && !parts.unit[1] && strchr("KMGTP", letter))
    return tr_refuse(error,
                     "'%.100s' is ambiguous; write %s%cB for powers of 1000 or %s%ciB for powers "
                     "of 1024",
                     text, parts.digits, letter, parts.digits, letter);
  double value;
  if (!tr_parse_quantity(text, TR_IN_BYTES, &value, error))
    return false;
  if (value < 0 || value >= 0x1p63)
    return tr_refuse(error, "'%.100s' is too %s for a size", text, value < 0 ? "small" : "large");
  *bytes = llround(value);
  return true;
}

bool tr_parse_duration(const char *text, double *time_s, tr_error *error) {
  static const struct {
    const char *names[6];
    double size_s;
  } units[] = {{{"sec", "second", "seconds"}, 1},
               {{"min", "mins", "minute", "minutes"}, 60},
               {{"h", "hr", "hrs", "hour", "hours"}, 3600},
               {{"d", "day", "days"}, 86400}};
  spelling parts = spell_out(text);
  double number = value_of(&parts, (scale){0});
  *time_s = number == 0 && !*parts.unit ? 0 : NAN;
  for (int i = 0; i < TR_COUNT(units); i++)
    if (tr_find_name(units[i].names, parts.unit) >= 0)
      *time_s = number * units[i].size_s;
  scale fraction;
  if (*parts.unit && find_unit(TR_IN_SECONDS, parts.unit, &fraction))
    *time_s = value_of(&parts, fraction);
  if (!*parts.digits || isnan(*time_s))
    return tr_refuse(error,
                     "'%.100s' is not a time with its unit; write one such as 90s, 10min "
                     "or 50000h",
                     text);
  return (*time_s >= 0 && isfinite(*time_s)) ||
         tr_refuse(error, "'%.100s' is too %s", text, *time_s < 0 ? "small" : "large");
}

bool tr_parse_large_count(const char *text, double *count, tr_error *error) {
  static const scale words[] = {{""}, {"k", 3}, {"M", 6}, {"B", 9}, {"G", 9}, {"T", 12}, {NULL}};
  spelling parts = spell_out(text);
  const scale *word = words;
  while (word->name && strcasecmp(word->name, parts.unit) != 0)
    word++;
  double number = value_of(&parts, *word);
  if (!*parts.digits || !word->name || number != floor(number))
    return tr_refuse(error, "'%.100s' is not a count; write one such as 300B, 2T or 1.5e12", text);
  if (number < 1 || number > 0x1p53)
    return tr_refuse(error, "'%.100s' is too %s", text, number < 1 ? "small" : "large");
  *count = number;
  return true;
}

static double size_of(scale prefix) {
  double power = 1; /* exact, and so is the one rounding of its inverse */
  for (int i = 0; i < abs(prefix.tens); i++)
    power *= 10;
  return ldexp(prefix.tens < 0 ? 1 / power : power, prefix.twos);
}

/* The largest prefix that leaves a number of at least 1. */
static scale readable_prefix(const scale *prefixes, double value) {
  double size = value == 0 ? 1 : fabs(value);
  scale best = prefixes[0];
  for (const scale *prefix = prefixes; prefix->name; prefix++)
    if (size_of(*prefix) <= size && size_of(*prefix) > size_of(best))
      best = *prefix;
  return best;
}

/* Moves the decimal point in the text, where it costs no rounding. */
static char *format_exactly(tr_arena *arena, double value, scale prefix, const char *base) {
  assert(isfinite(value));
  char text[LONGEST_TEXT];
  double number = ldexp(value, -prefix.twos);
  int decimals = DBL_DIG - 1; /* a shorter spelling, if there is one, is this without its zeros */
  do
    snprintf(text, sizeof text, "%.*e", decimals, number);
  while (strtod(text, NULL) != number && ++decimals < DBL_DECIMAL_DIG);
  spelling parts = spell_out(text);
  size_t length = strlen(parts.digits);
  for (; decimals && parts.digits[length - 1] == '0'; decimals--)
    length--;
  parts.digits[length - !decimals] = 0;
  int exponent = (int)parts.exponent - prefix.tens;
  const char *sign = value < 0 ? "-" : "", *first = parts.digits + (*parts.digits == '-');
  const char *rest = decimals ? first + 2 : "", *zeros = "000000000000000";
  const char *unit = *base ? tr_format(arena, " %s%s", prefix.name, base) : "";
  if (exponent < -5 || exponent > 15)
    return tr_format(arena, "%se%d%s", parts.digits, exponent, unit);
  if (exponent < 0)
    return tr_format(arena, "%s0.%.*s%c%s%s", sign, -exponent - 1, zeros, *first, rest, unit);
  if (exponent >= decimals)
    return tr_format(arena, "%s%c%s%.*s%s", sign, *first, rest, exponent - decimals, zeros, unit);
  return tr_format(arena, "%s%c%.*s.%s%s", sign, *first, exponent, rest, rest + exponent, unit);
}

char *tr_format_quantity(tr_arena *arena, double value, tr_dimension dimension) {
  const unit_family *family = &families[dimension];
  const char *base = family->bases[0].name;
  if (!isfinite(value))
    return tr_format(arena, "%g", value);
  char *decimal = format_exactly(arena, value, readable_prefix(family->prefixes, value), base);
  scale binary_prefix = readable_prefix(family->binary_prefixes, value);
  char *binary = binary_prefix.twos ? format_exactly(arena, value, binary_prefix, base) : decimal;
  return strlen(binary) < strlen(decimal) ? binary : decimal;
}

char *tr_format_rounded(tr_arena *arena, double value, tr_dimension dimension) {
  const unit_family *family = &families[dimension];
  const scale *prefixes = dimension == TR_IN_BYTES ? family->binary_prefixes : family->prefixes;
  const char *base = family->bases[0].name;
  scale prefix = readable_prefix(prefixes, value * 1.00005); /* 999.97 rounds to the next unit */
  double number = value / size_of(prefix);
  return tr_format(arena, fabs(number) < 1000 ? "%.4g%s%s%s" : "%.0f%s%s%s", number,
                   *base ? " " : "", prefix.name, base);
}
