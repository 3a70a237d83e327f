/* The columns that every answer has. */
#include "sim/ops/answer/job.h"
#include "sim/schedule/estimate.h"

#include <math.h>

typedef struct {
  const char *name;
  double busy_s;
} resource;

static resource busier(resource a, resource b) {
  return b.busy_s > a.busy_s ? b : a;
}

static resource busiest_link(const tr_job *job, const tr_outcome *outcome) {
  const tr_link_load *busiest = NULL;
  double most_s = 0;
  for (int64_t i = 0; i < outcome->links.count; i++) {
    const tr_link_load *load = &outcome->links.items[i];
    if (load->wire_bytes / load->hop.bandwidth > most_s * (1 + 1e-9)) {
      most_s = load->wire_bytes / load->hop.bandwidth;
      busiest = load;
    }
  }
  return (resource){busiest ? tr_link_name(job->arena, &job->cluster, &busiest->hop) : "", most_s};
}

/* Communication that no link's load explains is waiting: for latency, or for a peer. */
static const char *simulated_bottleneck(const tr_job *job, const tr_timing *timing,
                                        double exposed_s) {
  const tr_outcome *outcome = timing->outcome;
  double memory_s = (double)outcome->memory_bound_ps / 1e12;
  resource link = busiest_link(job, outcome);
  const resource others[] = {
      {"memory bandwidth", memory_s},
      link,
      {"waiting", exposed_s - link.busy_s},
      {"launches", (double)outcome->spent_ps[TR_LAUNCH_TIME] / 1e12},
      {"pipeline bubble", (double)outcome->spent_ps[TR_BUBBLE_TIME] / 1e12},
  };
  resource most = {"compute", timing->summary.compute_s - memory_s};
  for (int i = 0; i < TR_COUNT(others); i++)
    most = busier(most, others[i]);
  return most.name;
}

static const char *estimated_bottleneck(tr_summary summary, double exposed_s) {
  resource most =
      busier((resource){"compute", summary.compute_s}, (resource){"communication", exposed_s});
  return busier(most, (resource){"overhead", summary.overhead_s}).name;
}

double tr_microseconds(double time_s) {
  return round(time_s * 1e12) / 1e6;
}

void tr_job_report(tr_job *job, const tr_timing *timing, double bound_s) {
  tr_row *row = job->row;
  tr_summary summary = timing->summary;
  double exposed_s = tr_exposed_s(summary);
  tr_set_real(row, TR_TIME_US, tr_microseconds(summary.time_s));
  tr_set_real(row, TR_COMPUTE_US, tr_microseconds(summary.compute_s));
  tr_set_real(row, TR_EXPOSED_COMM_US, tr_microseconds(exposed_s));
  tr_set_real(row, TR_OVERHEAD_US, tr_microseconds(summary.overhead_s));
  /* Each duration is rounded to a picosecond, so a run that meets its bound may be a hair under. */
  if (bound_s > summary.time_s && bound_s < summary.time_s * (1 + 1e-6))
    bound_s = summary.time_s;
  tr_set_real(row, TR_BOUND_US, tr_microseconds(bound_s));
  tr_set_text(row, TR_BOTTLENECK,
              timing->outcome ? simulated_bottleneck(job, timing, exposed_s)
                              : estimated_bottleneck(summary, exposed_s));
  double messages = summary.messages_per_rank * job->cluster.ranks;
  tr_set_integer(row, TR_MESSAGES, messages < 9e18 ? llround(messages) : INT64_MAX);
  tr_set_real(row, TR_BYTES_PER_RANK, round(summary.bytes_per_rank * 1e3) / 1e3);
  tr_set_integer(row, TR_PEAK_MEMORY_BYTES, timing->peak_bytes);
  tr_set_integer(row, TR_FITS, tr_job_fits(job, timing->peak_bytes));
  job->answer->trace = timing->outcome ? timing->outcome->trace : NULL;
}
