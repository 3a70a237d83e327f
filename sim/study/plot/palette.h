/* Colours, as 0xRRGGBB, that stay apart under the common colour blindnesses, and markers. */
#pragma once

#include <stdint.h>

typedef uint32_t tr_colour;

/* Okabe and Ito's palette, a dark red, and greys. */
enum {
  TR_BLUE = 0x0072b2,
  TR_ORANGE = 0xe69f00,
  TR_GREEN = 0x009e73,
  TR_VERMILION = 0xd55e00,
  TR_PURPLE = 0xcc79a7,
  TR_SKY = 0x56b4e9,
  TR_YELLOW = 0xf0e442,
  TR_WINE = 0x882255,
  TR_INK = 0x222222,
  TR_GREY = 0x6b6b6b,
  TR_SILVER = 0xbdbdbd,
  TR_WHITE = 0xffffff,
};

/* gnuplot's point types. The open form of each is one less. */
enum { TR_SQUARE = 5, TR_DISC = 7 };

typedef struct {
  tr_colour colour;
  int marker;
} tr_pen;

/* The first TR_DISTINCT_COLOURS series differ in colour, and the first 42 in colour or marker. */
enum { TR_DISTINCT_COLOURS = 7 };
tr_pen tr_series_pen(int64_t series);

/* From light at 0 to dark at 1. */
tr_colour tr_sequential_colour(double share);

/* From orange at 0 through white to blue at 1. */
tr_colour tr_diverging_colour(double share);

tr_colour tr_mix(tr_colour from, tr_colour to, double share);

/* Ink or white, whichever reads better on the background. */
tr_colour tr_text_colour_on(tr_colour background);
