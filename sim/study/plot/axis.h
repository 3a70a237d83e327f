/* Axes: their scale, range and ticks, and numbers with their units. Lengths are in pixels. */
#pragma once

#include "model/base/arena.h"

/* The unit of a share from 0 to 1, which is shown as a percentage. */
#define TR_SHARE_UNIT "share"

typedef struct {
  double at;
  const char *text;
} tr_tick;

typedef struct {
  const char *label;
  double low, high; /* `low` is drawn at the left or bottom, and may be the larger */
  bool log;
  bool named; /* its ticks are names at 0, 1, 2 and so on */
  TR_LIST(tr_tick) ticks;
} tr_plot_axis;

/* What an axis has to show. Zero it, describe it, and tr_cover every value. */
typedef struct {
  const char *label;
  const char *unit; /* `unit` is "us", "s", "bytes", TR_SHARE_UNIT, any other text, or NULL */
  double least, most;
  int64_t count;
  bool fractional;       /* some value is not whole */
  TR_LIST(double) swept; /* for a swept field: its distinct values, ascending */
} tr_extent;

void tr_cover(tr_extent *extent, double value);

typedef enum {
  TR_SUITABLE_SCALE, /* log for swept values that grow by factors, or for a span of over 20 times */
  TR_FROM_ZERO,      /* linear, for bars */
  TR_LOG_SCALE,
  TR_TIGHT_SCALE, /* as TR_SUITABLE_SCALE, but never stretched to zero */
} tr_scale;

/* Can numbers that a column holds in `unit`, such as GB/s, be shown in `typed`, such as Gb/s? If
 * so, give that as their unit to the functions here. */
bool tr_can_show_in(const char *typed, const char *unit);

/* Are amounts of this unit scaled as they are shown, as times, bytes and shares are? */
bool tr_has_multiples(const char *unit);

/* About `ticks` ticks. The unit is in the label, unless the ticks differ in their multiples. */
tr_plot_axis tr_number_axis(tr_arena *arena, const tr_extent *extent, tr_scale scale, int ticks);

/* Beyond `ticks` names, only every so many is shown. */
tr_plot_axis tr_name_axis(tr_arena *arena, const char *label, const char *const *names,
                          int64_t count, int64_t ticks);

/* The same axis, with its first value at the top. */
tr_plot_axis tr_downward(tr_plot_axis axis);

/* Where a value lies, from 0 at `low` to 1 at `high`. */
double tr_axis_share(const tr_plot_axis *axis, double value);

/* To `digits` significant digits, as "1.37 ms", "64 MiB" or "12.5M". Below a million, whole
 * digits are never dropped. */
const char *tr_amount(tr_arena *arena, double value, const char *unit, int digits);

/* A value that was asked for, with every digit: "8192", "64 MiB", "100 MB", "450 GB/s". */
const char *tr_exact_amount(tr_arena *arena, double value, const char *unit);

/* An estimate, for the figures' ordinary type. */
double tr_text_width(const char *text);

/* The text, with an ellipsis in place of its middle if it has more than `letters`. */
const char *tr_shortened(tr_arena *arena, const char *text, int letters);
