format: 1
name: a100-sxm
description: NVIDIA A100 SXM 80 GB, 8 on an NVSwitch, 200 Gb/s of network each
chip:
  kind: gpu
  peak:
    bf16: 312 TFLOP/s
    fp16: 312 TFLOP/s
    fp32: 19.5 TFLOP/s
    int8: 624 TFLOP/s
  memory: {size: 79.25 GiB, bandwidth: 2.039 TB/s, reserve: 4 GiB}
  sms: 108
  l2: 40 MiB
  copy_engines: 1
  power: {design: 400 W}
  fitted:
    launch: 2.618 us
    stream_efficiency: 0.85
    attention_efficiency: 0.6
    attention_backward_efficiency: 0.5
    gemm:
      tiles: [32x64, 32x192, 64x64, 64x128, 64x256, 128x64, 128x128, 128x256]
      dispatch: 4.785 ns
      wave: 1.859 us
      stage: 168.2 ns
      fill: 1.678 us
      fill_bytes: 6.049 kB
      math_overhead: 0.05145
      memory_overhead: 0.1695
      idle_overhead: 0.2774
      store_bandwidth: 28.04 GB/s
      l2_bandwidth: 70.32 GB/s
      l2_activation_share: 0.7135
      l2_weight_share: 0.1099
      tail_depth: 18820
      split: 1.236 us
      split_bandwidth: 2.454 TB/s
      throttle: 0.124
      burst: 3.131 ms
      sustained_throttle: 0.1963
    overlap:
      decomposed_launch: 10 us
      host_call: 8 us
      fused_launch: 20 us
      fused_scatter_launch: 250 us
      fused_overhead: 0.03
      l2_reuse_share: 0.5
      reread_overhead: 0.6
      copy_latency: 12 us
      copy_efficiency: 0.82
      store_latency: 830 ns
      store_efficiency: 0.66
library:
  rings: 8
  protocols: [simple, ll, ll128]
  sms: 24
  fitted:
    launch: 8.126 us
    launch_ramp: 2.471 us
    simple_launch: 18.75 us
    simple_hop: 5.456 us
    ll_efficiency: 0.4246
    ll128_launch: 10.17 us
    ll128_efficiency: 0.6976
    gather_copy: 0.587
    reduce_copy: 0.3855
    p2p_launch: 9.275 us
    p2p_peer: 344.8 ns
    p2p_staging: 991.6 ns
    p2p_fill: 17.91 us
    p2p_copy: 0.187
    p2p_channels: 1.501
fabric:
- name: nvlink
  topology: switch
  size: 8
  bandwidth: 300 GB/s
  latency: 600 ns
  network: false
  ranks_per_port: 1
  oversubscription: 1
  reduces: false
  fitted:
    handshake: 333.5 ns
    efficiency: 0.7738
    p2p_efficiency: 0.7512
- name: network
  topology: switch
  size: 4096
  bandwidth: 25 GB/s
  latency: 2.7 us
  network: true
  ranks_per_port: 1
  oversubscription: 1
  reduces: false
  fitted:
    handshake: 300 ns
    efficiency: 0.9792
    p2p_efficiency: 0.8934
    staging: 3.976 us
    tree_staging: 17.97 us
    crowding: 0.02655
    p2p_cap: 0.4972
    shared_p2p_cap: 0.3046
sources:
  chip.peak: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/a100_sxm.yaml
  chip.peak.fp32: inferred, 6,912 cores x 2 x 1.41 GHz, without tensor cores
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/a100_sxm.yaml
  chip.power: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/a100_sxm.yaml
  chip.sms: 6,912 cores at 64 an SM, hardwaretimes.com/nvidia-ampere-architectural-analysis-a-look-at-the-a100-tensor-core-gpu
  chip.l2: ggangliu.cn/2023/06/25/nvidia-ampere-architecture.html
  fabric.0: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/a100_sxm.yaml
  fabric.0.bandwidth: half of the 600 GB/s of both directions
  fabric.1.bandwidth: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/a100_sxm.yaml
  chip.memory.reserve: inferred from the runtime's and NCCL's memory in github.com/ai-dynamo/aiconfigurator,
    src/aiconfigurator/systems
  chip.fitted: assumed
  chip.fitted.launch: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm.sustained_throttle: fitted to the step times of arXiv 2205.05198, table 5
  chip.fitted.overlap: inferred from h100-sxm
  chip.fitted.overlap.copy_efficiency: inferred from the H100's, arXiv 2511.13940
  library: NCCL 2.30's protocols; one ring for each network port is inferred
  library.sms: inferred from github.com/NVIDIA/Fuser, pull request 5837
  library.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  fabric.0.latency: the NVLink hop of ring LL in NCCL 2.30's tuning table
  fabric.0.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  fabric.1: assumed, a full-bisection network with one port for each GPU
  fabric.1.latency: the network hop of ring LL in NCCL 2.30's tuning table
  fabric.1.fitted: taken over from h100-sxm
calibration:
  step:
  - level: 0
    data: 2 rows of step-megatron-a100.csv
    interval: [0.9533, 1.049]
    measured_on: [a100-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      hidden: [6144, 6144]
      seq: [2048, 2048]
      tp: [8, 8]
      pp: [1, 1]
      dp: [1, 1]
      dtype: [fp16]
      mode: [1d]
      attention: [unfused]
      tp_overlap: [serial]
    rows: 2
    fitted_error_pct: 1.38
    held_out_error_pct: 1.61
    files:
    - name: step-megatron-a100.csv
      digest: x65f6f230110e
      held_out_error_pct: 1.61
  - level: 1
    data: 6 rows of step-megatron-a100.csv
    interval: [0.9549, 1.0472]
    measured_on: [a100-sxm]
    range:
      ranks: [64, 512]
      ranks_per_node: [8, 8]
      hidden: [12288, 25600]
      seq: [2048, 2048]
      tp: [8, 8]
      pp: [8, 64]
      dp: [1, 1]
      dtype: [fp16]
      mode: [1d]
      attention: [unfused]
      tp_overlap: [serial]
    rows: 6
    fitted_error_pct: 1.75
    held_out_error_pct: 1.94
    files:
    - name: step-megatron-a100.csv
      digest: x65f6f230110e
      held_out_error_pct: 1.94
  gemm:
  - data: 943 rows of gemm-a100.csv
    interval: [0.8933, 1.2054]
    measured_on: [a100-sxm]
    range:
      m: [1, 8192]
      n: [32, 65536]
      k: [32, 65536]
      dtype: [bf16]
      partials: [fp32]
    rows: 943
    fitted_error_pct: 5.86
    held_out_error_pct: 6
    files:
    - {name: gemm-a100.csv, digest: x43a990e60ba3, held_out_error_pct: 6}
  all_gather:
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.926, 1.18]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 4.29
    held_out_error_pct: 4.75
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 4.75
  all_to_all:
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.898, 1.2448]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [direct]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 5.06
    held_out_error_pct: 5.79
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 5.79
  reduce_scatter:
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.8642, 1.0751]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 4.02
    held_out_error_pct: 4.57
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 4.57
  all_reduce:
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.9018, 1.2949]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 4.55
    held_out_error_pct: 5.16
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 5.16
