#include "model/layout/parallel.h"

#include "model/base/invariant.h"

#include <assert.h>
#include <inttypes.h>
#include <stddef.h>

const char *const tr_rank_order_names[] = {"tp-dp-pp", "tp-pp-dp", NULL};
TR_ASSERT_NAMES(tr_rank_order_names, TR_TP_PP_DP);

static tr_group digit(int stride, int size) {
  return size > 1 ? (tr_group){stride, size} : TR_ALONE;
}

bool tr_make_parallel_groups(int world, int pipeline, int tensor, tr_rank_order order,
                             tr_parallel_groups *groups, tr_error *error) {
  assert(world >= 1 && pipeline >= 1 && tensor >= 1);
  int64_t replica = (int64_t)pipeline * tensor;
  if (world % replica)
    return tr_impossible(error,
                         "pipeline size %d times tensor size %d must divide the %d ranks; change "
                         "a size, or use a multiple of %" PRId64 " ranks",
                         pipeline, tensor, world, replica);
  int data = (int)(world / replica);
  *groups = (tr_parallel_groups){
      .data = digit(order == TR_TP_DP_PP ? tensor : tensor * pipeline, data),
      .pipeline = digit(order == TR_TP_DP_PP ? tensor * data : tensor, pipeline),
      .tensor = digit(1, tensor),
  };
  return true;
}
