format: 1
name: gb200-nvl72
description: NVIDIA GB200 NVL72, 72 GPUs on the NVSwitches of a rack, 400 Gb/s of network each
chip:
  kind: gpu
  peak:
    bf16: 2.5 PFLOP/s
    fp16: 2.5 PFLOP/s
    fp32: 80 TFLOP/s
    fp8: 5 PFLOP/s
    int8: 5 PFLOP/s
    fp4: 10 PFLOP/s
  memory: {size: 184.3 GiB, bandwidth: 8 TB/s, reserve: 4 GiB}
  sms: 148
  l2: 126 MiB
  copy_engines: 1
  power: {design: 1200 W}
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
      power_exponent: 0.6
    cast:
      launch: 2.5 us
      efficiency: 0.6
      maximum_launch: 8 us
      maximum_passes: 2
      fp8_overhead: 0.1
      fp4_overhead: 0.3
      block_overhead: 0.25
    attention:
      forward_efficiency: 0.75
      forward_softmax: 20
      forward_block: 80
      backward_efficiency: 0.7
      backward_softmax: 65
      backward_block: 300
      serving_efficiency: 0.7
      serving_softmax: 18
      serving_block: 80
      tail: 0.6
      flash2_rate: 7
      fp8_backward_share: 0.5
      serving_launch: 10 us
      cache_passes: 1.5
      cache_token: 600 ps
    experts:
      launch: 8 us
      choice: 100 ps
      row_passes: 1.3
      token_passes: 1.5
      math_overhead: 0.1
      narrow_overhead: 0.2
      memory_overhead: 0.05
      wave: 1 us
    dispatch:
      handshake: 28 us
      node: 4 us
      copy: 200 ns
      read_bandwidth: 10 GB/s
      sum_bandwidth: 8 GB/s
      warp_bandwidth: 700 MB/s
      link_efficiency: 0.6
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
  rings: 24
  protocols: [simple, ll, ll128]
  sms: 24
  pipelines: true
  pat: true
  nvls_tree: true
  nccl_tuning: true
  fitted:
    launch: 10.07 us
    launch_ramp: 2.055 us
    simple_launch: 8.392 us
    simple_hop: 7.107 us
    ll_efficiency: 0.2955
    ll128_launch: 24.76 us
    ll128_efficiency: 0.7252
    gather_copy: 0.5547
    reduce_copy: 0.5236
    p2p_launch: 8.661 us
    p2p_peer: 194.5 ns
    p2p_turn: 272.3 ns
    p2p_batch: 29.51 us
    p2p_staging: 7.126 us
    p2p_fill: 4.139 us
    p2p_copy: 0.1
    p2p_channels: 0.826
fabric:
- name: nvlink
  topology: switch
  size: 72
  bandwidth: 900 GB/s
  latency: 600 ns
  network: false
  ranks_per_port: 1
  oversubscription: 1
  reduces: true
  host_size: 4
  fitted:
    handshake: 734.9 ns
    efficiency: 0.782
    p2p_efficiency: 0.7404
    switch_launch: 34.03 us
    switch_fill: 3.561 us
    switch_efficiency: 0.5759
- name: network
  topology: switch
  size: 512
  bandwidth: 50 GB/s
  latency: 2.7 us
  network: true
  ranks_per_port: 1
  oversubscription: 1
  reduces: false
  fitted:
    handshake: 4.328 us
    efficiency: 0.9752
    p2p_efficiency: 0.9081
    gap: 192 ns
    staging: 6.684 us
    simple_latency: 14.19 us
    crowding: 0.03393
    tree_efficiency: 0.92
    tree_chunk: 1.322 MB
    nvls_chunk: 3.296 MB
    pat_efficiency: 0.75
    pat_block: 2.8 us
    p2p_gap: 4.069 us
    p2p_cap: 0.5019
    shared_p2p_cap: 0.3048
sources:
  chip.memory.reserve: inferred from the runtime's and NCCL's memory in github.com/ai-dynamo/aiconfigurator,
    src/aiconfigurator/systems
  chip.fitted.launch: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm.sustained_throttle: inferred from throttle, since a step is one endless kernel
  chip.fitted.attention_efficiency: assumed, and slowed by the same throttle
  chip.fitted.attention_backward_efficiency: assumed, and slowed by the same throttle
  chip.fitted.overlap: inferred from h100-sxm
  chip.fitted.overlap.copy_efficiency: arXiv 2511.13940
  matmul_rs.fused: those of Triton-distributed's kernels and of arXiv 2511.13940 on H100s, and of Flux's
    own figures on H800s. Flux itself differs on H100s, where its users measured it 17 to 25% slower than
    serial (github.com/bytedance/flux/issues/90)
  library: NCCL 2.30's protocols; one ring for each network port is inferred
  library.sms: inferred from github.com/NVIDIA/Fuser, pull request 5837
  fabric.0.latency: the NVLink hop of ring LL in NCCL 2.30's tuning table
  fabric.1: assumed, a full-bisection network with one port for each GPU
  fabric.1.latency: the network hop of ring LL in NCCL 2.30's tuning table
  fabric.1.fitted: taken over from h100-sxm
  chip.peak: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  chip.peak.fp32: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-gb200; without tensor cores
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  chip.power: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  chip.sms: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-gb200
  chip.l2: docs.nvidia.com/cuda/blackwell-tuning-guide
  chip.fitted: taken over from b200-sxm
  library.rings: assumed, one for each channel
  library.fitted: fitted to the NVL72 table of github.com/ROCm/xla at d02afb4f
  fabric.0: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  fabric.0.host_size: NVIDIA's DGX GB200 user guide
  fabric.0.fitted: fitted to the NVL72 table of github.com/ROCm/xla at d02afb4f
  fabric.1.bandwidth: NVIDIA's DGX GB200 user guide
calibration:
  all_gather:
  - level: 0
    data: 63 rows of collectives-nvl72.csv
    interval: [0.8141, 1.1815]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [4608, 19327352832]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 63
    fitted_error_pct: 6.94
    held_out_error_pct: 7.4
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 7.4
  all_reduce:
  - level: 0
    data: 63 rows of collectives-nvl72.csv
    interval: [0.8193, 1.1341]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [8192, 19327352832]
      protocol: [auto]
      chosen_algorithm: [ring, in_switch]
    rows: 63
    fitted_error_pct: 7.23
    held_out_error_pct: 7.92
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 7.92
  all_to_all:
  - level: 0
    data: 66 rows of collectives-nvl72.csv
    interval: [0.6804, 1.6018]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [4096, 19327352832]
      protocol: [auto]
      chosen_algorithm: [direct]
    rows: 66
    fitted_error_pct: 12.27
    held_out_error_pct: 14.52
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 14.52
  reduce_scatter:
  - level: 0
    data: 63 rows of collectives-nvl72.csv
    interval: [0.8593, 1.2679]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [4608, 19327352832]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 63
    fitted_error_pct: 7.71
    held_out_error_pct: 7.92
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 7.92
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
