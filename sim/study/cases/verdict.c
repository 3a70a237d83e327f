#include "sim/study/cases/verdict.h"

#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/axis.h"

#include <math.h>
#include <string.h>

/* With or without an interval, a lead this small means nothing. */
static const double least_lead = 1.03;

/* ---- Words */

bool tr_interval_fields(int field, tr_field_id *low, tr_field_id *high) {
  static const tr_field_id ranges[][3] = {{TR_TIME_US, TR_LOW_US, TR_HIGH_US},
                                          {TR_DAYS, TR_LOW_DAYS, TR_HIGH_DAYS},
                                          {TR_COST, TR_LOW_COST, TR_HIGH_COST}};
  for (int i = 0; i < TR_COUNT(ranges); i++)
    if ((int)ranges[i][0] == field) {
      *low = ranges[i][1];
      *high = ranges[i][2];
      return true;
    }
  return false;
}

static const char *amount(tr_arena *arena, const tr_row *row, tr_field_id field) {
  double value = tr_real(row, field);
  return value >= 1e4 && value < 999500 && !tr_fields[field].unit
             ? tr_format(arena, "%.3gk", value / 1e3)
             : tr_amount(arena, value, tr_fields[field].unit, 3);
}

static const char *with_interval(tr_arena *arena, const tr_row *row, tr_field_id field,
                                 const char *noun) {
  tr_field_id low, high;
  const char *middle = tr_format(arena, "%s%s", amount(arena, row, field), noun);
  return tr_interval_fields((int)field, &low, &high) && tr_has(row, low) && tr_has(row, high)
             ? tr_format(arena, "%s (%s to %s)", middle, amount(arena, row, low),
                         amount(arena, row, high))
             : middle;
}

const char *tr_interval_words(tr_arena *arena, const tr_row *row, tr_field_id field) {
  return with_interval(arena, row, field, "");
}

const char *tr_offer_words(tr_arena *arena, const tr_offer *offer) {
  return tr_format(arena, "%d x %s", tr_int(offer->row, TR_RANKS), offer->hardware);
}

static const char *outcome_words(tr_arena *arena, const tr_row *row) {
  if (!tr_has(row, TR_DAYS))
    return with_interval(arena, row, TR_TIME_US, " a step");
  const char *days = with_interval(arena, row, TR_DAYS, " days");
  return tr_has(row, TR_COST)
             ? tr_format(arena, "%s, at a cost of %s", days, tr_interval_words(arena, row, TR_COST))
             : days;
}

/* ---- The winners */

typedef double measure(const tr_offer *offer); /* less is better */

static double seconds_a_token(const tr_offer *offer) {
  const tr_row *row = offer->row;
  return 1 /
         (tr_real(row, TR_TOKENS_PER_S) * (tr_has(row, TR_GOODPUT) ? tr_real(row, TR_GOODPUT) : 1));
}

static double cost_of(const tr_offer *offer) {
  return tr_real(offer->row, TR_COST);
}

static bool same_hardware(const tr_offer *a, const tr_offer *b) {
  return strcmp(a->hardware, b->hardware) == 0;
}

typedef struct {
  tr_arena *arena;
  const tr_offer *first, *end;
  tr_verdict verdict;
} judge;

/* Leaves out the hardware of `apart_from`, if that is not NULL. */
static const tr_offer *best_by(const judge *j, measure *of, const tr_offer *apart_from) {
  const tr_offer *best = NULL;
  for (const tr_offer *offer = j->first; offer < j->end; offer++)
    if (!(apart_from && same_hardware(offer, apart_from)) && (!best || of(offer) < of(best)))
      best = offer;
  return best;
}

/* An end of the interval, over the prediction; 1 without an interval. */
static double spread(const tr_offer *offer, tr_field_id end) {
  return tr_has(offer->row, end) ? tr_real(offer->row, end) / tr_real(offer->row, TR_TIME_US) : 1;
}

static void say(judge *j, const char *sentence) {
  *TR_PUSH(j->arena, &j->verdict.sentences) = sentence;
}

static void name_rival(judge *j, measure *of, const tr_offer *winner, const char *verb,
                       const char *worse) {
  const tr_offer *rival = best_by(j, of, winner);
  if (!rival || !(of(winner) > 0))
    return;
  double lead = of(rival) / of(winner);
  bool is_close = lead < least_lead || lead * spread(rival, TR_LOW_US) < spread(winner, TR_HIGH_US);
  say(j, tr_format(j->arena, "The best on other hardware, %s, %s %.*f%% %s%s.",
                   tr_offer_words(j->arena, rival), verb, lead < 1.1, 100 * (lead - 1), worse,
                   is_close ? ", which is within the model's error" : ""));
}

static void name_winners(judge *j) {
  tr_verdict *verdict = &j->verdict;
  bool all_cost = true;
  for (const tr_offer *offer = j->first; offer < j->end; offer++)
    all_cost = all_cost && tr_has(offer->row, TR_COST);
  verdict->fastest = best_by(j, seconds_a_token, NULL);
  verdict->cheapest = all_cost ? best_by(j, cost_of, NULL) : NULL;
  const char *offer = tr_offer_words(j->arena, verdict->fastest);
  const char *outcome = outcome_words(j->arena, verdict->fastest->row);
  if (j->end - j->first == 1) {
    say(j, tr_format(j->arena, "On %s it takes %s.", offer, outcome));
    return;
  }
  say(j, tr_format(j->arena, "The fastest%s is %s: %s.",
                   verdict->cheapest == verdict->fastest ? ", and the cheapest," : "", offer,
                   outcome));
  name_rival(j, seconds_a_token, verdict->fastest, "takes", "longer");
  if (!verdict->cheapest || verdict->cheapest == verdict->fastest)
    return;
  say(j, tr_format(j->arena, "The cheapest is %s: %s.", tr_offer_words(j->arena, verdict->cheapest),
                   outcome_words(j->arena, verdict->cheapest->row)));
  name_rival(j, cost_of, verdict->cheapest, "costs", "more");
}

/* ---- Scaling */

static double gain_a_doubling(const tr_offer *from, const tr_offer *to) {
  double doublings = log2((double)tr_int(to->row, TR_RANKS) / tr_int(from->row, TR_RANKS));
  return pow(seconds_a_token(from) / seconds_a_token(to), 1 / doublings);
}

/* Each count is held against the last that paid, so that one awkward count hides no larger one. */
static tr_scaling_limit find_limit(const tr_offer *first, const tr_offer *end) {
  tr_scaling_limit limit = {first};
  for (const tr_offer *next = first + 1; next < end; next++) {
    double gain = gain_a_doubling(limit.last_paying, next);
    if (gain >= TR_LEAST_PAYING_GAIN)
      limit = (tr_scaling_limit){next, NULL, gain};
    else if (!limit.beyond || gain > limit.gain)
      limit = (tr_scaling_limit){limit.last_paying, next, gain};
  }
  return limit;
}

static void name_limits(judge *j) {
  tr_string paying = {j->arena};
  for (const tr_offer *first = j->first, *end = first; first < j->end; first = end) {
    while (end < j->end && same_hardware(first, end))
      end++;
    if (end - first == 1)
      continue;
    tr_scaling_limit limit = *TR_PUSH(j->arena, &j->verdict.limits) = find_limit(first, end);
    const char *last = tr_offer_words(j->arena, limit.last_paying);
    if (limit.beyond)
      say(j, tr_format(j->arena,
                       "More chips stop paying after %s: from there to %d, each doubling makes the "
                       "run %.2f times as fast.",
                       last, tr_int(limit.beyond->row, TR_RANKS), limit.gain));
    else
      tr_concat(&paying, "%s%s", paying.length ? "; " : "", last);
  }
  if (paying.length)
    say(j,
        tr_format(j->arena, "More chips still pay, by at least %g times for each doubling, at %s.",
                  TR_LEAST_PAYING_GAIN, paying.bytes));
}

tr_verdict tr_weigh_offers(tr_arena *arena, const tr_offer *offers, int64_t count) {
  judge j = {arena, offers, offers + count};
  name_winners(&j);
  name_limits(&j);
  return j.verdict;
}
