#include "sim/engine/chips.h"

#include "model/base/integer.h"
#include "model/cost/interference.h"

const tr_priced_kernel *tr_chips_price(tr_chips *chips, const tr_kernel *kernel) {
  void **known = tr_map_at(&chips->prices, &kernel, sizeof kernel);
  if (*known)
    return *known;
  tr_priced_kernel *priced = *known = TR_NEW(chips->queue->arena, tr_priced_kernel);
  tr_demand demand = tr_kernel_demand(chips->chip, kernel);
  tr_grant grant = {demand.units, chips->chip->memory_bandwidth, chips->sustained};
  double lone_s = tr_kernel_body_s(chips->chip, kernel, &demand, grant);
  *priced = (tr_priced_kernel){
      kernel, demand, lone_s, tr_memory_dependence(chips->chip, kernel, &demand, chips->sustained)};
  return priced;
}

void tr_chips_account(const tr_chips *chips, tr_chip_state *state, tr_account account, int change) {
  state->spent_ps[state->charged] += chips->queue->now_ps - state->charged_ps;
  state->charged_ps = chips->queue->now_ps;
  state->open[account] += change;
  state->charged = TR_NO_ACCOUNT + 1;
  while (state->charged < TR_TRAFFIC_TIME && !state->open[state->charged])
    state->charged++;
}

void tr_chips_hold(tr_chips *chips, tr_chip_state *state, int64_t units) {
  state->held_units += units;
  if (units)
    tr_mark_chip_changed(chips, state);
}

/* Only a total that lasts counts towards the peak: the order within an instant must not matter. */
void tr_chips_allocate(const tr_chips *chips, tr_chip_state *state, int64_t bytes) {
  if (state->allocated_ps < chips->queue->now_ps)
    state->peak_bytes = tr_max(state->peak_bytes, state->memory_bytes);
  state->allocated_ps = chips->queue->now_ps;
  state->memory_bytes = tr_sum(state->memory_bytes, bytes);
}

void tr_chips_add(tr_chips *chips, tr_chip_state *state, tr_running_kernel *kernel) {
  int64_t now_ps = chips->queue->now_ps;
  tr_running_kernel **link = &state->kernels;
  bool goes_first = kernel->priced->kernel->kind == TR_KERNEL_EXCHANGE; /* as communication does */
  while (*link && !goes_first &&
         ((*link)->ready_ps < now_ps || (*link)->priority <= kernel->priority))
    link = &(*link)->next;
  kernel->next = *link;
  kernel->grant = (tr_grant){0};
  kernel->left = 1;
  kernel->ready_ps = now_ps;
  kernel->started_ps = -1;
  *link = kernel;
  tr_mark_chip_changed(chips, state);
}

/* Stops the kernel, and notes how far it has come. */
static void suspend(tr_chips *chips, tr_chip_state *state, tr_running_kernel *kernel) {
  if (!kernel->grant.units)
    return;
  int64_t ran_ps = chips->queue->now_ps - kernel->since_ps;
  kernel->left -= (double)ran_ps / kernel->body_ps;
  state->memory_bound_ps += kernel->priced->memory_dependence > 0.5 ? ran_ps : 0;
  tr_queue_cancel(&kernel->event);
  tr_chips_account(chips, state, kernel->priced->kernel->account, -1);
}

void tr_chips_remove(tr_chips *chips, tr_chip_state *state, tr_running_kernel *kernel) {
  tr_running_kernel **link = &state->kernels;
  while (*link != kernel)
    link = &(*link)->next;
  *link = kernel->next;
  suspend(chips, state, kernel);
  tr_mark_chip_changed(chips, state);
}

/* The same few grants recur in every layer of a model. */
static double body_s(tr_chips *chips, const tr_priced_kernel *priced, tr_grant grant) {
  if (grant.units == priced->demand.units &&
      grant.memory_bandwidth == chips->chip->memory_bandwidth)
    return priced->lone_s;
  struct {
    const tr_priced_kernel *priced;
    int64_t units;
    double memory_bandwidth;
  } key = {priced, grant.units, grant.memory_bandwidth};
  void **known = tr_map_at(&chips->prices, &key, sizeof key);
  if (!*known)
    *(double *)(*known = TR_NEW(chips->queue->arena, double)) =
        tr_kernel_body_s(chips->chip, priced->kernel, &priced->demand, grant);
  return *(double *)*known;
}

static void regrant(tr_chips *chips, tr_chip_state *state, tr_running_kernel *kernel,
                    tr_grant grant) {
  const tr_priced_kernel *priced = kernel->priced;
  double slowdown =
      tr_traffic_slowdown(chips->chip, priced->memory_dependence, (double)state->traffic_rate);
  if (grant.units == kernel->grant.units && slowdown == kernel->slowdown &&
      grant.memory_bandwidth == kernel->grant.memory_bandwidth)
    return;
  suspend(chips, state, kernel);
  kernel->grant = grant;
  kernel->slowdown = slowdown;
  if (!grant.units)
    return;
  kernel->body_ps = 1e12 * slowdown * body_s(chips, priced, grant);
  kernel->since_ps = chips->queue->now_ps;
  if (kernel->started_ps < 0)
    kernel->started_ps = kernel->since_ps;
  tr_queue_push(chips->queue, &kernel->event,
                tr_queue_after(chips->queue, kernel->left * kernel->body_ps));
  tr_chips_account(chips, state, priced->kernel->account, +1);
}

static int64_t take_units(const tr_running_kernel *kernel, int64_t *spare) {
  const tr_demand *demand = &kernel->priced->demand;
  int64_t units = *spare < demand->least_units ? 0 : tr_min(demand->units, *spare);
  *spare -= units;
  return units;
}

static void share_chip(tr_chips *chips, tr_chip_state *state) {
  int64_t available = tr_max(tr_chip_units(chips->chip) - state->held_units, 1), spare = available;
  for (const tr_running_kernel *kernel = state->kernels; kernel; kernel = kernel->next)
    take_units(kernel, &spare);
  double granted = (double)(available - spare), bandwidth = chips->chip->memory_bandwidth;
  spare = available;
  for (tr_running_kernel *kernel = state->kernels; kernel; kernel = kernel->next) {
    int64_t units = take_units(kernel, &spare);
    double share = units ? (double)units / granted : 0;
    regrant(chips, state, kernel, (tr_grant){units, share * bandwidth, chips->sustained});
  }
}

void tr_chips_settle(tr_chips *chips) {
  for (int64_t i = 0; i < chips->changed.count; i++) {
    chips->changed.items[i]->changed = false;
    share_chip(chips, chips->changed.items[i]);
  }
  chips->changed.count = 0;
}
