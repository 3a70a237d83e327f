#include "sim/study/import/trace/activity.h"

#include "model/base/integer.h"
#include "model/base/text.h"

#include <assert.h>
#include <string.h>

enum { DEVICES = UINT8_MAX + 1, LONGEST_NAME = 60 };

/* A kernel that shares less of its time than this with a collective counts as having run alone. */
static const double LEAST_OVERLAP = 0.05;

static int64_t end_ns(const tr_traced_kernel *kernel) {
  return kernel->start_ns + (int64_t)kernel->duration_ns;
}

const char *tr_short_kernel_name(tr_arena *arena, const char *name) {
  static const char *const noise[] = {"void ", "at::native::", "(anonymous namespace)::"};
  if (tr_starts_with(name, "std::enable_if<") && strstr(name, ">::type ")) /* its result's type */
    name = strstr(name, ">::type ") + strlen(">::type ");
  for (int i = 0; i < TR_COUNT(noise); i++)
    name += tr_starts_with(name, noise[i]) ? strlen(noise[i]) : 0;
  size_t length = strcspn(name, tr_starts_with(name, "Mem") ? "" : "(");
  char *copy = tr_copy_text(arena, name, length < LONGEST_NAME ? length : LONGEST_NAME);
  for (char *letter = copy; *letter; letter++)
    if (*letter < ' ' || *letter > '~')
      *letter = '?';
  return length > LONGEST_NAME ? tr_format(arena, "%s...", copy) : copy;
}

static void mark_if_shared(tr_traced_kernel *kernel, int64_t shared_ns) {
  kernel->beside_traffic |= (double)shared_ns > LEAST_OVERLAP * kernel->duration_ns;
}

/* Forwards for traffic that began before a kernel, and backwards for what began during it. */
void tr_mark_overlaps(tr_recording *r) {
  int64_t traffic_until_ns[DEVICES] = {0};
  const tr_traced_kernel *next_traffic[DEVICES] = {0};
  for (int64_t i = 0; i < r->kernels.count; i++) {
    tr_traced_kernel *kernel = &r->kernels.items[i];
    const tr_kernel_label *label = tr_label_of(r, kernel);
    int64_t *until_ns = &traffic_until_ns[label->device];
    if (label->traits.kind == TR_TRAFFIC_KERNEL)
      *until_ns = tr_max(*until_ns, end_ns(kernel));
    else
      mark_if_shared(kernel, *until_ns - kernel->start_ns);
  }
  for (int64_t i = r->kernels.count - 1; i >= 0; i--) {
    tr_traced_kernel *kernel = &r->kernels.items[i];
    const tr_kernel_label *label = tr_label_of(r, kernel);
    const tr_traced_kernel **next = &next_traffic[label->device];
    if (label->traits.kind == TR_TRAFFIC_KERNEL)
      *next = kernel;
    else if (*next)
      mark_if_shared(kernel, tr_min(end_ns(kernel), end_ns(*next)) - (*next)->start_ns);
  }
}

static int busiest_device(const tr_recording *r) {
  assert(r->kernels.count);
  double busy_ns[DEVICES] = {0};
  int busiest = tr_label_of(r, r->kernels.items)->device;
  for (int64_t i = 0; i < r->kernels.count; i++) {
    int device = tr_label_of(r, &r->kernels.items[i])->device;
    busy_ns[device] += r->kernels.items[i].duration_ns;
    busiest = busy_ns[device] > busy_ns[busiest] ? device : busiest;
  }
  return busiest;
}

/* The profiler may stop within its last step, which then has far fewer kernels. */
static int64_t kernels_of_whole_step(const tr_recording *r) {
  int64_t most = 0;
  for (int64_t i = 0; i < r->steps.count; i++)
    most = tr_max(most, r->steps.items[i].kernels);
  return most / 2 + 1;
}

typedef struct {
  int64_t until_ns, covered_ns;
} interval_union;

static void cover(interval_union *so_far, const tr_traced_kernel *kernel) {
  so_far->covered_ns += tr_max(end_ns(kernel) - tr_max(so_far->until_ns, kernel->start_ns), 0);
  so_far->until_ns = tr_max(so_far->until_ns, end_ns(kernel));
}

static void keep_if_long(tr_gap *gaps, tr_gap gap) {
  for (int i = 0; i < TR_KEPT_GAPS; i++)
    if (gap.time_us > gaps[i].time_us) {
      tr_gap shorter = gaps[i];
      gaps[i] = gap;
      gap = shorter;
    }
}

static void measure_kernels(const tr_recording *r, int64_t least_kernels, tr_activity *activity) {
  int device = busiest_device(r);
  interval_union all = {0}, compute = {0};
  int64_t first_ns = 0;
  const char *latest = NULL;
  for (const tr_traced_kernel *k = r->kernels.items; k < r->kernels.items + r->kernels.count; k++) {
    assert(k == r->kernels.items || k[-1].start_ns <= k->start_ns);
    const tr_kernel_label *label = tr_label_of(r, k);
    bool in_step = k->step >= 0 && r->steps.items[k->step].kernels >= least_kernels;
    if (label->device != device || (activity->steps && !in_step))
      continue;
    if (latest)
      keep_if_long(activity->gaps,
                   (tr_gap){(double)(k->start_ns - all.until_ns) / 1e3,
                            (double)(all.until_ns - first_ns) / 1e3, latest, label->name});
    first_ns = latest ? first_ns : k->start_ns;
    latest = end_ns(k) >= all.until_ns ? label->name : latest;
    cover(&all, k);
    if (label->traits.kind != TR_TRAFFIC_KERNEL)
      cover(&compute, k);
    activity->kind_us[tr_class_of(r, k)] += k->duration_ns / 1e3;
  }
  activity->span_us = (double)(all.until_ns - first_ns) / 1e3;
  activity->idle_us = activity->span_us - (double)all.covered_ns / 1e3;
  assert(compute.covered_ns <= all.covered_ns);
  activity->kind_us[TR_TRAFFIC_KERNEL] = (double)(all.covered_ns - compute.covered_ns) / 1e3;
}

tr_activity tr_measure_activity(tr_arena *arena, const tr_recording *r) {
  tr_activity activity = {r->rank};
  int64_t least_kernels = kernels_of_whole_step(r);
  for (int64_t i = 0; i < r->steps.count; i++)
    activity.steps += r->steps.items[i].kernels >= least_kernels;
  measure_kernels(r, least_kernels, &activity);
  for (tr_gap *gap = activity.gaps; gap < activity.gaps + TR_KEPT_GAPS && gap->after; gap++) {
    gap->after = tr_short_kernel_name(arena, gap->after);
    gap->before = tr_short_kernel_name(arena, gap->before);
  }
  return activity;
}
