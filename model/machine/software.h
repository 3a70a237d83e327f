/* What a training stack makes of a machine: the costs in a framework file. */
#pragma once

#include "model/base/invariant.h"
#include "model/machine/machine.h"

TR_UNPADDED_BEGIN
/* Its bytes are a key. The table in software.c explains each member. */
typedef struct {
  bool joins_projections, fuses_norm, fuses_rotary, fuses_activation, fuses_loss, fuses_casts;
  bool fuses_weight_gradient, has_only_flash2, launches_each_expert;
  bool fp32_weights, caches_narrow_weights, reshards_in_pipeline;
  bool sends_whole, sends_block, overlaps_in_pipeline;
  char zero; /* in place of padding */
  int vocab_multiple, prefetch;
  double bucket_parameters;

  double slowdown, gemm_slowdown, attention_slowdown, stream_slowdown, cast_slowdown;
  double experts_slowdown, traffic_slowdown, context_imbalance;
  double host_launch_s, host_message_s;
  double jitter;
  double allocator_share, allocator_bytes, memory_margin;
} tr_software;
TR_UNPADDED_END

/* Of a job of so many ranks under this software. */
tr_pace tr_pace_under(const tr_software *software, int ranks);
