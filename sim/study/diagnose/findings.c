/* The diagnosis in a few sentences. */
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/study/diagnose/diagnosis.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* The error that is allowed where the prediction has no interval, and the gain that makes a layout
 * a slow one. */
static const double USUAL_ERROR = 0.10, NOTABLE_GAIN_PCT = 5;

static const char no_command[] =
    "No change is suggested, as the framework's file has no command line.";

#define SAY(...) (*TR_PUSH(arena, &found->findings) = tr_format(arena, __VA_ARGS__))

static const char *bytes_words(tr_arena *arena, int64_t bytes) {
  return tr_format_rounded(arena, (double)bytes, TR_IN_BYTES);
}

static double bound_us(const tr_row *answer, tr_field_id end, double otherwise) {
  return tr_has(answer, end) ? tr_real(answer, end) : tr_real(answer, TR_TIME_US) * otherwise;
}

int tr_compare_with_interval(const tr_diagnosis *found) {
  assert(tr_has_step(found) && found->run->measured_us > 0);
  double measured_us = found->run->measured_us;
  return (measured_us > bound_us(&found->answer, TR_HIGH_US, 1 + USUAL_ERROR)) -
         (measured_us < bound_us(&found->answer, TR_LOW_US, 1 - USUAL_ERROR));
}

/* ---- The step */

static void judge_run(tr_arena *arena, tr_diagnosis *found) {
  const tr_row *own = &found->answer;
  double measured_us = found->run->measured_us, predicted_us = tr_real(own, TR_TIME_US);
  const char *predicted = tr_time_words(arena, predicted_us);
  if (measured_us <= 0) {
    SAY("No step was timed. On %s this layout should take %s.", tr_text(own, TR_MACHINE),
        predicted);
    return;
  }
  const char *both =
      tr_format(arena, "a step takes %s, and on %s it should take %s",
                tr_time_words(arena, measured_us), tr_text(own, TR_MACHINE), predicted);
  int side = tr_compare_with_interval(found);
  if (side > 0)
    SAY("The run is slow for its layout: %s. That is %.0f%% longer, and beyond the model's error.",
        both, 100 * (measured_us / predicted_us - 1));
  else if (side < 0)
    SAY("The run is faster than predicted: %s. Check the machine, and take the gains as rough.",
        both);
  else
    SAY("The run is as fast as its layout allows: %s, which agree within the model's error.", both);
}

_Static_assert(TR_GEMM_US < TR_OTHER_KERNELS_US && TR_ATTENTION_US < TR_OTHER_KERNELS_US &&
                   TR_OTHER_KERNELS_US < TR_BUBBLE_US,
               "the kernels' kinds of time come first");

/* The largest kind of time in which no kernel runs. */
static const char *largest_wait(tr_arena *arena, const tr_row *own) {
  tr_field_id largest = TR_BUBBLE_US;
  TR_EACH_FIELD (kind, TR_ROLE_TIME_KIND)
    if (kind > TR_OTHER_KERNELS_US && tr_real(own, kind) > tr_real(own, largest))
      largest = kind;
  double pct = 100 * tr_real(own, largest) / tr_real(own, TR_TIME_US);
  return pct < NOTABLE_GAIN_PCT ? ""
                                : tr_format(arena, " As it is, %.0f%% of a step goes to %s.", pct,
                                            tr_fields[largest].help);
}

static void judge_layout(tr_arena *arena, tr_diagnosis *found) {
  const tr_change *best = found->changes.items, *single = NULL;
  for (int64_t i = found->changes.count - 1; i >= 0; i--)
    single = found->changes.items[i].is_single ? &found->changes.items[i] : single;
  if (!tr_has_command(found->run->problem.framework))
    SAY("%s", no_command);
  else if (!best || best->gain_pct < NOTABLE_GAIN_PCT)
    SAY("The layout is good: none that fits is predicted to be %.0f%% faster.", NOTABLE_GAIN_PCT);
  else if (single && single != best)
    SAY("The layout is slow: the best is %.0f%% faster, and %s alone gains %.0f%%.%s",
        best->gain_pct, tr_change_words(arena, found, single), single->gain_pct,
        largest_wait(arena, &found->answer));
  else
    SAY("The layout is slow: with %s it is %.0f%% faster.%s", tr_change_words(arena, found, best),
        best->gain_pct, largest_wait(arena, &found->answer));
}

/* Returns whether the run has room, so that its speed is the question. */
static bool judge_memory(tr_arena *arena, tr_diagnosis *found) {
  const tr_observed_run *run = found->run;
  const char *needed = bytes_words(arena, tr_needed_bytes(found));
  const char *room = bytes_words(arena, (int64_t)run->problem.question.machine->chip.memory_bytes);
  bool fits = tr_flag(&found->answer, TR_FITS);
  if (run->ran_out_of_memory || (!fits && run->measured_us <= 0)) {
    SAY("The run %s out of memory; it is predicted to need %s of %s. %s",
        run->ran_out_of_memory ? "ran" : "would run", needed, room,
        found->changes.count                     ? "Each change below needs less, and fits."
        : tr_has_command(run->problem.framework) ? "No layout on these ranks fits."
                                                 : no_command);
    return false;
  }
  if (!fits)
    SAY("It is predicted to need %s of %s, and yet it ran: check the machine.", needed, room);
  else if (run->peak_bytes)
    SAY("Its fullest rank allocated %s, where %s is predicted, of %s.",
        bytes_words(arena, run->peak_bytes),
        bytes_words(arena, tr_integer(&found->answer, TR_PEAK_MEMORY_BYTES)), room);
  else if (run->reserved_bytes)
    SAY("Its allocator held %s, where %s is predicted, of %s.",
        bytes_words(arena, run->reserved_bytes),
        bytes_words(arena, tr_integer(&found->answer, TR_RESERVED_BYTES)), room);
  return true;
}

/* ---- The trace */

static const char *kind_words(const char *kind) {
  return !strcmp(kind, "gemm")            ? "GEMMs"
         : !strcmp(kind, "other_kernels") ? "other kernels"
         : !strcmp(kind, "idle")          ? "idle gaps"
                                          : kind;
}

/* Of all the trace's kernels, by time. */
static double predicted_share(const tr_diagnosis *found) {
  double total_us = 0;
  for (int64_t i = 0; i < found->kernels.count; i++)
    total_us += found->kernels.items[i].entry->total_us;
  return total_us / found->run->profile->kernel_us;
}

static void judge_kinds(tr_arena *arena, tr_diagnosis *found) {
  const tr_compared_kind *worst = NULL;
  double measured_us = 0, predicted_us = 0;
  for (const tr_compared_kind *kind = found->kinds.items;
       kind && kind < found->kinds.items + found->kinds.count; kind++) {
    measured_us += kind->measured_us;
    predicted_us += kind->predicted_us;
    if (!worst || kind->measured_us - kind->predicted_us > worst->measured_us - worst->predicted_us)
      worst = kind;
  }
  if (!worst) {
    SAY("No kernel of the trace has a shape, so none has a prediction.");
    return;
  }
  if (!tr_has_step(found))
    SAY("Kernels with %.0f%% of the kernel time have a prediction. They take %s on a rank, and "
        "should take %s.",
        100 * predicted_share(found), tr_time_words(arena, measured_us),
        tr_time_words(arena, predicted_us));
  else if (found->run->measured_us > 0 &&
           fabs(measured_us / found->run->measured_us - 1) > USUAL_ERROR)
    SAY("A traced step takes %s, unlike the log's. Recording slows the host, so trust the trace's "
        "kernels and not its gaps.",
        tr_time_words(arena, measured_us));
  if (worst->measured_us - worst->predicted_us > USUAL_ERROR / 2 * predicted_us)
    SAY("%s the most in %s: %s, where %s is predicted.",
        tr_has_step(found) ? "The trace loses" : "They lose", kind_words(worst->name),
        tr_time_words(arena, worst->measured_us), tr_time_words(arena, worst->predicted_us));
}

static void judge_idleness(tr_arena *arena, tr_diagnosis *found) {
  const tr_profile *profile = found->run->profile;
  double idle_us = 0, span_us = 0;
  for (int64_t i = 0; i < profile->ranks.count; i++) {
    idle_us += profile->ranks.items[i].idle_us;
    span_us += profile->ranks.items[i].span_us;
  }
  if (idle_us > USUAL_ERROR * span_us)
    SAY("The chip is idle for %.0f%% of the trace, as it waits for the host.",
        100 * idle_us / span_us);
}

static void judge_ranks(tr_arena *arena, tr_diagnosis *found) {
  const tr_profile *profile = found->run->profile;
  const tr_activity *late = found->late;
  double others = (double)profile->ranks.count - 1, kernels_us = 0, idle_us = 0, waited_us = 0;
  for (const tr_activity *rank = profile->ranks.items;
       others > 0 && rank < profile->ranks.items + profile->ranks.count; rank++) {
    waited_us += rank->waited_us;
    kernels_us += rank == late ? 0 : tr_kernels_us(rank) / others;
    idle_us += rank == late ? 0 : rank->idle_us / others;
  }
  if (!late) {
    if (others > 0)
      SAY(waited_us > 0 ? "No one rank holds the others up."
                        : "The traces show no rank waiting for another, or share no collective "
                          "that names its group.");
    return;
  }
  double slower_us = tr_kernels_us(late) - kernels_us, idler_us = late->idle_us - idle_us;
  const char *cause =
      fmax(slower_us, idler_us) <= 0 ? ""
      : slower_us > idler_us
          ? tr_format(arena,
                      " Its kernels take %s more than theirs: look at its chip's clock, and at its "
                      "share of the work.",
                      tr_time_words(arena, slower_us))
          : tr_format(arena, " It is idle for %s more than they are: look at its host.",
                      tr_time_words(arena, idler_us));
  SAY("The others wait for rank %d, %s each on average.%s", late->rank,
      tr_time_words(arena, late->delayed_us / others), cause);
}

void tr_state_findings(tr_arena *arena, tr_diagnosis *found) {
  if (tr_has_step(found)) {
    if (!found->run->ran_out_of_memory)
      judge_run(arena, found);
    if (judge_memory(arena, found))
      judge_layout(arena, found);
  }
  if (found->run->profile) {
    judge_idleness(arena, found);
    judge_kinds(arena, found);
    judge_ranks(arena, found);
  }
}
