/* The parameters of a chip whose cores share a memory. gpu.c explains each, and docs/costs.md and
 * docs/kernels.md give the formulas that they enter. */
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
  double l2_activation_share, l2_weight_share, l2_output_share;
  double tail_depth;
  double split_s, split_bandwidth;
  double throttle, burst_s, sustained_throttle, power_exponent;
} tr_gemm_fit;

/* The main loop of one family of attention kernels. */
typedef struct {
  double efficiency, softmax_flops, block_flops;
} tr_attention_loop;

typedef struct {
  tr_attention_loop forward, backward, serving;
  double tail;
  double flash2_rate, fp8_backward_share;
  double serving_launch_s, cache_passes, cache_token_s;
  double flat_efficiency, flat_backward_efficiency; /* in place of all the others; 0 if not given */
} tr_attention_fit;

typedef struct {
  double launch_s, efficiency;
  double maximum_launch_s, maximum_passes;
  double fp8_overhead, fp4_overhead, block_overhead, block_depth_s;
} tr_cast_fit;

typedef struct {
  double launch_s, choice_s, column_s;
  double row_passes, token_passes;
  double math_overhead, narrow_overhead, memory_overhead, wave_s;
} tr_experts_fit;

typedef struct {
  double handshake_s, node_s, copy_s;
  double read_bandwidth, sum_bandwidth; /* of one SM */
  double warp_bandwidth;
  double link_efficiency;
} tr_dispatch_fit;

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
  double stream_efficiency;
  tr_gemm_fit gemm;
  tr_cast_fit cast;
  tr_attention_fit attention;
  tr_experts_fit experts;
  tr_dispatch_fit dispatch;
  tr_overlap_fit overlap;
} tr_gpu;
