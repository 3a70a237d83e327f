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
      sustained_throttle: 0.42
      power_exponent: 0.6
    cast:
      launch: 4.355 us
      efficiency: 0.6046
      maximum_launch: 7.548 us
      maximum_passes: 0.9961
      fp8_overhead: 0.05065
      fp4_overhead: 0.6274
      block_overhead: 0.25
      block_depth: 1.785 ns
    attention:
      forward_efficiency: 0.9994
      forward_softmax: 10.92
      forward_block: 83.22
      backward_efficiency: 0.8965
      backward_softmax: 44.26
      backward_block: 155.2
      serving_efficiency: 0.8755
      serving_softmax: 15.87
      serving_block: 64.78
      tail: 1.23
      flash2_rate: 7
      fp8_backward_share: 0.9563
      serving_launch: 13.8 us
      cache_passes: 1.043
      cache_token: 220.4 ps
    experts:
      launch: 11.61 us
      choice: 614.8 ps
      column: 372.2 ps
      row_passes: 2.393
      token_passes: 3.733
      math_overhead: 0.0000382
      narrow_overhead: 0.06483
      memory_overhead: 0.0000136
      wave: 1.864 us
    dispatch:
      handshake: 33.61 us
      node: 4 us
      copy: 242.6 ns
      read_bandwidth: 8.753 GB/s
      sum_bandwidth: 7.181 GB/s
      warp_bandwidth: 683.4 MB/s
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
  rings: 8
  protocols: [simple, ll, ll128]
  sms: 24
  pipelines: true
  pat: true
  nvls_tree: true
  nccl_tuning: true
  fitted:
    launch: 7.342 us
    launch_ramp: 1.23 us
    simple_launch: 5.434 us
    simple_hop: 9.674 us
    ll_efficiency: 0.3444
    ll128_launch: 33.13 us
    ll128_efficiency: 0.6937
    gather_copy: 0.5922
    reduce_copy: 0.62
    p2p_launch: 7.179 us
    p2p_peer: 353.8 ns
    p2p_turn: 258.8 ns
    p2p_batch: 30.05 us
    p2p_staging: 5.174 us
    p2p_fill: 3.663 us
    p2p_copy: 0.1
    p2p_channels: 0.7978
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
    handshake: 758.7 ns
    efficiency: 0.7662
    p2p_efficiency: 0.7381
    switch_launch: 38.29 us
    switch_fill: 3.183 us
    switch_efficiency: 0.615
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
  chip.fitted.dispatch: fitted to github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.experts: fitted to github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.cast: fitted to github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.attention: fitted to github.com/ai-dynamo/aiconfigurator at 095f58a5; for training, as on gb200-nvl72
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
  chip.fitted.gemm.sustained_throttle: chosen so that Megatron-LM's steps take as long here as its costs on the H100 imply
  chip.fitted.overlap: inferred from h100-sxm
  chip.fitted.overlap.copy_efficiency: arXiv 2511.13940
  matmul_rs.fused: those of Triton-distributed's kernels and of arXiv 2511.13940 on H100s, and of Flux's
    own figures on H800s. Flux itself differs on H100s, where its users measured it 17 to 25% slower than
    serial (github.com/bytedance/flux/issues/90)
  library: NCCL 2.30's protocols; one ring for each network port is inferred
  library.sms: inferred from github.com/NVIDIA/Fuser, pull request 5837
  library.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5, starting
    from the values of gb200-nvl72
  fabric.0.latency: the NVLink hop of ring LL in NCCL 2.30's tuning table
  fabric.0.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5, starting
    from the values of gb200-nvl72
  fabric.1: assumed, a full-bisection network with one port for each GPU
  fabric.1.latency: the network hop of ring LL in NCCL 2.30's tuning table
  fabric.1.fitted: taken over from h100-sxm
calibration:
  attention:
  - data: 541 rows of attention-b200.csv, attention-mla-b200.csv
    interval: [0.8546, 1.2946]
    measured_on: [b200-sxm]
    range:
      batch: [1, 256]
      window: [0, 8192]
      causal: [1, 1]
      kv_write: [1, 1]
      seq: [512, 32768]
      dtype: [bf16]
      pass: [forward]
      attention: [flash]
    rows: 541
    fitted_error_pct: 8.9
    held_out_error_pct: 8.9
    files:
    - name: attention-b200.csv
      digest: xea0ec86e6160
      held_out_error_pct: 8.76
    - name: attention-mla-b200.csv
      digest: x71ad488b1980
      held_out_error_pct: 9.24
  combine:
  - level: 0
    data: 143 rows of dispatch-b200.csv
    interval: [0.8442, 1.1689]
    measured_on: [b200-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      tokens: [1, 131072]
      experts: [8, 512]
      top_k: [1, 22]
      sms: [20, 20]
      hidden: [2048, 7168]
      dtype: [bf16]
      chosen_dispatcher: [deduplicated]
    rows: 143
    fitted_error_pct: 7.09
    held_out_error_pct: 7.23
    files:
    - name: dispatch-b200.csv
      digest: x442082794e4f
      held_out_error_pct: 7.23
  dispatch:
  - level: 0
    data: 143 rows of dispatch-b200.csv
    interval: [0.8886, 1.1673]
    measured_on: [b200-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      tokens: [1, 131072]
      experts: [8, 512]
      top_k: [1, 22]
      sms: [20, 20]
      hidden: [2048, 7168]
      dtype: [fp8]
      chosen_dispatcher: [deduplicated]
    rows: 143
    fitted_error_pct: 5.42
    held_out_error_pct: 5.71
    files:
    - name: dispatch-b200.csv
      digest: x442082794e4f
      held_out_error_pct: 5.71
  moe:
  - data: 648 rows of moe-b200.csv
    interval: [0.7759, 1.5429]
    measured_on: [b200-sxm]
    range:
      tokens: [1, 16384]
      experts: [8, 512]
      top_k: [1, 10]
      expert_ffn: [512, 16384]
      ep: [1, 256]
      expert_tp: [1, 32]
      hidden: [2048, 6144]
      dtype: [bf16]
      scaling: [none]
      pass: [forward]
      routing: [balanced, power_law_1.01, power_law_1.2]
    rows: 648
    fitted_error_pct: 13.55
    held_out_error_pct: 13.62
    files:
    - {name: moe-b200.csv, digest: xae3636778877, held_out_error_pct: 13.62}
  - data: 567 rows of moe-fp8-b200.csv
    interval: [0.8476, 1.557]
    measured_on: [b200-sxm]
    range:
      tokens: [1, 16384]
      experts: [8, 512]
      top_k: [1, 10]
      expert_ffn: [512, 16384]
      ep: [1, 256]
      expert_tp: [1, 32]
      hidden: [2048, 6144]
      dtype: [fp8]
      scaling: [tensorwise]
      pass: [forward]
      routing: [balanced, power_law_1.01, power_law_1.2]
    rows: 567
    fitted_error_pct: 11.41
    held_out_error_pct: 11.65
    files:
    - name: moe-fp8-b200.csv
      digest: x31c6283774f0
      held_out_error_pct: 11.65
  gemm:
  - data: 605 rows of gemm-fp8-b200.csv
    interval: [0.9017, 1.1159]
    measured_on: [b200-sxm]
    range:
      m: [1, 32768]
      n: [32, 65536]
      k: [32, 65536]
      dtype: [fp8]
      partials: [fp32]
      scaling: [tensorwise]
    rows: 605
    fitted_error_pct: 5.26
    held_out_error_pct: 5.32
    files:
    - name: gemm-fp8-b200.csv
      digest: x577a7d8078f2
      held_out_error_pct: 5.32
  - data: 504 rows of gemm-fp4-b200.csv
    interval: [0.9073, 1.2135]
    measured_on: [b200-sxm]
    range:
      m: [1, 32768]
      n: [128, 65536]
      k: [128, 65536]
      dtype: [fp4]
      partials: [fp32]
      scaling: [mx]
    rows: 504
    fitted_error_pct: 5.94
    held_out_error_pct: 6.01
    files:
    - name: gemm-fp4-b200.csv
      digest: x12275fa98ad5
      held_out_error_pct: 6.01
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
    interval: [0.9524, 1.1368]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 42
    fitted_error_pct: 3.8
    held_out_error_pct: 4.21
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 4.21
  all_to_all:
  - level: 0
    data: 42 rows of collectives-b200.csv
    interval: [0.8701, 1.1655]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [direct]
    rows: 42
    fitted_error_pct: 5.17
    held_out_error_pct: 5.77
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 5.77
  reduce_scatter:
  - level: 0
    data: 42 rows of collectives-b200.csv
    interval: [0.9339, 1.0995]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 42
    fitted_error_pct: 3.52
    held_out_error_pct: 3.94
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 3.94
  all_reduce:
  - level: 0
    data: 42 rows of collectives-b200.csv
    interval: [0.9127, 1.1578]
    measured_on: [b200-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [ring, in_switch]
    rows: 42
    fitted_error_pct: 3.43
    held_out_error_pct: 3.6
    files:
    - name: collectives-b200.csv
      digest: x5afb92b9658a
      held_out_error_pct: 3.6
