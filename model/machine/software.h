/* What a training stack makes of a machine: the costs in a framework file. */
#pragma once

#include <stdbool.h>

/* It has no padding, so that it can be a key. software.c explains each member. */
typedef struct {
  double slowdown, gemm_slowdown, attention_slowdown, stream_slowdown, traffic_slowdown;
  double host_launch_s;
  double jitter;
  double allocator_share, allocator_bytes, memory_margin;
} tr_software;
