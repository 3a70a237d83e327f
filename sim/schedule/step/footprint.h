/* What some work does to a rank's memory, in a form that adds up. */
#pragma once

enum { TR_ALL_BYTES, TR_ACTIVATION_BYTES, TR_LEDGERS };

typedef struct {
  double net[TR_LEDGERS];  /* taken less freed */
  double peak[TR_LEDGERS]; /* above the level at its start */
} tr_footprint;

/* Adds `next` to the end of `sum`. */
static inline void tr_add_footprint(tr_footprint *sum, const tr_footprint *next) {
  for (int ledger = 0; ledger < TR_LEDGERS; ledger++) {
    double peak = sum->net[ledger] + next->peak[ledger];
    sum->peak[ledger] = peak > sum->peak[ledger] ? peak : sum->peak[ledger];
    sum->net[ledger] += next->net[ledger];
  }
}

static inline tr_footprint tr_repeat_footprint(tr_footprint once, double times) {
  for (int ledger = 0; ledger < TR_LEDGERS; ledger++) {
    once.peak[ledger] += once.net[ledger] > 0 ? (times - 1) * once.net[ledger] : 0;
    once.net[ledger] *= times;
  }
  return once;
}
