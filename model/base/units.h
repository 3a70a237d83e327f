/* Numbers and quantities as people type them. Space around the number and the unit is ignored.
 * Errors quote the text and leave naming the field to the caller. */
#pragma once

#include "model/base/arena.h"

/* A quantity is held in the base unit given here. */
typedef enum {
  TR_UNITLESS,
  TR_IN_SECONDS,     /* s, ms, us, µs, ns, ps */
  TR_IN_BYTES,       /* B, kB to PB, KiB to PiB */
  TR_IN_BYTES_PER_S, /* those with /s, /sec or ps, and bits: Gb/s, Gbit/s, Gbps */
  TR_IN_FLOPS_PER_S, /* FLOP/s to PFLOP/s; also OP/s */
  TR_IN_HERTZ,       /* Hz to GHz */
  TR_IN_CYCLES,      /* cycles */
} tr_dimension;

/* A whole number from `least` to `most`. 4096.0 and 1e6 are whole, and 128k is 128 x 1024. A round
 * 50k is refused as ambiguous. */
bool tr_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value,
                      tr_error *error);

/* A finite number. */
bool tr_parse_real(const char *text, double *value, tr_error *error);

/* true or false, yes or no, on or off, 1 or 0, in any letter case. */
bool tr_parse_bool(const char *text, bool *value, tr_error *error);

/* A number and its unit, which is compulsory unless the dimension is TR_UNITLESS. */
bool tr_parse_quantity(const char *text, tr_dimension dimension, double *value, tr_error *error);

/* A plain count of bytes, or one with a unit. A bare 128M is refused as ambiguous. */
bool tr_parse_bytes(const char *text, int64_t *bytes, tr_error *error);

/* A time of at least 0 in s, min, h or d, or a fraction of a second. Only 0 needs no unit. */
bool tr_parse_duration(const char *text, double *time_s, tr_error *error);

/* A whole number from 1 to 2^53, as tokens are counted: 4096, 1.5e12, 20M, 300B, 2T. */
bool tr_parse_large_count(const char *text, double *count, tr_error *error);

/* For files: "450 GB/s", in the fewest digits that tr_parse_quantity reads back exactly. */
char *tr_format_quantity(tr_arena *arena, double value, tr_dimension dimension);

/* For people: about four significant digits in the most readable unit, such as "1.374 ms". */
char *tr_format_rounded(tr_arena *arena, double value, tr_dimension dimension);
