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
    attention_efficiency: 0.52
    attention_backward_efficiency: 0.43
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
    overlap:
      decomposed_launch: 10 us
      host_call: 9.063 us
      fused_launch: 20 us
      fused_scatter_launch: 245 us
      fused_overhead: 0.03
      l2_reuse_share: 0.4483
      reread_overhead: 0.6
      copy_latency: 12 us
      copy_efficiency: 0.82
      store_latency: 830 ns
      store_efficiency: 0.6458
library:
  rings: 8
  protocols: [simple, ll, ll128]
  sms: 24
  fitted:
    launch: 4.473 us
    launch_ramp: 879.4 ns
    simple_launch: 21.02 us
    simple_hop: 2.174 us
    ll_efficiency: 0.4517
    ll128_launch: 8.368 us
    ll128_efficiency: 0.8216
    gather_copy: 0.5151
    reduce_copy: 0.491
    p2p_launch: 5.353 us
    p2p_peer: 180.6 ns
    p2p_staging: 4.495 us
    p2p_fill: 2.433 us
    p2p_copy: 0.1197
    p2p_channels: 1.491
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
    handshake: 237.7 ns
    efficiency: 0.8472
    p2p_efficiency: 0.7725
    switch_launch: 50.51 us
    switch_efficiency: 0.6971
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
  chip.fitted.attention_efficiency: assumed, and slowed by the same throttle
  chip.fitted.attention_backward_efficiency: assumed, and slowed by the same throttle
  chip.fitted.overlap: fitted to data/measurements/published.csv
  chip.fitted.overlap.copy_efficiency: arXiv 2511.13940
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
calibration:
  ag_matmul:
  - schedule: serial
    level: 0
    data: 7 rows of matmul.csv
    interval: [0.6887, 1.452]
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
    fitted_error_pct: 16.61
    held_out_error_pct: 16.61
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 16.61}
  - schedule: fused
    level: 0
    data: 7 rows of matmul.csv
    interval: [0.7693, 1.2998]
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
    fitted_error_pct: 11.29
    held_out_error_pct: 11.08
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 11.08}
  - schedule: decomposed
    level: 0
    data: 6 rows of matmul.csv
    interval: [0.8226, 1.2156]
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
    fitted_error_pct: 8.08
    held_out_error_pct: 8.31
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 8.31}
  matmul_rs:
  - schedule: serial
    level: 0
    data: 5 rows of matmul.csv
    interval: [0.9382, 1.0658]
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
    fitted_error_pct: 2.41
    held_out_error_pct: 2.41
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 2.41}
  - schedule: fused
    level: 0
    data: 10 rows of matmul.csv
    interval: [0.8643, 1.1569]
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
    fitted_error_pct: 5.73
    held_out_error_pct: 6.58
    files:
    - {name: matmul.csv, digest: xe2430c875e42, held_out_error_pct: 6.58}
  gemm:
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
  all_gather:
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.959, 1.1321]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 52
    fitted_error_pct: 3.33
    held_out_error_pct: 3.56
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 4.01
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 1.65
  - level: 1
    data: 20 rows of collectives-h100-10-nodes.csv
    interval: [0.7924, 1.1496]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33553920, 17179869120]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 20
    fitted_error_pct: 3.79
    held_out_error_pct: 4
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 4
  all_to_all:
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.8857, 1.9754]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      chosen_algorithm: [direct]
      protocol: [auto]
    rows: 52
    fitted_error_pct: 7.56
    held_out_error_pct: 8.15
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 9.14
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 3.99
  - level: 1
    data: 20 rows of collectives-h100-10-nodes.csv
    interval: [0.9607, 1.347]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33553920, 17179869120]
      chosen_algorithm: [direct]
      protocol: [auto]
    rows: 20
    fitted_error_pct: 4.38
    held_out_error_pct: 4.56
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 4.56
  reduce_scatter:
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.8731, 1.0715]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 52
    fitted_error_pct: 3.73
    held_out_error_pct: 4.13
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 4.4
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 2.98
  - level: 1
    data: 20 rows of collectives-h100-10-nodes.csv
    interval: [0.9427, 1.1907]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33553920, 17179869120]
      chosen_algorithm: [ring]
      protocol: [auto]
    rows: 20
    fitted_error_pct: 2.68
    held_out_error_pct: 2.94
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 2.94
  all_reduce:
  - level: 0
    data: 52 rows of collectives-h100.csv, h100-1-node.csv
    interval: [0.926, 1.1016]
    measured_on: [h100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 17179869184]
      chosen_algorithm: [ring, in_switch]
      protocol: [auto]
    rows: 52
    fitted_error_pct: 3.49
    held_out_error_pct: 3.79
    files:
    - name: collectives-h100.csv
      digest: x8aeca80d00d6
      held_out_error_pct: 4.2
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 2.1
  - level: 1
    data: 20 rows of collectives-h100-10-nodes.csv
    interval: [0.8964, 1.1872]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33554432, 17179869184]
      chosen_algorithm: [ring, tree]
      protocol: [auto]
    rows: 20
    fitted_error_pct: 2.69
    held_out_error_pct: 3.2
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 3.2
  sendrecv:
  - level: 1
    data: 20 rows of collectives-h100-10-nodes.csv
    interval: [0.9935, 1.0194]
    measured_on: [h100-sxm]
    range:
      ranks: [10, 80]
      ranks_per_node: [1, 8]
      bytes: [33554432, 17179869184]
      chosen_algorithm: [direct]
      protocol: [auto]
    rows: 20
    fitted_error_pct: 0.34
    held_out_error_pct: 0.37
    files:
    - name: collectives-h100-10-nodes.csv
      digest: x4c35d1572097
      held_out_error_pct: 0.37
  - level: 0
    data: 10 rows of h100-1-node.csv
    interval: [0.9025, 1.108]
    measured_on: [h100-sxm]
    range:
      ranks: [8, 8]
      ranks_per_node: [8, 8]
      bytes: [33554432, 17179869184]
      chosen_algorithm: [direct]
      protocol: [auto]
    rows: 10
    fitted_error_pct: 4.8
    held_out_error_pct: 5.02
    files:
    - name: h100-1-node.csv
      digest: x56385642a5bf
      held_out_error_pct: 5.02
