#include "sim/study/explore/nearest.h"

#include "model/base/integer.h"
#include "sim/study/explore/preparation.h"
#include "sim/study/explore/search.h"

/* If so many counts that divide the batch all fail, the ranks are not to blame. */
enum { MOST_SEARCHES = 24 };

static bool has_meshes(tr_arena *arena, const tr_question *open) {
  tr_layout root = tr_open_layout();
  tr_layouts meshes = {0};
  tr_error ignored;
  const tr_row *row = &open->row;
  return tr_integer(row, TR_RANKS) % (tr_size_of(row, TR_EP) * tr_size_of(row, TR_PP)) == 0 &&
         tr_list_layouts(arena, open, &root, TR_MESH_LEVEL, &meshes, &ignored) && meshes.count;
}

static bool has_layout(tr_arena *arena, tr_layout_problem problem, int64_t ranks) {
  tr_estimates found;
  tr_error ignored;
  problem.store = NULL;
  tr_set_integer(&problem.question.row, TR_RANKS, ranks);
  return tr_estimate_layouts(arena, &problem, 1, TR_FIND_ANY, &found, &ignored);
}

/* It looks up to twice the count, the fewer ranks first; 0 if it finds none. */
static int64_t find_nearest(tr_arena *scratch, const tr_layout_problem *problem, tr_question open) {
  int64_t asked = tr_integer(&open.row, TR_RANKS), searches = 0;
  for (int64_t turn = 2; turn < 2 * tr_max(asked, 8) && searches < MOST_SEARCHES; turn++) {
    int64_t ranks = asked + (turn % 2 ? turn / 2 : -turn / 2);
    tr_arena_reset(scratch);
    tr_set_integer(&open.row, TR_RANKS, ranks);
    if (ranks < 1 || ranks > tr_fields[TR_RANKS].most || !has_meshes(scratch, &open))
      continue;
    if (has_layout(scratch, *problem, ranks))
      return ranks;
    searches++;
  }
  return 0;
}

bool tr_name_nearest_ranks(tr_arena *arena, const tr_layout_problem *problem, tr_error *error) {
  tr_question open;
  tr_error cause = *error, ignored;
  bool may_fit;
  int ranks = tr_prepare_search(arena, problem, &open, &may_fit, &ignored)
                  ? (int)find_nearest(tr_arena_new(arena), problem, open)
                  : 0;
  return ranks && tr_impossible(error, "%s. The nearest rank count that has a layout is %d",
                                cause.message, ranks);
}
