format: 1
name: b200-sxm
description: NVIDIA B200 SXM 180 GB, 8 on an NVSwitch, 400 Gb/s of network each
chip:
  kind: gpu
  peak:
    bf16: 2.25 PFLOP/s
    fp16: 2.25 PFLOP/s
    fp32: 75 TFLOP/s
    fp8: 4.5 PFLOP/s
    int8: 4.5 PFLOP/s
    fp4: 9 PFLOP/s
  memory: {size: 178.35 GiB, bandwidth: 7.7 TB/s, reserve: 4 GiB}
  sms: 148
  l2: 126 MiB
  copy_engines: 1
  power: {design: 1000 W}
  fitted:
    launch: 1.896 us
    stream_efficiency: 0.85
    attention_efficiency: 0.45
    attention_backward_efficiency: 0.38
    gemm:
      tiles: [32x192, 64x64, 96x128, 96x192, 96x256, 128x32, 128x64, 128x128, 128x256, 160x128]
      dispatch: 4.752 ns
      wave: 229.1 ns
      stage: 53.9 ns
      fill: 3.525 us
      fill_bytes: 8.734 MB
      math_overhead: 0.1248
      memory_overhead: 0.1307
      idle_overhead: 0.573
      store_bandwidth: 140.9 GB/s
      l2_bandwidth: 257 GB/s
      l2_activation_share: 0.7002
      l2_weight_share: 0.1026
      tail_depth: 21730
      split: 2.509 us
      split_bandwidth: 5.867 TB/s
      throttle: 0.2998
      burst: 192.8 us
      sustained_throttle: 0.33
    overlap:
      decomposed_launch: 10 us
      host_call: 8 us
      fused_launch: 20 us
      fused_scatter_launch: 250 us
      fused_overhead: 0.03
      l2_reuse_share: 0.5
      reread_overhead: 0.6
      copy_latency: 12 us
      copy_efficiency: 0.81
      store_latency: 830 ns
      store_efficiency: 0.63
library:
  rings: 8
  protocols: [simple, ll, ll128]
  sms: 24
  fitted:
    launch: 7.514 us
    launch_ramp: 871.3 ns
    simple_launch: 4.697 us
    simple_hop: 4.702 us
    ll_efficiency: 0.4164
    ll128_launch: 18.66 us
    ll128_efficiency: 0.6689
    gather_copy: 0.7231
    reduce_copy: 0.7875
    p2p_launch: 7.15 us
    p2p_peer: 416.1 ns
    p2p_staging: 5.13 us
    p2p_fill: 2.407 us
    p2p_copy: 0.8261
    p2p_channels: 1.428
fabric:
- name: nvlink
  topology: switch
  size: 8
  bandwidth: 900 GB/s
  latency: 600 ns
  network: false
  ranks_per_port: 1
  oversubscription: 1
  reduces: true
  fitted:
    handshake: 702.6 ns
    efficiency: 0.8501
    p2p_efficiency: 0.713
    switch_launch: 77.15 us
    switch_efficiency: 0.5757
- name: network
  topology: switch
  size: 4096
  bandwidth: 50 GB/s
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
  chip.peak: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/b200_sxm.yaml
  chip.peak.fp32: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-gb200; without tensor cores
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: the device's own figures, github.com/pytorch/ao/pull/4002
  chip.power: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/b200_sxm.yaml
  chip.sms: the device's own figures, github.com/pytorch/ao/pull/4002
  chip.l2: the device's own figures, github.com/pytorch/ao/pull/4002
  fabric.0: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/b200_sxm.yaml
  fabric.1.bandwidth: one 400 Gb/s port for each GPU, by NVIDIA's DGX B200 user guide
  chip.memory.reserve: inferred from the runtime's and NCCL's memory in github.com/ai-dynamo/aiconfigurator,
    src/aiconfigurator/systems
  chip.fitted: assumed
  chip.fitted.launch: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm.sustained_throttle: inferred from throttle, since a step is one endless kernel
  chip.fitted.attention_efficiency: assumed, and slowed by the same throttle
  chip.fitted.attention_backward_efficiency: assumed, and slowed by the same throttle
  chip.fitted.overlap: inferred from h100-sxm
  chip.fitted.overlap.copy_efficiency: arXiv 2511.13940
  library: NCCL 2.30's protocols; one ring for each network port is inferred
  library.sms: inferred from github.com/NVIDIA/Fuser, pull request 5837
  library.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  fabric.0.latency: the NVLink hop of ring LL in NCCL 2.30's tuning table
  fabric.0.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  fabric.1: assumed, a full-bisection network with one port for each GPU
  fabric.1.latency: the network hop of ring LL in NCCL 2.30's tuning table
  fabric.1.fitted: taken over from h100-sxm
calibration:
  gemm:
  - data: 3608 rows of gemm-b200.csv
    interval: [0.8896, 1.1792]
    measured_on: [b200-sxm]
    range:
      m: [1, 32768]
      n: [32, 65536]
      k: [32, 65536]
      dtype: [bf16]
      partials: [fp32]
    rows: 3608
    fitted_error_pct: 6.25
    held_out_error_pct: 6.29
    files:
    - {name: gemm-b200.csv, digest: x3b7c1326c1a9, held_out_error_pct: 6.29}
  all_gather:
  - level: 0
    data: 42 rows of collectives-b200.csv
    interval: [0.9154, 1.18]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 4.65
    held_out_error_pct: 5.29
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 5.29
  all_to_all:
  - level: 0
    data: 42 rows of collectives-b200.csv
    interval: [0.9075, 1.1505]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [direct]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 4.43
    held_out_error_pct: 5.28
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 5.28
  reduce_scatter:
  - level: 0
    data: 42 rows of collectives-b200.csv
    interval: [0.8863, 1.1262]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 4.07
    held_out_error_pct: 4.44
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 4.44
  all_reduce:
  - level: 0
    data: 42 rows of collectives-b200.csv
    interval: [0.9023, 1.1146]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      chosen_algorithm: [ring, in_switch]
      protocol: [auto]
    rows: 42
    fitted_error_pct: 3.8
    held_out_error_pct: 4.28
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 4.28
