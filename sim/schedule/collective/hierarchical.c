/* One ring for each digit of the rank: each level of the fabric, and each axis of a torus. It
 * reduce-scatters from the inside out, so that an outer ring carries only a rank's share, and
 * all-gathers from the outside in. A broadcast goes from the outside in, and a reduce back.
 *
 * On a torus with enough rings, each of several lanes takes the axes in another order with its own
 * part of the data, so that all axes are busy at once. */
#include "sim/schedule/collective/algorithm.h"

#include <math.h>

enum { MOST_DIGITS = TR_MAX_LEVELS * TR_MAX_DIMS };

typedef struct {
  int depth;                   /* the digits that have cut the data before this phase's own */
  const tr_callee *callees[2]; /* for a share of `rows`, and of one row more */
  int64_t rows;
} phase;

typedef struct hierarchy hierarchy;

typedef struct {
  tr_row_order order; /* the lane's rows, sorted so that every digit in turn cuts them evenly */
  const hierarchy *owner;
  tr_group digits[MOST_DIGITS];
  int64_t rows, offset; /* the offset is within each rank's block */
  int phase_count;
  phase phases[2 * MOST_DIGITS];
} lane;

struct hierarchy {
  tr_collective_plan base;
  int digit_count;
  lane *lanes;
};

/* The piece of tr_cut that holds `position`. */
static int64_t piece_holding(int64_t total, int64_t pieces, int64_t position) {
  int64_t size = total / pieces, in_longer = total % pieces * (size + 1);
  return position < in_longer ? position / (size + 1)
                              : total % pieces + (position - in_longer) / size;
}

static int64_t row_at(const tr_row_order *order, int64_t position) {
  const lane *l = (const lane *)order;
  int64_t total = l->rows, rank = 0;
  for (int d = 0; d < l->owner->digit_count; d++) {
    int64_t index = piece_holding(total, l->digits[d].size, position);
    tr_piece piece = tr_cut(total, l->digits[d].size, index);
    rank += index * l->digits[d].stride;
    position -= piece.start;
    total = piece.size;
  }
  return tr_block_of(&l->owner->base.plan, (int)rank).row + l->offset + position;
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const hierarchy *self = (const hierarchy *)plan;
  const lane *l = &self->lanes[at.stream];
  if (at.step >= l->phase_count)
    return false;
  const phase *p = &l->phases[at.step];
  tr_region share = tr_whole(plan, TR_DATA);
  if (tr_is_rooted(self->base.spec.kind)) { /* only the ranks in line with the root take part */
    if ((at.rank - self->base.spec.root) % l->digits[p->depth].stride)
      return true;
  } else {
    share.rows = l->rows;
    share.order = &l->order;
    for (int d = 0; d < p->depth; d++)
      share = tr_part(share, l->digits[d].size, tr_group_index(l->digits[d], at.rank));
  }
  return tr_call(batch, p->callees[share.rows - p->rows], &share, 1);
}

/* Adds the phase to the lane and to `estimate`. */
static bool add_phase(tr_site site, hierarchy *self, lane *l, int depth, tr_collective_kind kind,
                      tr_summary *estimate, tr_error *error) {
  tr_plan *plan = &self->base.plan;
  tr_group digit = l->digits[depth];
  tr_collective spec = self->base.spec;
  bool rooted = tr_is_rooted(kind);
  int64_t cuts = 1;
  for (int d = 0; d < depth && !rooted; d++)
    cuts *= l->digits[d].size;
  phase *p = &l->phases[l->phase_count++];
  *p = (phase){depth, .rows = l->rows / cuts};
  spec.kind = kind;
  spec.algorithm = TR_ALGORITHM_RING;
  spec.without_launch = true;
  spec.root = tr_group_index(digit, spec.root);
  spec.bytes /= (double)(cuts * plan->streams);
  if (rooted) {
    site.one_of = (tr_group){site.group.stride, digit.stride};
    site.caller = 0;
  }
  for (int extra = 0; extra <= (l->rows % cuts != 0); extra++) {
    spec.rows = p->rows + extra;
    p->callees[extra] = tr_add_collective(site, plan, digit, spec, error);
    if (!p->callees[extra])
      return false;
  }
  *estimate = tr_then(*estimate, p->callees[0]->plan->estimate);
  return true;
}

static bool add_phases(tr_site site, hierarchy *self, lane *l, tr_summary *estimate,
                       tr_error *error) {
  tr_collective_kind kind = self->base.spec.kind;
  bool rooted = tr_is_rooted(kind), built = true;
  int last = self->digit_count - 1, sides = kind == TR_ALL_REDUCE ? last : last + 1;
  for (int d = 0; d < sides && (tr_reduces_blocks(kind) || kind == TR_REDUCE); d++)
    built =
        built && add_phase(site, self, l, d, rooted ? kind : TR_REDUCE_SCATTER, estimate, error);
  if (kind == TR_ALL_REDUCE)
    built = built && add_phase(site, self, l, last, kind, estimate, error);
  for (int d = sides - 1; d >= 0 && (tr_gathers_blocks(kind) || kind == TR_BROADCAST); d--)
    built = built && add_phase(site, self, l, d, rooted ? kind : TR_ALL_GATHER, estimate, error);
  return built;
}

static tr_group nth_digit(const tr_digits *digits, int index) {
  int stride = 1;
  for (int d = 0; d < index; d++)
    stride *= digits->sizes[d];
  return (tr_group){stride, digits->sizes[index]};
}

/* Lane 0 takes the digits fastest first, as tr_cut deals out spare rows, and so takes those too. */
static void lay_out_lane(hierarchy *self, const tr_digits *digits, int index) {
  const tr_plan *plan = &self->base.plan;
  int64_t rows = plan->buffers[TR_DATA].rows, even = rows / plan->ranks / plan->streams;
  int64_t before = index ? index - 1 : plan->streams - 1;
  lane *l = &self->lanes[index];
  *l = (lane){{row_at},
              self,
              .offset = before * even,
              .rows = index ? even * plan->ranks : rows - before * even * plan->ranks};
  for (int depth = 0; depth < digits->count; depth++)
    l->digits[depth] = nth_digit(digits, (index + depth) % digits->count);
}

/* Lanes keep out of each other's way only on axes of one length. Else they queue on the longest. */
static double busiest_axis_s(const hierarchy *self) {
  double most_s = 0;
  for (int d = 0; d < self->digit_count; d++) {
    double busy_s = 0;
    for (const lane *l = self->lanes; l < self->lanes + self->base.plan.streams; l++)
      for (const phase *p = l->phases; p < l->phases + l->phase_count; p++)
        if (l->digits[p->depth].stride == self->lanes->digits[d].stride)
          busy_s += p->callees[0]->plan->estimate.time_s;
    most_s = fmax(most_s, busy_s);
  }
  return most_s;
}

const tr_collective_plan *tr_build_hierarchical(tr_site site, const tr_collective_plan *start,
                                                tr_error *error) {
  tr_collective_kind kind = start->spec.kind;
  if (kind == TR_ALL_TO_ALL || kind == TR_SENDRECV)
    return tr_decline_kind(start, error);
  tr_digits digits = tr_group_digits(site.cluster, site.group);
  if (digits.count < 2) {
    tr_impossible(error,
                  "algorithm: hierarchical needs ranks that fill two levels or torus axes evenly");
    return NULL;
  }
  hierarchy *self = TR_NEW(site.arena, hierarchy);
  *self = (hierarchy){*start, digits.count, TR_ARRAY(site.arena, lane, digits.count)};
  tr_plan *plan = &self->base.plan;
  plan->streams = 1;
  if (tr_site_tier(site) == site.cluster->tiers && !tr_is_rooted(kind)) {
    int rings = tr_count_rings(site, start);
    self->base.spec.rings = (int)tr_min(rings, 2); /* an axis has two directions */
    plan->streams = (int)tr_min(tr_ceil_div(rings, 2), digits.count);
  }
  plan->emit = emit;
  plan->preserved_by = tr_is_rooted(kind) ? NULL : tr_any_shift;
  tr_summary lanes = {0};
  for (int i = 0; i < plan->streams; i++) {
    tr_summary estimate = {0};
    lay_out_lane(self, &digits, i);
    if (!add_phases(site, self, &self->lanes[i], &estimate, error))
      return NULL;
    lanes = tr_beside(lanes, estimate);
  }
  lanes.time_s = fmax(lanes.time_s, busiest_axis_s(self));
  self->base.spec.rings = start->spec.rings;
  plan->estimate = tr_then(tr_estimate_launch(site, plan), lanes);
  return &self->base;
}
