/* What to measure next, when a step's time is all that is known. A slow chip, a slow network, a
 * slow host and a slow rank all look the same in it. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/diagnose/diagnosis.h"

#include <inttypes.h>
#include <string.h>

#define SUGGEST(...) (*TR_PUSH(arena, &found->measurements) = tr_format(arena, __VA_ARGS__))

static void suggest_trace(tr_arena *arena, tr_diagnosis *found) {
  const char *flags = found->run->problem.framework->profiler;
  SUGGEST("A trace tells kernels, traffic and the host apart, and those of several ranks show a "
          "slow one. Record it with `%s`, and give it to diagnose beside the log.",
          flags ? flags : "torch.profiler.profile(record_shapes=True)");
}

static void suggest_network_test(tr_arena *arena, tr_diagnosis *found) {
  tr_row asked = {0}, answer;
  tr_set_text(&asked, TR_OP, "all_reduce");
  tr_set_text(&asked, TR_FIDELITY, "estimate");
  tr_set_integer(&asked, TR_BYTES, 1 << 30);
  asked.values[TR_RANKS] = found->asked.values[TR_RANKS];
  asked.values[TR_RANKS_PER_NODE] = found->asked.values[TR_RANKS_PER_NODE];
  if (tr_int(&asked, TR_RANKS) > 1 &&
      tr_ask_on_run_machine(arena, found->run, &asked, &answer, &(tr_error){0}))
    SUGGEST("The network: nccl-tests' `all_reduce_perf -b 1G -e 1G` on the job's %d ranks should "
            "show a busbw of %.0f GB/s.",
            tr_int(&asked, TR_RANKS), tr_real(&answer, TR_BUSBW_GBPS));
}

/* The first of a rank's GEMMs in the MLP. */
static void suggest_gemm_test(tr_arena *arena, tr_diagnosis *found) {
  const tr_row *own = &found->answer;
  tr_row asked = {0}, answer;
  tr_set_text(&asked, TR_OP, "gemm");
  tr_set_integer(&asked, TR_M,
                 tr_ceil_div(tr_integer(own, TR_MICROBATCH) * tr_integer(own, TR_SEQ),
                             tr_size_of(own, TR_CP)));
  tr_set_integer(&asked, TR_N, tr_ceil_div(tr_integer(own, TR_FFN), tr_size_of(own, TR_TP)));
  tr_set_integer(&asked, TR_K, tr_integer(own, TR_HIDDEN));
  if (tr_ask_on_run_machine(arena, found->run, &asked, &answer, &(tr_error){0}))
    SUGGEST("The chips: `tilerank-probe %" PRId64 "x%" PRId64 "x%" PRId64
            "` should take %s on each. One that is throttled by its power limit or its temperature "
            "holds back all.",
            tr_integer(&asked, TR_M), tr_integer(&asked, TR_N), tr_integer(&asked, TR_K),
            tr_time_words(arena, tr_real(&answer, TR_TIME_US)));
}

void tr_suggest_measurements(tr_arena *arena, tr_diagnosis *found) {
  suggest_trace(arena, found);
  if (tr_compare_with_interval(found) <= 0)
    return;
  suggest_network_test(arena, found);
  suggest_gemm_test(arena, found);
}
