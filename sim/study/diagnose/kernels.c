/* A trace beside the model: its kernels, its kinds of time, and its ranks beside one another. */
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/study/diagnose/diagnosis.h"
#include "sim/study/import/cells.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The others' mean wait for a rank, as a share of the trace, below which none is called late. */
static const double LEAST_WAIT = 0.01;

static const char *const kind_names[TR_KERNEL_KINDS] = {[TR_GEMM_KERNEL] = "gemm",
                                                        [TR_ATTENTION_KERNEL] = "attention",
                                                        [TR_OTHER_KERNEL] = "other_kernels",
                                                        [TR_TRAFFIC_KERNEL] = "communication"};

/* ---- Kernels */

static const char *shape_words(tr_arena *arena, const tr_work *w) {
  if (w->ranks)
    return tr_format(arena, "%s on %" PRId64 " ranks%s",
                     tr_format_rounded(arena, (double)w->bytes, TR_IN_BYTES), w->ranks,
                     w->stride > 1 ? tr_format(arena, ", %" PRId64 " apart", w->stride) : "");
  if (w->m)
    return tr_format(arena, "%" PRId64 "x%" PRId64 "x%" PRId64 " %s", w->m, w->n, w->k, w->dtype);
  return tr_format(arena, "%" PRId64 "x%" PRId64 ", %" PRId64 " heads of %" PRId64 "%s", w->batch,
                   w->seq, w->heads, w->head_dim, w->backward ? ", backward" : "");
}

static int by_loss(const void *left, const void *right) {
  const tr_compared_kernel *a = left, *b = right;
  return a->lost_us != b->lost_us ? (a->lost_us < b->lost_us ? 1 : -1) : strcmp(a->shape, b->shape);
}

static bool compare_kernels(tr_arena *arena, tr_diagnosis *found, tr_error *error) {
  const tr_profile *profile = found->run->profile;
  for (int64_t i = 0; i < profile->entries.count; i++) {
    const tr_profile_entry *entry = profile->entries.items[i];
    tr_compared_kernel kernel = {entry, shape_words(arena, &entry->work), tr_entry_us(entry)};
    tr_row asked, answer;
    tr_begin_part(arena, (double)i, 1, (double)profile->entries.count);
    if (!tr_asked_cells(arena, tr_entry_cells(profile, entry), &asked, error) ||
        !tr_ask_on_run_machine(arena, found->run, &asked, &answer, error)) {
      if (error->status == TR_FAILED)
        return false;
      tr_notice(arena, "a traced %s is left out: %.900s", entry->work.op, error->message);
      continue;
    }
    kernel.predicted_us = tr_real(&answer, TR_TIME_US);
    kernel.lost_us = (kernel.measured_us - kernel.predicted_us) * (double)entry->calls /
                     (double)profile->ranks.count;
    *TR_PUSH(arena, &found->kernels) = kernel;
  }
  if (found->kernels.count)
    qsort(found->kernels.items, (size_t)found->kernels.count, sizeof(tr_compared_kernel), by_loss);
  return true;
}

/* ---- Kinds */

static void sum_kernels(tr_arena *arena, tr_diagnosis *found) {
  tr_compared_kind kinds[TR_KERNEL_KINDS] = {0};
  for (int64_t i = 0; i < found->kernels.count; i++) {
    const tr_compared_kernel *kernel = &found->kernels.items[i];
    const tr_work *work = &kernel->entry->work;
    int kind = work->ranks ? TR_TRAFFIC_KERNEL : work->m ? TR_GEMM_KERNEL : TR_ATTENTION_KERNEL;
    double calls = (double)kernel->entry->calls / (double)found->run->profile->ranks.count;
    kinds[kind].name = kind_names[kind];
    kinds[kind].measured_us += calls * kernel->measured_us;
    kinds[kind].predicted_us += calls * kernel->predicted_us;
  }
  for (int kind = 0; kind < TR_KERNEL_KINDS; kind++)
    if (kinds[kind].name)
      *TR_PUSH(arena, &found->kinds) = kinds[kind];
}

/* A trace that marks no steps is taken to hold a whole number of them. */
static double steps_of(tr_arena *arena, const tr_diagnosis *found, const tr_activity *rank) {
  double step_us =
      found->run->measured_us > 0 ? found->run->measured_us : tr_real(&found->answer, TR_TIME_US);
  double steps = rank->steps ? rank->steps : fmax(round(rank->span_us / step_us), 1);
  if (!rank->steps)
    tr_notice(arena, "the trace marks no steps, and is taken to hold %.0f", steps);
  return steps;
}

/* A stage spends the pipeline's bubble inside its receives, so a trace shows it as traffic. */
static void compare_with_step(tr_arena *arena, tr_diagnosis *found) {
  const tr_row *step = &found->answer;
  const tr_profile *profile = found->run->profile;
  tr_compared_kind kinds[] = {
      [TR_GEMM_KERNEL] = {.predicted_us = tr_real(step, TR_GEMM_US)},
      [TR_ATTENTION_KERNEL] = {.predicted_us = tr_real(step, TR_ATTENTION_US)},
      [TR_OTHER_KERNEL] = {.predicted_us = tr_real(step, TR_OTHER_KERNELS_US)},
      [TR_TRAFFIC_KERNEL] = {0},
      [TR_KERNEL_KINDS] = {"idle", .predicted_us = tr_real(step, TR_LAUNCH_US)}};
  double rest_us = tr_real(step, TR_TIME_US);
  for (int kind = 0; kind < TR_COUNT(kinds); kind++)
    rest_us -= kinds[kind].predicted_us;
  kinds[TR_TRAFFIC_KERNEL].predicted_us = fmax(rest_us, 0);
  for (int kind = 0; kind < TR_COUNT(kinds); kind++) {
    for (const tr_activity *rank = profile->ranks.items;
         rank < profile->ranks.items + profile->ranks.count; rank++)
      kinds[kind].measured_us += (kind < TR_KERNEL_KINDS ? rank->kind_us[kind] : rank->idle_us) /
                                 steps_of(arena, found, rank) / (double)profile->ranks.count;
    kinds[kind].name = kind < TR_KERNEL_KINDS ? kind_names[kind] : kinds[kind].name;
    *TR_PUSH(arena, &found->kinds) = kinds[kind];
  }
}

/* ---- Ranks */

double tr_kernels_us(const tr_activity *rank) {
  return rank->kind_us[TR_GEMM_KERNEL] + rank->kind_us[TR_ATTENTION_KERNEL] +
         rank->kind_us[TR_OTHER_KERNEL];
}

/* Some rank is always last. One is late if it causes half as much waiting again as the mean. A rank
 * that only passes on another's delay has waited as long itself. */
static const tr_activity *late_rank(const tr_profile *profile) {
  const tr_activity *ranks = profile->ranks.items, *late = NULL;
  double count = (double)profile->ranks.count, all_us = 0;
  for (int64_t i = 0; i < profile->ranks.count; i++) {
    all_us += ranks[i].delayed_us;
    if (!late || ranks[i].delayed_us - ranks[i].waited_us > late->delayed_us - late->waited_us)
      late = &ranks[i];
  }
  return late && late->delayed_us > 1.5 * all_us / count &&
                 late->delayed_us > LEAST_WAIT * late->span_us * (count - 1)
             ? late
             : NULL;
}

/* A built-in machine's name starts with its chip's. */
static void check_chip(tr_arena *arena, const tr_observed_run *run) {
  const char *machine = run->problem.question.machine->name, *chip = run->profile->chip;
  size_t length = strcspn(machine, "-");
  bool is_named = !*chip || strpbrk(tr_text(&run->problem.question.row, TR_MACHINE), "./");
  for (; *chip && !is_named; chip++)
    is_named = strncasecmp(chip, machine, length) == 0;
  if (!is_named)
    tr_notice(arena, "the trace was taken on %s, but the machine is %s", run->profile->chip,
              machine);
}

bool tr_compare_trace(tr_arena *arena, tr_diagnosis *found, tr_error *error) {
  assert(found->run->profile->ranks.count);
  const tr_profile *profile = found->run->profile;
  check_chip(arena, found->run);
  if (tr_has_step(found) && profile->world && profile->world != tr_int(&found->answer, TR_RANKS))
    return tr_refuse(
        error, "the trace is of a job of %d ranks, and the step has %d; give the files of one job",
        profile->world, tr_int(&found->answer, TR_RANKS));
  tr_begin_task(arena, "predicting the kernels");
  bool compared = compare_kernels(arena, found, error);
  tr_end_task(arena);
  if (!compared)
    return false;
  if (tr_has_step(found))
    compare_with_step(arena, found);
  else
    sum_kernels(arena, found);
  found->late = late_rank(profile);
  return true;
}
