#include "sim/schedule/experts/reach.h"

#include "model/base/integer.h"
#include "model/base/random.h"

#include <assert.h>

/* chances[nodes * width + ranks] is that of having reached so many after `picked` choices. Going
 * from the highest counts down lets one table serve before and after the next choice. */
static void pick_one_more(tr_router_shape shape, int picked, double *chances, int64_t width) {
  double on_node = (double)shape.experts / shape.nodes, on_rank = on_node / shape.ranks_per_node;
  for (int64_t nodes = tr_min(picked, shape.node_limit); nodes >= 0; nodes--)
    for (int64_t ranks = tr_min(picked, nodes * shape.ranks_per_node); ranks >= nodes; ranks--) {
      double *here = &chances[nodes * width + ranks];
      if (*here <= 0)
        continue;
      double on_old_ranks = (double)ranks * on_rank - picked;
      double on_old_nodes = (double)nodes * on_node - (double)ranks * on_rank;
      double on_new_nodes = nodes < shape.node_limit ? shape.experts - (double)nodes * on_node : 0;
      double each = *here / (on_old_ranks + on_old_nodes + on_new_nodes);
      here[0] = each * on_old_ranks;
      here[1] += each * on_old_nodes;
      here[width + 1] += each * on_new_nodes;
    }
}

tr_reach tr_expected_reach(tr_arena *arena, tr_router_shape shape) {
  assert(shape.node_limit >= 1 && shape.node_limit <= shape.nodes);
  assert(shape.top_k <= shape.experts / shape.nodes * shape.node_limit);
  int64_t width = shape.top_k + 1, cells = (tr_min(shape.top_k, shape.node_limit) + 2) * width;
  double *chances = TR_ARRAY(arena, double, cells);
  chances[0] = 1;
  for (int picked = 0; picked < shape.top_k; picked++)
    pick_one_more(shape, picked, chances, width);
  tr_reach reach = {0};
  for (int64_t cell = 0; cell < cells; cell++) {
    int64_t nodes = cell / width, ranks = cell % width;
    reach.nodes += chances[cell] * (double)nodes;
    reach.ranks += chances[cell] * (double)ranks;
  }
  return reach;
}

/* Is one of the experts in the same run of `run` as this one? */
static bool shares_run(const int *experts, int count, int expert, int run) {
  for (int i = 0; i < count; i++)
    if (experts[i] / run == expert / run)
      return true;
  return false;
}

void tr_draw_ranks(tr_router_shape shape, uint64_t *seed, int *ranks) {
  assert(shape.experts % (shape.nodes * shape.ranks_per_node) == 0);
  assert(shape.top_k <= shape.experts / shape.nodes * shape.node_limit);
  int *experts = ranks, on_node = shape.experts / shape.nodes;
  for (int picked = 0, nodes = 0; picked < shape.top_k;) {
    int expert = (int)tr_random_between(seed, 0, shape.experts - 1);
    bool new_node = !shares_run(experts, picked, expert, on_node);
    if (shares_run(experts, picked, expert, 1) || nodes + new_node > shape.node_limit)
      continue;
    nodes += new_node;
    experts[picked++] = expert;
  }
  for (int i = 0; i < shape.top_k; i++)
    ranks[i] = experts[i] / (on_node / shape.ranks_per_node);
}
