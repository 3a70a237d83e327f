/* Weighs ways to run one training job against each other: which is the fastest, which the cheapest,
 * and where more chips stop paying. `explore` and the report both conclude with this. */
#pragma once

#include "sim/ops/question/field.h"

/* More chips pay while each doubling makes the run this many times as fast: the new half then does
 * at least half as much as the old. */
#define TR_LEAST_PAYING_GAIN 1.5

typedef struct {
  const char *hardware; /* the machine and its settings, in words */
  const tr_row *row;    /* the answer for the best layout, which fits */
} tr_offer;

/* Of one hardware that has several rank counts. */
typedef struct {
  const tr_offer *last_paying;
  const tr_offer *beyond; /* the larger one that comes closest to paying; NULL if there is none */
  double gain;            /* for each doubling: up to `beyond`, or else up to `last_paying` */
} tr_scaling_limit;

typedef struct {
  const tr_offer *fastest, *cheapest; /* the second is NULL unless all have a cost */
  TR_LIST(tr_scaling_limit) limits;
  TR_LIST(const char *) sentences;
} tr_verdict;

/* The offers, at least one, stand together by hardware, and within that by rising ranks. */
tr_verdict tr_weigh_offers(tr_arena *arena, const tr_offer *offers, int64_t count);

/* "1024 x h100-sxm". */
const char *tr_offer_words(tr_arena *arena, const tr_offer *offer);

/* Gives the fields of the 90% interval of time_us, days or cost; false for any other. */
bool tr_interval_fields(int field, tr_field_id *low, tr_field_id *high);

/* A real field, with its interval if the row has one: "23.3 (21.1 to 26)". */
const char *tr_interval_words(tr_arena *arena, const tr_row *row, tr_field_id field);
