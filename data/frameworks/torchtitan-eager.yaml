format: 1
name: torchtitan-eager
description: torchtitan without torch.compile
base: torchtitan

# ---- Costs

fused: {norm: false, rotary: false, activation: false, casts: false}
fitted:
  slowdown: 1.062
  gemm_slowdown: 0.9495
  experts_slowdown: 1
  attention_slowdown: 0.9627
  stream_slowdown: 1.005
  cast_slowdown: 1.002
  traffic_slowdown: 1.078
  context_imbalance: 0.4
  host_launch: 15 us
  host_message: 500 us
  jitter: 0.01791
  allocator: {share: 0.2616, bytes: 1.397 GB, margin: 0.137}

# ---- Layouts and the command

define:
  compiles: false

calibration:
  step:
  - kind: dense
    data: 10 rows of step-torchtitan.csv
    interval: [0.894, 1.1186]
    measured_on: [h100-hbm2e-500w, a100-sxm]
    range:
      ranks: [8, 128]
      ranks_per_node: [8, 8]
      ep: [1, 1]
      expert_tp: [1, 1]
      hidden: [4096, 8192]
      seq: [4096, 8192]
      tp: [1, 1]
      cp: [1, 1]
      pp: [1, 1]
      dp: [8, 128]
      zero: [3, 3]
      dtype: [bf16]
      mode: [1d]
      attention: [flash]
      tp_overlap: [serial]
    rows: 10
    fitted_error_pct: 2.09
    held_out_error_pct: 2
    files:
    - name: step-torchtitan.csv
      digest: x33a2b3ad4c08
      held_out_error_pct: 2
