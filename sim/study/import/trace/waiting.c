/* Who waits for whom. The ranks of a group make its calls in one order, and leave each together. So
 * the rank whose kernel was the shortest came last, and the others' excess is waiting. Only
 * durations are compared, since the clocks of different hosts are not aligned. */
#include "model/base/text.h"
#include "sim/study/import/trace/profile.h"

#include <assert.h>
#include <string.h>

typedef struct {
  float least_us, sum_us; /* over the members */
  int last;               /* the member that came last, among the profile's ranks */
} shared_call;

typedef struct {
  int index; /* among the profile's ranks */
  int64_t calls;
  uint64_t digest; /* of what they did */
  double total_us;
} member;

typedef struct tr_traced_group {
  TR_LIST(shared_call) calls;
  TR_LIST(member) members;
} group;

/* A rank that was traced twice, at different steps, joins different groups each time. */
static group *group_named(tr_profile *p, const char *name) {
  assert(p->ranks.count);
  const tr_activity *own = &p->ranks.items[p->ranks.count - 1];
  int earlier = 0;
  for (const tr_activity *other = p->ranks.items; other < own; other++)
    earlier += other->rank == own->rank;
  const char *key = tr_format(p->arena, "%d %s", earlier, name);
  group **found = (group **)tr_map_at(&p->group_index, key, strlen(key));
  if (!*found)
    *TR_PUSH(p->arena, &p->groups) = *found = TR_NEW(p->arena, group);
  return *found;
}

static void add_call(tr_profile *p, group *g, const char *op, float time_us) {
  int index = (int)p->ranks.count - 1;
  if (!g->members.count || g->members.items[g->members.count - 1].index != index)
    *TR_PUSH(p->arena, &g->members) = (member){index};
  member *own = &g->members.items[g->members.count - 1];
  if (own->calls == g->calls.count)
    *TR_PUSH(p->arena, &g->calls) = (shared_call){time_us, 0, index};
  shared_call *call = &g->calls.items[own->calls++];
  if (time_us < call->least_us)
    *call = (shared_call){time_us, call->sum_us, index};
  call->sum_us += time_us;
  own->total_us += time_us;
  own->digest = tr_hash(own->digest, op, strlen(op));
}

void tr_match_collectives(tr_profile *p, const tr_recording *r) {
  group **groups = TR_ARRAY(r->arena, group *, r->shapes.count);
  for (const tr_traced_kernel *k = r->kernels.items; k < r->kernels.items + r->kernels.count; k++) {
    const tr_traced_shape *shape = tr_collective_of(r, k);
    if (!shape || !shape->call.work.op || !*shape->group || k->caller == TR_UNLAUNCHED)
      continue;
    group **own = &groups[shape - r->shapes.items];
    *own = *own ? *own : group_named(p, shape->group);
    add_call(p, *own, shape->call.work.op, k->duration_ns / 1e3F);
  }
}

/* Ranks whose traces begin or end at different calls cannot be matched. */
static bool is_matched(const group *g) {
  for (int64_t i = 1; i < g->members.count; i++)
    if (g->members.items[i].digest != g->members.items[0].digest)
      return false;
  return g->members.count > 1;
}

static void attribute(tr_activity *ranks, const group *g) {
  double transfer_us = 0;
  for (const shared_call *call = g->calls.items; call < g->calls.items + g->calls.count; call++) {
    transfer_us += call->least_us;
    ranks[call->last].delayed_us += call->sum_us - (double)g->members.count * call->least_us;
  }
  for (int64_t i = 0; i < g->members.count; i++)
    ranks[g->members.items[i].index].waited_us += g->members.items[i].total_us - transfer_us;
}

void tr_attribute_waiting(tr_profile *p) {
  for (int64_t i = 0; i < p->groups.count; i++)
    if (is_matched(p->groups.items[i]))
      attribute(p->ranks.items, p->groups.items[i]);
}
