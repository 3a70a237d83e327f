/* Work, as an estimate sees it: its time by account, its traffic, and how much it would slow down
 * if a collective beside it took cores, memory bandwidth or links. */
#pragma once

#include "sim/schedule/contention.h"

/* A collective that runs beside some work holds some of the chip's units. The work is priced at a
 * few such counts, since waves make the loss anything but linear. */
enum { TR_CROWDS = 4 };

typedef struct {
  double time_s, spent_s[TR_ACCOUNT_COUNT];
  double messages, received_bytes; /* of a rank */
  double kernels;
  int64_t exchange_units;       /* the most that a kernel which serves a transfer holds */
  double crowding_s[TR_CROWDS]; /* the further time, if so many units were held throughout */
  double memory_bound_s;        /* the time that stretches as memory bandwidth is taken away */
  double link_s[TR_MAX_LEVELS]; /* for which it keeps a rank's links on each tier busy */
  double exposed_link_s[TR_MAX_LEVELS]; /* of that, while nothing computes */
} tr_work;

void tr_add_work(tr_work *sum, const tr_work *part, double times);
tr_summary tr_work_summary(const tr_work *work);

/* One kernel, whose time goes to its own account. */
void tr_charge_kernel(tr_work *work, tr_site site, const tr_kernel *kernel);

/* A call of the plan on the site's groups. */
void tr_charge_plan(tr_work *work, tr_site site, const tr_plan *plan, tr_account compute,
                    tr_account traffic);

/* The share of its time in which it is past its launch, and so takes anything at all. */
double tr_flowing_share(tr_neighbour neighbour);

/* What the work's kernels lose if the neighbour runs throughout. */
double tr_slower_kernels_s(const tr_machine *machine, const tr_work *work, tr_neighbour neighbour);

/* Spreads that time over the accounts of compute. */
void tr_stretch_compute(tr_work *work, double further_s);

/* Of a rank's links on this tier alone. */
double tr_tier_bandwidth(const tr_cluster *cluster, int tier);
