#include "sim/study/plot/axis.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/store/quantity.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MARGIN 0.04 /* of the range, beyond the outermost values */

typedef struct {
  const char *name;
  double size;
} multiple;

static const multiple times[] = {{"ns", 1e-3}, {"µs", 1}, {"ms", 1e3}, {"s", 1e6}, {0}};
static const multiple binary[] = {{"B", 1},        {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                  {"GiB", 0x1p30}, {"TiB", 0x1p40}, {0}};
static const multiple decimal[] = {{"B", 1},    {"kB", 1e3},  {"MB", 1e6},
                                   {"GB", 1e9}, {"TB", 1e12}, {0}};

static const multiple durations[] = {{"s", 1}, {"min", 60}, {"h", 3600}, {0}};
static const multiple counts[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"B", 1e9}, {"T", 1e12}, {0}};

static bool is_unit(const char *unit, const char *name) {
  return unit && strcmp(unit, name) == 0;
}

static const multiple *multiples_of(const char *unit) {
  return is_unit(unit, "us")      ? times
         : is_unit(unit, "bytes") ? binary
         : is_unit(unit, "s")     ? durations
                                  : NULL;
}

static bool read_unit(const char *unit, tr_quantity *one) {
  char text[64];
  snprintf(text, sizeof text, "1 %s", unit ? unit : "");
  return tr_read_quantity(text, one) && one->dimension != TR_UNITLESS;
}

/* In the unit that a column holds it in: an eighth for Gb/s. */
static double size_of(const char *unit) {
  tr_quantity one;
  return is_unit(unit, TR_SHARE_UNIT)    ? 0.01
         : unit && read_unit(unit, &one) ? tr_in_column_unit(one)
                                         : 1;
}

bool tr_can_show_in(const char *typed, const char *unit) {
  tr_quantity one;
  return !multiples_of(typed) && read_unit(typed, &one) &&
         is_unit(tr_column_unit(one.dimension), unit);
}

bool tr_has_multiples(const char *unit) {
  return multiples_of(unit) || size_of(unit) != 1;
}

static multiple largest_within(const multiple *multiples, double value) {
  while (multiples[1].name && fabs(value) >= multiples[1].size * (1 - 1e-9))
    multiples++;
  return *multiples;
}

static multiple readable_multiple(double value, const char *unit) {
  if (multiples_of(unit))
    return largest_within(multiples_of(unit), value == 0 ? 1 : value);
  return (multiple){is_unit(unit, TR_SHARE_UNIT) ? "%" : unit, size_of(unit)};
}

static const char *plain_number(tr_arena *arena, double number, int digits) {
  number += 0.0; /* turns -0 into 0 */
  return fabs(number) >= pow(10, digits - 1) && fabs(number) < 1e15
             ? tr_format(arena, "%.0f", number)
             : tr_format(arena, "%.*g", digits, number);
}

/* From `least` on, a number is written as 10M, unless that is longer, as 1.048576M is. */
static const char *short_number(tr_arena *arena, double number, int digits, double least) {
  const char *plain = plain_number(arena, number, digits);
  if (fabs(number) < least || fabs(number) >= 1e16)
    return plain;
  multiple word = largest_within(counts, number);
  const char *brief =
      tr_format(arena, "%s%s", plain_number(arena, number / word.size, digits), word.name);
  return strlen(brief) < strlen(plain) ? brief : plain;
}

static const char *in_multiple(tr_arena *arena, double value, multiple unit, int digits) {
  const char *text = short_number(arena, value / unit.size, digits, 1e6);
  return unit.name ? tr_format(arena, "%s%s%s", text, is_unit(unit.name, "%") ? "" : " ", unit.name)
                   : text;
}

const char *tr_amount(tr_arena *arena, double value, const char *unit, int digits) {
  return in_multiple(arena, value, readable_multiple(value, unit), digits);
}

const char *tr_exact_amount(tr_arena *arena, double value, const char *unit) {
  multiple chosen = readable_multiple(value, unit);
  if (is_unit(unit, "bytes") && fmod(value * 4, chosen.size) != 0)
    chosen = largest_within(decimal, value);
  while (is_unit(unit, "s") && chosen.size > 1 && fmod(value, chosen.size) != 0)
    chosen = largest_within(durations, chosen.size - 1);
  return in_multiple(arena, value, chosen, 14);
}

static bool continues_a_letter(char byte) {
  return (byte & 0xc0) == 0x80;
}

double tr_text_width(const char *text) {
  double width = 0;
  for (; *text; text++)
    if (!continues_a_letter(*text))
      width += strchr(" .,:;'()-/fijlrt", *text) ? 4.4 : strchr("mwMW%=@", *text) ? 11 : 7.6;
  return width;
}

const char *tr_shortened(tr_arena *arena, const char *text, int letters) {
  int length = (int)strlen(text), head = letters / 2, tail = length - (letters - 1) / 2;
  if (length <= letters)
    return text;
  while (head && continues_a_letter(text[head]))
    head--;
  while (continues_a_letter(text[tail]))
    tail++;
  return tr_format(arena, "%.*s…%s", head, text, text + tail);
}

void tr_cover(tr_extent *extent, double value) {
  extent->least = extent->count ? fmin(extent->least, value) : value;
  extent->most = extent->count ? fmax(extent->most, value) : value;
  extent->fractional |= value != floor(value);
  extent->count++;
}

double tr_axis_share(const tr_plot_axis *axis, double value) {
  return axis->log ? log(value / axis->low) / log(axis->high / axis->low)
                   : (value - axis->low) / (axis->high - axis->low);
}

static void add_tick(tr_arena *arena, tr_plot_axis *axis, double at, const char *text) {
  *TR_PUSH(arena, &axis->ticks) = (tr_tick){at, text};
}

/* Swept values suit a log scale if their middle one is nearer the centre there than on a linear
 * one. */
static bool suits_log(const tr_extent *extent) {
  int64_t count = extent->swept.count;
  if (extent->least <= 0 || count < 3)
    return extent->least > 0 && extent->most > 20 * extent->least;
  double middle = extent->swept.items[count / 2],
         place = (double)(count >> 1) / (double)(count - 1);
  tr_plot_axis axis = {.low = extent->least, .high = extent->most};
  double linear_offset = fabs(tr_axis_share(&axis, middle) - place);
  axis.log = true;
  return fabs(tr_axis_share(&axis, middle) - place) < linear_offset;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least) {
  double power = pow(10, floor(log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void add_even_ticks(tr_arena *arena, tr_plot_axis *axis, const tr_extent *extent,
                           int ticks) {
  multiple unit = readable_multiple(fmax(fabs(extent->least), fabs(extent->most)), extent->unit);
  double step = round_step((axis->high - axis->low) / unit.size / (ticks + 1)) * unit.size;
  if (!extent->fractional && unit.size == 1)
    step = fmax(step, 1);
  if (unit.name)
    axis->label = tr_format(arena, "%s (%s)", axis->label, unit.name);
  double short_from = fmax(fabs(axis->low), fabs(axis->high)) / unit.size >= 1e5 ? 1e3 : INFINITY;
  for (int64_t i = (int64_t)ceil(axis->low / step); (double)i * step <= axis->high; i++)
    add_tick(arena, axis, (double)i * step,
             short_number(arena, (double)i * step / unit.size, 10, short_from));
}

/* Powers of two for bytes; else powers of ten, with 2 and 5 between them where there is room. */
static void add_power_ticks(tr_arena *arena, tr_plot_axis *axis, const char *unit, int ticks) {
  double base = is_unit(unit, "bytes") ? 2 : 10, powers = log(axis->high / axis->low) / log(base);
  int stride = (int)ceil(powers / ticks);
  bool between = base == 10 && 3 * powers <= ticks + 2;
  for (int power = (int)floor(log(axis->low) / log(base)); pow(base, power) <= axis->high; power++)
    for (const char *digit = between ? "125" : "1"; *digit && power % stride == 0; digit++) {
      double at = (*digit - '0') * pow(base, power);
      if (at >= axis->low && at <= axis->high)
        add_tick(arena, axis, at, tr_amount(arena, at, unit, 4));
    }
}

static bool is_power_of_two(double value) {
  int exponent;
  return frexp(value, &exponent) == 0.5;
}

/* Ticks at the swept values themselves, where all have room or all are powers of two. */
static bool add_swept_ticks(tr_arena *arena, tr_plot_axis *axis, const tr_extent *extent,
                            int ticks) {
  int64_t count = extent->swept.count, stride = tr_ceil_div(count, ticks + 1);
  const double *at = extent->swept.items;
  for (int64_t i = 0; i < count; i++) {
    if (stride > 1 && !is_power_of_two(at[i]))
      return false;
    if (i >= stride &&
        tr_axis_share(axis, at[i]) - tr_axis_share(axis, at[i - stride]) < 0.8 / (ticks + 1))
      return false;
  }
  for (int64_t i = 0; i < count; i += stride)
    add_tick(arena, axis, at[i], tr_exact_amount(arena, at[i], extent->unit));
  return count > 0;
}

static void set_linear_range(tr_plot_axis *axis, const tr_extent *extent, tr_scale scale) {
  double least = extent->least, most = extent->most;
  if (scale == TR_FROM_ZERO ||
      (scale == TR_SUITABLE_SCALE && !extent->swept.count && least < 0.5 * most)) {
    least = fmin(least, 0);
    most = fmax(most, 0);
  }
  double margin = most - least > 1e-6 * fabs(most) ? MARGIN * (most - least)
                  : most != 0                      ? 0.1 * fabs(most)
                                                   : 1;
  axis->low = least == 0 && !extent->swept.count ? 0 : least - margin;
  axis->high = most + margin;
}

tr_plot_axis tr_number_axis(tr_arena *arena, const tr_extent *extent, tr_scale scale, int ticks) {
  tr_plot_axis axis = {extent->label};
  axis.log = scale == TR_LOG_SCALE || (scale != TR_FROM_ZERO && suits_log(extent));
  if (axis.log) {
    double span = extent->most / extent->least;
    double margin = fmax(pow(span, MARGIN), scale == TR_LOG_SCALE ? sqrt(6 / span) : 1);
    axis.low = extent->least / margin;
    axis.high = extent->most * margin;
  } else {
    set_linear_range(&axis, extent, scale);
  }
  tr_extent ticked = *extent;
  if (extent->unit && !tr_has_multiples(extent->unit)) {
    axis.label = tr_format(arena, "%s (%s)", axis.label, extent->unit);
    ticked.unit = NULL;
  }
  if (add_swept_ticks(arena, &axis, &ticked, ticks))
    return axis;
  if (axis.log)
    add_power_ticks(arena, &axis, ticked.unit, ticks);
  else
    add_even_ticks(arena, &axis, &ticked, ticks);
  return axis;
}

tr_plot_axis tr_name_axis(tr_arena *arena, const char *label, const char *const *names,
                          int64_t count, int64_t ticks) {
  assert(count >= 0 && ticks > 0);
  tr_plot_axis axis = {label, -0.5, (double)count - 0.5, .named = true};
  for (int64_t i = 0; i < count; i += tr_ceil_div(count, ticks))
    add_tick(arena, &axis, (double)i, tr_shortened(arena, names[i], 64));
  return axis;
}

tr_plot_axis tr_downward(tr_plot_axis axis) {
  double low = axis.low;
  axis.low = axis.high;
  axis.high = low;
  return axis;
}
