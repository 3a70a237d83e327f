/* The passes of all stages, sorted so that each comes after the one before it on its stage and
 * after those that send its inputs. That depends on no price, so one sort serves every replay of a
 * pipeline's order, and a replay is one loop that never asks who can go next. */
#pragma once

#include "sim/schedule/step/lowering.h"

typedef struct tr_sorted_pass {
  int kind;
  /* By half, where it has a message: the mailbox that holds this from its sending to its use. */
  int inputs[2], outputs[2];
  unsigned char gathers[TR_WHENS], sums[TR_WHENS]; /* as in tr_data_duties, under each policy */
  bool is_near_an_end; /* under TR_ONCE it has duties, or a pass that it may prefetch for has */
  int next;            /* how far on its stage's next pass lies; 0 if there is none */
} tr_sorted_pass;

typedef struct {
  const tr_sorted_pass *passes;
  int64_t count;
  const tr_sorted_pass **firsts; /* by stage */
  int mailboxes;
} tr_sorted_passes;

/* Of the lowering's order, from the site's memo. */
const tr_sorted_passes *tr_sort_passes(const tr_lowering *lowering);

/* How many passes two orders of one step start with that are alike, and look ahead to the same. */
int64_t tr_count_shared_passes(const tr_lowering *a, const tr_lowering *b);

static inline const tr_sorted_pass *tr_pass_after(const tr_sorted_pass *pass) {
  return pass->next ? pass + pass->next : NULL;
}
