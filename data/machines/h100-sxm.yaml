format: 1
name: h100-sxm
description: NVIDIA H100 SXM 80 GB, 8 on an NVSwitch, 400 Gb/s of network each
chip:
  kind: gpu
  peak:
    bf16: 989 TFLOP/s
    fp16: 989 TFLOP/s
    fp32: 67 TFLOP/s
    fp8: 1.979 PFLOP/s
    int8: 1.979 PFLOP/s
  memory: {size: 79.2 GiB, bandwidth: 3.35 TB/s, reserve: 4 GiB}
  sms: 132
  l2: 50 MiB
  copy_engines: 1
  power: {design: 700 W}
  fitted:
    launch: 2.498 us
    stream_efficiency: 0.85
    gemm:
      tiles: [32x128, 64x16, 64x64, 96x64, 96x128, 96x192, 96x256, 128x128, 128x192, 128x256, 160x256,
        192x16]
      dispatch: 2.846 ns
      wave: 448.4 ns
      stage: 83.31 ns
      fill: 142.1 ns
      fill_bytes: 83.33 kB
      math_overhead: 0.1977
      memory_overhead: 0.1574
      idle_overhead: 0.1886
      store_bandwidth: 65.55 GB/s
      l2_bandwidth: 328.1 GB/s
      l2_activation_share: 0.6466
      l2_weight_share: 0.1184
      tail_depth: 113.4
      split: 2.601 us
      split_bandwidth: 7.733 TB/s
      throttle: 0.1607
      burst: 3.889 ms
      sustained_throttle: 0.165
      power_exponent: 0.6
    cast:
      launch: 1.256 us
      efficiency: 0.8344
      maximum_launch: 7.957 us
      maximum_passes: 1.267
      fp8_overhead: 0.05845
      fp4_overhead: 0.3
      block_overhead: 0.1847
      block_depth: 1.086 ns
    attention:
      forward_efficiency: 0.9062
      forward_softmax: 22.85
      forward_block: 108.3
      backward_efficiency: 0.7813
      backward_softmax: 66.41
      backward_block: 319.1
      serving_efficiency: 0.7394
      serving_softmax: 16.91
      serving_block: 86.61
      tail: 0.4066
      flash2_rate: 6.991
      fp8_backward_share: 0.4818
      serving_launch: 9.238 us
      cache_passes: 1.367
      cache_token: 640 ps
    experts:
      launch: 5.518 us
      choice: 282 ps
      column: 1.219 ns
      row_passes: 1.565
      token_passes: 2.415
      math_overhead: 0.02859
      narrow_overhead: 0.1855
      memory_overhead: 0.00007158
      wave: 1.763 us
    dispatch:
      handshake: 23.72 us
      node: 3.892 us
      copy: 174.9 ns
      read_bandwidth: 10.44 GB/s
      sum_bandwidth: 7.299 GB/s
      warp_bandwidth: 681 MB/s
      link_efficiency: 0.6586
    overlap:
      decomposed_launch: 10 us
      host_call: 9.503 us
      fused_launch: 20 us
      fused_scatter_launch: 243.1 us
      fused_overhead: 0.03
      l2_reuse_share: 0.4235
      reread_overhead: 0.6
      copy_latency: 12 us
      copy_efficiency: 0.82
      store_latency: 830 ns
      store_efficiency: 0.6457
library:
  rings: 8
  protocols: [simple, ll, ll128]
  sms: 24
  pipelines: true
  pat: true
  nvls_tree: true
  nccl_tuning: true
  fitted:
    launch: 4.38 us
    launch_ramp: 1.149 us
    simple_launch: 26 us
    simple_hop: 2.312 us
    ll_efficiency: 0.366
    ll128_launch: 10.48 us
    ll128_efficiency: 0.7993
    gather_copy: 0.4252
    reduce_copy: 0.4008
    p2p_launch: 5.287 us
    p2p_peer: 188.8 ns
    p2p_turn: 10 ns
    p2p_batch: 1 us
    p2p_staging: 4.452 us
    p2p_fill: 2.716 us
    p2p_copy: 0.1227
    p2p_channels: 1.501
fabric:
- name: nvlink
  topology: switch
  size: 8
  bandwidth: 450 GB/s
  latency: 600 ns
  network: false
  ranks_per_port: 1
  oversubscription: 1
  reduces: true
  fitted:
    handshake: 276.6 ns
    efficiency: 0.8173
    p2p_efficiency: 0.7751
    switch_launch: 38.36 us
    switch_fill: 1 us
    switch_efficiency: 0.7254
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
  chip.fitted.attention: fitted to github.com/ai-dynamo/aiconfigurator at 095f58a5, github.com/Dao-AILab/flash-attention, and the H200 of github.com/NVIDIA/cudnn-frontend at 3929da2
  chip.peak: glennklockwood.com/garden/processors/h100; dense, and fp32 without tensor cores
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/h100_sxm.yaml
  chip.power: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/h100_sxm.yaml
  chip.sms: glennklockwood.com/garden/processors/h100
  chip.l2: archive-lib.hpctech.co.jp/gpuproduct/nvidia-h100.html
  fabric.0: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/h100_sxm.yaml
  fabric.1.bandwidth: one 400 Gb/s port, as in github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.memory.reserve: inferred from the runtime's and NCCL's memory in github.com/ai-dynamo/aiconfigurator,
    src/aiconfigurator/systems
  chip.fitted: assumed
  chip.fitted.launch: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm.sustained_throttle: inferred from throttle, since a step is one endless kernel
  chip.fitted.overlap: fitted to data/measurements/published.csv
  chip.fitted.overlap.copy_efficiency: arXiv 2511.13940
  matmul_rs.fused: those of Triton-distributed's kernels and of arXiv 2511.13940 on H100s, and of Flux's
    own figures on H800s. Flux itself differs on H100s, where its users measured it 17 to 25% slower than
    serial (github.com/bytedance/flux/issues/90)
  library: NCCL 2.30's protocols; one ring for each network port is inferred
  library.sms: github.com/NVIDIA/Fuser, pull request 5837
  library.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5 and
    of github.com/xxrjun/nccl-tests-cluster
  fabric.0.latency: the NVLink hop of ring LL in NCCL 2.30's tuning table
  fabric.0.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5 and
    of github.com/xxrjun/nccl-tests-cluster
  fabric.1: assumed, a full-bisection network with one port for each GPU
  fabric.1.latency: the network hop of ring LL in NCCL 2.30's tuning table
  fabric.1.fitted: fitted to 10 nodes of github.com/xxrjun/nccl-tests-cluster at 455de4f8
  fabric.1.fitted.handshake: taken over from a100-sxm
  fabric.1.fitted.gap: taken over from a100-sxm
  fabric.1.fitted.pat_efficiency: NCCL 2.30's tuning table
  fabric.1.fitted.pat_block: NCCL 2.30's tuning table
  fabric.1.fitted.tree_efficiency: NCCL 2.30's tuning table
calibration:
  attention:
  - data: 587 rows of attention-h100.csv, attention-mla-h100.csv, and more
    interval: [0.8095, 1.214]
    measured_on: [h100-sxm, h200-sxm]
    range:
      batch: [1, 256]
      window: [0, 8192]
      causal: [0, 1]
      kv_write: [0, 1]
      seq: [512, 32768]
      dtype: [bf16]
      pass: [forward, backward]
      attention: [flash]
    rows: 587
    fitted_error_pct: 8.75
    held_out_error_pct: 8.94
    files:
    - name: attention-h100.csv
      digest: x0c0c746765d2
      held_out_error_pct: 9.11
    - name: attention-mla-h100.csv
      digest: xbffd50f64572
      held_out_error_pct: 9.35
    - name: attention-training.csv
      digest: xd6d9119eca55
      held_out_error_pct: 2.76
  - data: 16 rows of attention-training.csv
    interval: [0.6781, 1.4747]
    measured_on: [h200-sxm]
    range:
      batch: [1, 1]
      causal: [0, 1]
      seq: [4096, 32768]
      dtype: [fp8]
      pass: [backward, forward]
      attention: [flash]
    rows: 16
    fitted_error_pct: 10.17
    held_out_error_pct: 13.92
    files:
    - name: attention-training.csv
      digest: xd6d9119eca55
      held_out_error_pct: 13.92
  - data: 14 rows of attention-flash2.csv
    interval: [0.9094, 1.0996]
    measured_on: [h100-sxm]
    range:
      batch: [2, 32]
      causal: [0, 1]
      seq: [512, 8192]
      dtype: [fp16]
      pass: [both]
      attention: [flash2]
    rows: 14
    fitted_error_pct: 3.21
    held_out_error_pct: 4.08
    files:
    - name: attention-flash2.csv
      digest: x0e7e36fe766f
      held_out_error_pct: 4.08
  combine:
  - level: 0
    data: 143 rows of dispatch-h100.csv
    interval: [0.8343, 1.1028]
    measured_on: [h100-sxm]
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
    fitted_error_pct: 6.4
    held_out_error_pct: 6.64
    files:
    - name: dispatch-h100.csv
      digest: xbc3e0b669be1
      held_out_error_pct: 6.64
  - level: 1
    data: 19 rows of dispatch-h100-nodes.csv
    interval: [0.956, 1.2194]
    measured_on: [h100-sxm]
    range:
      ranks: [16, 32]
      ranks_per_node: [8, 8]
      tokens: [1, 65536]
      experts: [256, 256]
      top_k: [8, 8]
      sms: [20, 20]
      hidden: [7168, 7168]
      dtype: [bf16]
      chosen_dispatcher: [deduplicated]
    placements: [8]
    rows: 19
    fitted_error_pct: 6.39
    held_out_error_pct: 6.41
    files:
    - name: dispatch-h100-nodes.csv
      digest: xf9418cdcac99
      held_out_error_pct: 6.41
  dispatch:
  - level: 0
    data: 143 rows of dispatch-h100.csv
    interval: [0.9382, 1.1626]
    measured_on: [h100-sxm]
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
    fitted_error_pct: 4.63
    held_out_error_pct: 4.72
    files:
    - name: dispatch-h100.csv
      digest: xbc3e0b669be1
      held_out_error_pct: 4.72
  - level: 1
    data: 19 rows of dispatch-h100-nodes.csv
    interval: [0.6473, 1.05]
    measured_on: [h100-sxm]
    range:
      ranks: [16, 32]
      ranks_per_node: [8, 8]
      tokens: [1, 65536]
      experts: [256, 256]
      top_k: [8, 8]
      sms: [20, 20]
      hidden: [7168, 7168]
      dtype: [fp8]
      chosen_dispatcher: [deduplicated]
    placements: [8]
    rows: 19
    fitted_error_pct: 9.9
    held_out_error_pct: 10.03
    files:
    - name: dispatch-h100-nodes.csv
      digest: xf9418cdcac99
      held_out_error_pct: 10.03
  moe:
  - data: 873 rows of moe-h100.csv
    interval: [0.7737, 1.4028]
    measured_on: [h100-sxm]
    range:
      tokens: [1, 16384]
      experts: [8, 512]
      top_k: [2, 10]
      expert_ffn: [768, 16384]
      ep: [1, 256]
      expert_tp: [1, 32]
      hidden: [2048, 6144]
      dtype: [bf16]
      scaling: [none]
      pass: [forward]
      routing: [balanced, power_law_1.01, power_law_1.2]
    rows: 873
    fitted_error_pct: 12.68
    held_out_error_pct: 12.8
    files:
    - {name: moe-h100.csv, digest: xeac7c422e56a, held_out_error_pct: 12.8}
  - data: 567 rows of moe-fp8-h100.csv
    interval: [0.8716, 2.8036]
    measured_on: [h100-sxm]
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
    fitted_error_pct: 14.49
    held_out_error_pct: 14.63
    files:
    - name: moe-fp8-h100.csv
      digest: xc59d09c7fe1e
      held_out_error_pct: 14.63
  gemm:
  - data: 605 rows of gemm-fp8-h100.csv
    interval: [0.8821, 1.0803]
    measured_on: [h100-sxm]
    range:
      m: [1, 32768]
      n: [32, 65536]
      k: [32, 65536]
      dtype: [fp8]
      partials: [fp32]
      scaling: [tensorwise]
    rows: 605
    fitted_error_pct: 4.13
    held_out_error_pct: 4.16
    files:
    - name: gemm-fp8-h100.csv
      digest: x87bfd37ab7c7
      held_out_error_pct: 4.16
  - data: 504 rows of gemm-fp8-block-h100.csv
    interval: [0.827, 1.5155]
    measured_on: [h100-sxm]
    range:
      m: [1, 32768]
      n: [128, 65536]
      k: [128, 65536]
      dtype: [fp8]
      partials: [fp32]
      scaling: [blockwise]
    rows: 504
    fitted_error_pct: 12.96
    held_out_error_pct: 13.16
    files:
    - name: gemm-fp8-block-h100.csv
      digest: x7fee473e0b0b
      held_out_error_pct: 13.16
  - data: 3608 rows of gemm-h100.csv
    interval: [0.9158, 1.1197]
    measured_on: [h100-sxm]
    range:
      m: [1, 32768]
      n: [32, 65536]
      k: [32, 65536]
      dtype: [bf16]
      partials: [fp32]
    rows: 3608
    fitted_error_pct: 4.39
    held_out_error_pct: 4.42
    files:
    - {name: gemm-h100.csv, digest: xedfd1f8a66bf, held_out_error_pct: 4.42}
  ag_matmul:
  - schedule: serial
    level: 0
    data: 7 rows of matmul.csv
    interval: [0.6815, 1.4672]
    measured_on: [h800-sxm, h100-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      m: [1024, 4096]
      n: [49152, 53248]
      k: [4096, 16384]
      dtype: [fp16, bf16]
      protocol: [auto]
    rows: 7
    fitted_error_pct: 17.07
    held_out_error_pct: 17.07
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 17.07}
  - schedule: fused
    level: 0
    data: 7 rows of matmul.csv
    interval: [0.7681, 1.3019]
    measured_on: [h800-sxm, h100-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      m: [1024, 4096]
      n: [49152, 53248]
      k: [4096, 16384]
      dtype: [fp16, bf16]
      protocol: [auto]
    rows: 7
    fitted_error_pct: 11.14
    held_out_error_pct: 11.24
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 11.24}
  - schedule: decomposed
    level: 0
    data: 6 rows of matmul.csv
    interval: [0.8237, 1.214]
    measured_on: [h100-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      m: [1024, 4096]
      n: [53248, 53248]
      k: [4096, 16384]
      dtype: [bf16]
      protocol: [auto]
    rows: 6
    fitted_error_pct: 8.15
    held_out_error_pct: 8.05
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 8.05}
  matmul_rs:
  - schedule: serial
    level: 0
    data: 5 rows of matmul.csv
    interval: [0.9363, 1.068]
    measured_on: [h800-sxm, h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      m: [4096, 8192]
      n: [4096, 12288]
      k: [8192, 49152]
      dtype: [fp16, bf16]
      protocol: [auto]
    rows: 5
    fitted_error_pct: 2.42
    held_out_error_pct: 2.42
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 2.42}
  - schedule: fused
    level: 0
    data: 10 rows of matmul.csv
    interval: [0.8654, 1.1556]
    measured_on: [h800-sxm, h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      m: [4096, 32768]
      n: [4096, 32768]
      k: [4096, 65536]
      dtype: [fp16, bf16]
      protocol: [auto]
    rows: 10
    fitted_error_pct: 5.64
    held_out_error_pct: 6.4
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 6.4}
  all_reduce:
  - level: 1
    data: 30 rows of collectives-h100-10-nodes.csv, collectives-h100-10-nodes-2-each.csv
    interval: [0.8785, 1.1146]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33554432, 17179869184]
      protocol: [auto]
      chosen_algorithm: [ring, nvls_tree]
    placements: [1, 8, 2]
    rows: 30
    fitted_error_pct: 1.98
    held_out_error_pct: 2.75
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 2.44
    - name: collectives-h100-10-nodes-2-each.csv
      digest: x39a7fa107fbd
      held_out_error_pct: 3.38
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.9177, 1.1264]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      protocol: [auto]
      chosen_algorithm: [ring, in_switch]
    rows: 52
    fitted_error_pct: 4.08
    held_out_error_pct: 4.51
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 4.81
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 3.28
  all_gather:
  - level: 1
    data: 30 rows of collectives-h100-10-nodes.csv, collectives-h100-10-nodes-2-each.csv
    interval: [0.8968, 1.288]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33553920, 17179869120]
      protocol: [auto]
      chosen_algorithm: [ring]
    placements: [1, 8, 2]
    rows: 30
    fitted_error_pct: 3.96
    held_out_error_pct: 4.34
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 5.23
    - name: collectives-h100-10-nodes-2-each.csv
      digest: x39a7fa107fbd
      held_out_error_pct: 2.57
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.9574, 1.1403]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 52
    fitted_error_pct: 3.66
    held_out_error_pct: 3.82
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 4.08
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 2.73
  reduce_scatter:
  - level: 1
    data: 30 rows of collectives-h100-10-nodes.csv, collectives-h100-10-nodes-2-each.csv
    interval: [0.9156, 1.319]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33553920, 17179869120]
      protocol: [auto]
      chosen_algorithm: [ring]
    placements: [1, 8, 2]
    rows: 30
    fitted_error_pct: 4.62
    held_out_error_pct: 4.91
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 5.77
    - name: collectives-h100-10-nodes-2-each.csv
      digest: x39a7fa107fbd
      held_out_error_pct: 3.21
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.8804, 1.1106]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 52
    fitted_error_pct: 3.69
    held_out_error_pct: 4.52
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 4.94
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 2.75
  all_to_all:
  - level: 1
    data: 30 rows of collectives-h100-10-nodes.csv, collectives-h100-10-nodes-2-each.csv
    interval: [0.9498, 1.0682]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33553920, 17179869120]
      protocol: [auto]
      chosen_algorithm: [direct]
    placements: [1, 8, 2]
    rows: 30
    fitted_error_pct: 1.74
    held_out_error_pct: 1.76
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 2.19
    - name: collectives-h100-10-nodes-2-each.csv
      digest: x39a7fa107fbd
      held_out_error_pct: 0.91
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.8851, 1.9755]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      protocol: [auto]
      chosen_algorithm: [direct]
    rows: 52
    fitted_error_pct: 7.64
    held_out_error_pct: 8.16
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 9.15
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 3.96
  sendrecv:
  - level: 1
    data: 30 rows of collectives-h100-10-nodes.csv, collectives-h100-10-nodes-2-each.csv
    interval: [0.9831, 1.0199]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33554432, 17179869184]
      protocol: [auto]
      chosen_algorithm: [direct]
    placements: [1, 8, 2]
    rows: 30
    fitted_error_pct: 0.65
    held_out_error_pct: 0.7
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 0.62
    - name: collectives-h100-10-nodes-2-each.csv
      digest: x39a7fa107fbd
      held_out_error_pct: 0.86
  - level: 0
    data: 10 rows of h100-1-node.csv
    interval: [0.9027, 1.1078]
    measured_on: [h100-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      bytes: [33554432, 17179869184]
      protocol: [auto]
      chosen_algorithm: [direct]
    rows: 10
    fitted_error_pct: 4.54
    held_out_error_pct: 5.01
    files:
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 5.01
