#include "model/machine/fold.h"

#include "model/base/integer.h"

enum { MOST_DIVISORS = 240 }; /* of any number up to TR_MAX_RANKS */

bool tr_axis_avoids(tr_group axis, tr_group group) {
  return group.size == 1 || group.stride % (axis.stride * axis.size) == 0 ||
         axis.stride % ((int64_t)group.stride * group.size) == 0;
}

bool tr_axis_inside(tr_group axis, tr_group group, tr_group *inner) {
  *inner = (tr_group){axis.stride / group.stride, axis.size};
  return axis.stride % group.stride == 0 && group.size % (inner->stride * inner->size) == 0;
}

/* Does the shift map each aligned block of `span` ranks on to such a block? */
static bool keeps_blocks(tr_group axis, int64_t span) {
  return span % ((int64_t)axis.stride * axis.size) == 0 || axis.stride % span == 0;
}

/* Does it leave the digit alone, or turn it round as a whole? */
static bool avoids_or_rotates(tr_group axis, tr_group digit, bool may_rotate) {
  tr_group inner;
  return tr_axis_avoids(axis, digit) || (may_rotate && tr_axis_inside(axis, digit, &inner) &&
                                         inner.stride * inner.size == digit.size);
}

static bool keeps_ports(const tr_tier *tier, tr_group axis) {
  int sharing = tier->level->ranks_per_port, scope = tr_port_scope(tier);
  if (sharing >= scope || axis.stride % scope == 0)
    return true;
  return keeps_blocks(axis, sharing) && (scope % sharing == 0 || axis.stride % sharing != 0);
}

static bool keeps_tier(const tr_tier *tier, tr_group axis) {
  if (!keeps_blocks(axis, tier->span))
    return false;
  if (tier->level->topology == TR_SWITCH)
    return keeps_ports(tier, axis);
  if (!tier->dim_count)
    return avoids_or_rotates(axis, (tr_group){tier->span, tier->used},
                             tier->level->topology == TR_FULL_MESH);
  if (tr_axis_avoids(axis, (tr_group){tier->span, tier->used}))
    return true;
  int64_t stride = tier->span;
  for (int d = 0; d < tier->dim_count; stride *= tier->dims[d++].extent)
    if (stride <= TR_MAX_RANKS &&
        !avoids_or_rotates(axis, (tr_group){(int)stride, tier->dims[d].extent},
                           tier->dims[d].wraps))
      return false;
  return true;
}

static bool keeps_fabric(const tr_cluster *cluster, tr_group axis) {
  for (int i = 0; i < cluster->tier_count; i++)
    if (!keeps_tier(&cluster->tiers[i], axis))
      return false;
  return true;
}

static int list_divisors(int n, int *divisors) {
  int count = 0;
  for (int d = 1; d * d <= n; d++)
    if (n % d == 0)
      divisors[count++] = d;
  for (int i = count - 1; i >= 0; i--)
    if (divisors[i] * divisors[i] != n)
      divisors[count++] = n / divisors[i];
  return count;
}

/* Disjoint axes lie on a chain of divisors of the rank count. This finds the best chain: step i
 * holds the largest factor among the digits below divisor i. */
tr_fold tr_choose_fold(const tr_cluster *cluster, tr_shift_test *preserves, const void *work) {
  int divisors[MOST_DIVISORS], count = list_divisors(cluster->ranks, divisors);
  struct {
    int factor, from;
    bool folds; /* the digit between divisor `from` and this one */
  } best[MOST_DIVISORS] = {{1}};
  for (int top = 1; top < count; top++)
    for (int from = 0; from < top; from++) {
      tr_group axis = {divisors[from], divisors[top] / divisors[from]};
      if (divisors[top] % axis.stride || best[from].factor * axis.size <= best[top].factor)
        continue;
      bool folds = keeps_fabric(cluster, axis) && preserves(work, axis);
      int factor = best[from].factor * (folds ? axis.size : 1);
      if (factor > best[top].factor) {
        best[top].factor = factor;
        best[top].from = from;
        best[top].folds = folds;
      }
    }
  tr_fold fold = TR_UNFOLDED;
  for (int top = count - 1; top > 0; top = best[top].from)
    if (best[top].folds) {
      int stride = divisors[best[top].from];
      fold.axes[fold.count++] = (tr_group){stride, divisors[top] / stride};
      fold.factor *= divisors[top] / stride;
    }
  return fold;
}

int tr_fold_slot(const tr_fold *fold, int rank) {
  for (int i = 0; i < fold->count; i++) {
    tr_group axis = fold->axes[i];
    rank = rank / (axis.stride * axis.size) * axis.stride + rank % axis.stride;
  }
  return rank;
}

int tr_fold_rank(const tr_fold *fold, int slot) {
  for (int i = fold->count - 1; i >= 0; i--) {
    tr_group axis = fold->axes[i];
    slot = slot / axis.stride * axis.stride * axis.size + slot % axis.stride;
  }
  return slot;
}

int tr_fold_factor_within(const tr_fold *fold, int span) {
  int factor = 1;
  for (int i = 0; i < fold->count; i++)
    if (fold->axes[i].stride < span)
      factor *= fold->axes[i].size;
  return factor;
}
