/* The table of dispatchers, and the plain one. */
#include "sim/schedule/experts/dispatch.h"

#include "model/base/invariant.h"
#include "sim/schedule/collective/collective.h"
#include "sim/schedule/experts/deduplicated.h"

#include <math.h>

const char *const tr_dispatcher_names[] = {"auto", "all_to_all", "deduplicated", NULL};
TR_ASSERT_NAMES(tr_dispatcher_names, TR_DISPATCHER_COUNT - 1);

/* Either way, tokens x top_k rows, of which each rank gets an equal block. */
static bool build_all_to_all(tr_site site, tr_dispatch_plan *made, tr_error *error) {
  const tr_dispatch *spec = &made->spec;
  double rows = (double)(spec->tokens * spec->top_k) * spec->imbalance;
  double row_bytes = (double)spec->hidden * spec->element_bytes;
  tr_collective exchange = {TR_ALL_TO_ALL, (int64_t)ceil(rows), (int64_t)ceil(row_bytes), 1,
                            .bytes = rows * row_bytes};
  made->plan = (const tr_plan *)tr_plan_collective(site, exchange, error);
  made->bound_s = tr_collective_bound_s(site, TR_ALL_TO_ALL, exchange.bytes);
  return made->plan;
}

static bool (*const builders[TR_DISPATCHER_COUNT])(tr_site, tr_dispatch_plan *, tr_error *) = {
    [TR_DISPATCHER_ALL_TO_ALL] = build_all_to_all,
    [TR_DISPATCHER_DEDUPLICATED] = tr_build_deduplicated,
};

bool tr_check_experts(int experts, int top_k, const char *field, int ranks, tr_error *error) {
  if (top_k > experts)
    return tr_impossible(error, "top_k: a token cannot go to %d of %d experts", top_k, experts);
  return experts % ranks == 0 ||
         tr_impossible(error, "%s %d does not divide the %d experts; change it", field, ranks,
                       experts);
}

bool tr_check_expert_tp(int expert_ffn, int expert_tp, tr_error *error) {
  return expert_ffn % expert_tp == 0 ||
         tr_impossible(error, "expert_tp %d does not divide expert_ffn %d; change it", expert_tp,
                       expert_ffn);
}

const tr_dispatch_plan *tr_plan_dispatch(tr_site site, tr_dispatch spec, tr_error *error) {
  if (!tr_check_experts(spec.experts, spec.top_k, "ranks", site.group.size, error))
    return NULL;
  spec.imbalance = fmax(spec.imbalance, 1);
  const tr_dispatch_plan *fastest = NULL;
  for (tr_dispatcher each = TR_DISPATCHER_AUTO + 1; each < TR_DISPATCHER_COUNT; each++) {
    if (spec.dispatcher != TR_DISPATCHER_AUTO && spec.dispatcher != each)
      continue;
    tr_dispatch_plan *made = TR_NEW(site.arena, tr_dispatch_plan);
    made->spec = spec;
    made->spec.dispatcher = each;
    if (builders[each](site, made, error) &&
        (!fastest || made->plan->estimate.time_s < fastest->plan->estimate.time_s))
      fastest = made;
  }
  return fastest;
}
