/* nccl-tests' JSON:
 *
 *   {"args": [PROGRAM, ...], "config": {"nthreads", "ngpus", "devices": [{"group", "hostname"}]},
 *    "results": [{"size", "out_of_place": {"time", "alg_bw", "bus_bw", "nwrong"}, "in_place"}],
 *    "out_of_bounds": {"count"}} */
#include "model/base/document.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/machine/machine.h"
#include "sim/study/measure/nccl_test.h"

#include <math.h>
#include <string.h>

static double number_at(const tr_node *map, const char *key) {
  const char *text = tr_node_text(tr_node_get(map, key));
  double number;
  return text && tr_parse_real(text, &number, NULL) ? number : NAN;
}

/* It lists only the first device of each process, unless the ranks that it gives follow on. */
static void add_devices(tr_nccl_reader *r, const tr_node *config) {
  const tr_node *devices = tr_node_get(config, "devices");
  double each = number_at(config, "nthreads") * number_at(config, "ngpus");
  if (!(each >= 1) || number_at(tr_node_item(devices, 1), "rank") == 1)
    each = 1;
  if (each * (double)tr_node_length(devices) > TR_MAX_RANKS)
    return;
  for (int64_t i = 0; i < tr_node_length(devices); i++) {
    const tr_node *device = tr_node_item(devices, i);
    const char *host = tr_node_text(tr_node_get(device, "hostname"));
    for (int own = 0; own < (int)each; own++)
      tr_nccl_add_device(r, r->test.hosts.count, !(number_at(device, "group") > 0),
                         host ? host : "");
  }
}

static void add_result(tr_nccl_reader *r, const tr_node *row, int place) {
  const tr_node *timed = tr_node_get(row, "out_of_place");
  double bytes = number_at(row, "size");
  bool has_size = bytes >= 0 && bytes < 0x1p62;
  tr_nccl_result result = {.time_us = number_at(timed, "time"),
                           .algbw_gbps = number_at(timed, "alg_bw"),
                           .busbw_gbps = number_at(timed, "bus_bw"),
                           .wrong = number_at(timed, "nwrong") > 0 ||
                                    number_at(tr_node_get(row, "in_place"), "nwrong") > 0};
  if (tr_node_get(timed, "cpu_time")) {
    r->test.unusable = tr_nccl_host_time;
    result.time_us = number_at(timed, "cpu_time");
  }
  tr_nccl_add_row(r, place, has_size ? (int64_t)bytes : 1, result, !has_size);
}

bool tr_nccl_read_json(tr_nccl_reader *r, const char *text, tr_error *error) {
  const tr_node *root = tr_parse_json(r->arena, r->name, text, error);
  if (!root)
    return false;
  const tr_node *results = tr_node_get(root, "results");
  const char *program = tr_node_text(tr_node_item(tr_node_get(root, "args"), 0));
  program = program ? tr_file_name(program) : NULL;
  r->test.program = program && strstr(program, "_perf") ? program : NULL;
  add_devices(r, tr_node_get(root, "config"));
  for (int i = 0; i < tr_node_length(results); i++)
    add_result(r, tr_node_item(results, i), i + 1);
  if (number_at(tr_node_get(root, "out_of_bounds"), "count") > 0 && !r->test.has_wrong_row)
    r->test.unusable = tr_nccl_failed;
  return true;
}
