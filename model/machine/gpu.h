/* The parameters of a chip whose cores share a memory. gpu.c explains each, and docs/costs.md
 * gives the formulas that they enter. */
#pragma once

enum { TR_MAX_TILE_SHAPES = 16 };

typedef struct {
  int count;
  struct {
    int m, n;
  } items[TR_MAX_TILE_SHAPES];
} tr_tile_shapes;

typedef struct {
  double dispatch_s, wave_s, stage_s;
  double fill_s, fill_bytes;
  double math_overhead, memory_overhead, idle_overhead;
  double store_bandwidth, l2_bandwidth; /* of one SM */
  double l2_activation_share, l2_weight_share;
  double tail_depth;
  double split_s, split_bandwidth;
  double throttle, burst_s, sustained_throttle;
} tr_gemm_fit;

typedef struct {
  double decomposed_launch_s, host_call_s;
  double fused_launch_s, fused_scatter_launch_s, fused_overhead;
  double l2_reuse_share, reread_overhead;
  double copy_latency_s, copy_efficiency;
  double store_latency_s, store_efficiency;
} tr_overlap_fit;

typedef struct {
  int sms;                      /* cores that run matrix tiles */
  double l2_bytes;              /* the cache that they share */
  int copy_engines;             /* peer copies that can run at once without a core */
  double copy_engine_bandwidth; /* of each; 0 if only the links limit them */
  double design_watts;          /* the power at which the fitted rates hold; 0 if unknown */
  double limit_watts;           /* the power that it may draw; 0 for the design's */
  tr_tile_shapes tiles;         /* the output tiles that the GEMM library has kernels for */

  double launch_s;
  double stream_efficiency, attention_efficiency, attention_backward_efficiency;
  tr_gemm_fit gemm;
  tr_overlap_fit overlap;
} tr_gpu;
