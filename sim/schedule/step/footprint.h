/* What some work does to a rank's memory, in a form that adds up. */
#pragma once

enum { TR_ALL_BYTES, TR_ACTIVATION_BYTES, TR_LEDGERS };

typedef struct {
  double net[TR_LEDGERS];  /* taken less freed */
  double peak[TR_LEDGERS]; /* above the level at its start */
} tr_footprint;

/* Adds `next`, so many times over, to the end of `sum`. */
static inline void tr_add_footprint(tr_footprint *sum, const tr_footprint *next, double times) {
  for (int ledger = 0; ledger < TR_LEDGERS; ledger++) {
    double growth = next->net[ledger] > 0 ? (times - 1) * next->net[ledger] : 0;
    double peak = sum->net[ledger] + growth + next->peak[ledger];
    sum->peak[ledger] = peak > sum->peak[ledger] ? peak : sum->peak[ledger];
    sum->net[ledger] += times * next->net[ledger];
  }
}
