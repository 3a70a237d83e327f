#include "sim/study/import/trace/profile.h"

#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/cells.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static const char *const omissions[TR_OMISSION_COUNT] = {
    [TR_NO_LAUNCH] = "with no launch, as they were queued before the recording began",
    [TR_IN_GRAPH] = "replayed from a graph, which records no shapes",
    [TR_NO_SHAPE] = "with no shape, for want of record_shapes=True (in Megatron-LM, "
                    "--pytorch-profiler-collect-shapes) or of an operator that tilerank knows",
    [TR_NO_FORWARD] = "of a backward pass whose forward pass was not recorded",
    [TR_ODD_TYPE] = "of a type that tilerank lacks, such as TF32",
    [TR_BATCHED] = "of batched products, which are no single GEMM",
    [TR_IN_PIECES] = "of linear modules whose GEMMs ran in pieces, or not all of them",
    [TR_UNEVEN] = "on sequences or blocks of unequal length",
    [TR_NO_GROUP] = "of collectives whose group is not recorded, and which --ranks can give",
    [TR_POINT_TO_POINT] = "that send or receive, and so mostly wait",
    [TR_ODD_TRAFFIC] = "of collectives that bypass NCCL, or that tilerank lacks",
    [TR_NO_OP] = "that are no GEMM, attention or collective",
};

tr_profile *tr_profile_new(tr_arena *arena, int group_ranks, int ranks_per_node) {
  tr_profile *profile = TR_NEW(arena, tr_profile);
  *profile = (tr_profile){arena,
                          group_ranks,
                          ranks_per_node,
                          .chip = "",
                          .entry_index = {arena},
                          .group_index = {arena}};
  return profile;
}

static bool check_same_job(tr_profile *p, const tr_recording *r, tr_error *error) {
  if (*p->chip && *r->chip && strcmp(p->chip, r->chip) != 0)
    return tr_refuse(error,
                     "it was taken on %.100s, and the trace before it on %.100s; give the "
                     "traces of one job at a time",
                     r->chip, p->chip);
  if (p->world && r->world && p->world != r->world)
    return tr_refuse(error,
                     "its job has %d ranks, and that of the trace before it %d; give the "
                     "traces of one job at a time",
                     r->world, p->world);
  p->chip = *p->chip ? p->chip : tr_format(p->arena, "%s", r->chip);
  p->world = p->world ? p->world : r->world;
  return true;
}

typedef struct {
  tr_profile *profile;
  tr_source *source;
  tr_recording recording;
} addition;

static bool add(void *context, tr_error *error) {
  addition *a = context;
  tr_profile *p = a->profile;
  tr_recording *r = &a->recording;
  if (!tr_read_recording(a->source, r, error))
    return false;
  r->chip = tr_short_kernel_name(r->arena, r->chip);
  if (!check_same_job(p, r, error))
    return false;
  r->rank = r->rank < 0 ? (int)p->ranks.count : r->rank;
  tr_link_callers(r);
  tr_mark_overlaps(r);
  *TR_PUSH(p->arena, &p->ranks) = tr_measure_activity(p->arena, r);
  tr_tally_calls(p, r);
  tr_match_collectives(p, r);
  return true;
}

bool tr_add_trace(tr_profile *profile, tr_source *source, tr_error *error) {
  addition a = {profile, source, {tr_arena_new(profile->arena)}};
  bool added = tr_guard(profile->arena, add, &a, error);
  tr_free_recording(&a.recording);
  tr_arena_free(a.recording.arena);
  return added;
}

void tr_finish_profile(tr_profile *p) {
  tr_attribute_waiting(p);
  for (int why = 0; why < TR_OMISSION_COUNT; why++) {
    const tr_omitted *omitted = &p->omitted[why];
    if (omitted->kernels)
      tr_notice(p->arena,
                "left out the kernels %s: %" PRId64 " (%.1f%% of kernel time), chiefly %s",
                omissions[why], omitted->kernels, 100 * omitted->total_us / p->kernel_us,
                omitted->longest);
  }
  if (p->assumes_mask)
    tr_notice(p->arena, "the trace does not record attention's mask; it is taken to be causal");
  for (int64_t i = 0; p->ranks.count == 1 && i < p->entries.count; i++)
    if (p->entries.items[i]->work.ranks)
      tr_notice(p->arena, "one rank's trace cannot tell waiting from transfer, so a collective's "
                          "time is the least of its calls: an upper bound");
}

double tr_entry_us(const tr_profile_entry *entry) {
  assert(entry->calls > 0);
  return entry->work.ranks ? entry->least_us : entry->total_us / (double)entry->calls;
}

static void put_attention(tr_arena *arena, tr_node *row, const tr_work *work) {
  tr_put_bool(arena, row, "causal", work->causal);
  tr_put_text(arena, row, "pass", work->backward ? "backward" : "forward");
  tr_put_text(arena, row, "attention", work->flash2 ? "flash2" : "flash");
}

/* The groups beside a strided one share its network cards, and run when it does. */
static void put_placement(const tr_profile *p, tr_node *row, const tr_work *work) {
  int64_t block = work->stride * work->ranks;
  tr_put_integer(p->arena, row, "world", p->world && p->world % block == 0 ? p->world : block);
  tr_put_integer(p->arena, row, "stride", work->stride);
}

tr_node *tr_entry_cells(const tr_profile *p, const tr_profile_entry *entry) {
  const tr_work *w = &entry->work;
  const struct {
    const char *column;
    int64_t size;
  } sizes[] = {{"m", w->m},
               {"n", w->n},
               {"k", w->k},
               {"batch", w->batch},
               {"seq", w->seq},
               {"heads", w->heads},
               {"kv_heads", w->kv_heads},
               {"head_dim", w->head_dim},
               {"v_head_dim", w->v_head_dim == w->head_dim ? 0 : w->v_head_dim},
               {"window", w->causal ? w->window : 0},
               {"ranks", w->ranks},
               {"ranks_per_node", w->ranks * w->stride > p->ranks_per_node ? p->ranks_per_node : 0},
               {"bytes", w->bytes}};
  tr_node *row = tr_node_new(p->arena, TR_NODE_MAP);
  tr_put_text(p->arena, row, "op", w->op);
  tr_put_text(p->arena, row, "dtype", w->dtype);
  for (int i = 0; i < TR_COUNT(sizes); i++)
    if (sizes[i].size)
      tr_put_integer(p->arena, row, sizes[i].column, sizes[i].size);
  if (w->m) {
    tr_put_bool(p->arena, row, "trans_a", w->trans_a);
    tr_put_bool(p->arena, row, "trans_b", w->trans_b);
  }
  if (w->seq)
    put_attention(p->arena, row, w);
  if (w->stride > 1)
    put_placement(p, row, w);
  tr_put_integer(p->arena, row, "calls", entry->calls);
  tr_put_real(p->arena, row, "time_us", tr_entry_us(entry));
  tr_put_text(p->arena, row, "outcome", entry->beside_traffic ? "overlapped" : NULL);
  return row;
}
