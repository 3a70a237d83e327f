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
      sustained_throttle: 0.1986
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
      forward_efficiency: 0.75
      forward_softmax: 17.75
      forward_block: 70.91
      backward_efficiency: 0.7988
      backward_softmax: 32.19
      backward_block: 111.9
      serving_efficiency: 0.8257
      serving_softmax: 16.85
      serving_block: 13.42
      tail: 1.319
      flash2_rate: 16
      fp8_backward_share: 0.5
      serving_launch: 15.12 us
      cache_passes: 2.537
      cache_token: 2.247 ns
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
  pipelines: true
  pat: true
  nvls_tree: false
  nccl_tuning: true
  fitted:
    launch: 7.972 us
    launch_ramp: 2.929 us
    simple_launch: 21.96 us
    simple_hop: 8.015 us
    ll_efficiency: 0.361
    ll128_launch: 11.88 us
    ll128_efficiency: 0.6655
    gather_copy: 0.4939
    reduce_copy: 0.301
    p2p_launch: 9.153 us
    p2p_peer: 360.5 ns
    p2p_turn: 10 ns
    p2p_batch: 1 us
    p2p_staging: 1.039 us
    p2p_fill: 18.34 us
    p2p_copy: 0.1832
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
    handshake: 389.7 ns
    efficiency: 0.722
    p2p_efficiency: 0.7524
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
    handshake: 4.328 us
    efficiency: 0.9995
    p2p_efficiency: 0.85
    gap: 192 ns
    staging: 2.751 us
    simple_latency: 15 us
    crowding: 0.0208
    tree_efficiency: 0.92
    tree_chunk: 322.6 kB
    nvls_chunk: 2 MB
    pat_efficiency: 0.75
    pat_block: 2.8 us
    p2p_gap: 4.723 us
    p2p_cap: 0.4972
    shared_p2p_cap: 0.3046
sources:
  chip.fitted.dispatch: assumed, from h100-sxm and this chip's GEMMs
  chip.fitted.experts: assumed, from h100-sxm and this chip's GEMMs
  chip.fitted.cast: assumed, from h100-sxm and this chip's GEMMs
  chip.fitted.attention: fitted to github.com/ai-dynamo/aiconfigurator at 095f58a5 and github.com/Dao-AILab/flash-attention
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
  matmul_rs.fused: those of Triton-distributed's kernels and of arXiv 2511.13940 on H100s, and of Flux's
    own figures on H800s. Flux itself differs on H100s, where its users measured it 17 to 25% slower than
    serial (github.com/bytedance/flux/issues/90)
  library: NCCL 2.30's protocols; one ring for each network port is inferred
  library.sms: inferred from github.com/NVIDIA/Fuser, pull request 5837
  library.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  fabric.0.latency: the NVLink hop of ring LL in NCCL 2.30's tuning table
  fabric.0.fitted: fitted to the nccl-tests runs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  fabric.1: assumed, a full-bisection network with one port for each GPU
  fabric.1.latency: the network hop of ring LL in NCCL 2.30's tuning table
  fabric.1.fitted: fitted to 2 nodes of Sophia, github.com/argonne-lcf/alcf-nccl-tests
  fabric.1.fitted.pat_efficiency: NCCL 2.30's tuning table
  fabric.1.fitted.pat_block: NCCL 2.30's tuning table
  fabric.1.fitted.tree_efficiency: NCCL 2.30's tuning table
calibration:
  attention:
  - data: 305 rows of attention-a100.csv
    interval: [0.8975, 1.1498]
    measured_on: [a100-sxm]
    range:
      batch: [1, 256]
      causal: [1, 1]
      kv_write: [1, 1]
      seq: [512, 16384]
      dtype: [bf16]
      pass: [forward]
      attention: [flash]
    rows: 305
    fitted_error_pct: 4.1
    held_out_error_pct: 4.28
    files:
    - name: attention-a100.csv
      digest: xc16945061241
      held_out_error_pct: 4.28
  - data: 13 rows of attention-flash2.csv
    interval: [0.8757, 1.142]
    measured_on: [a100-sxm]
    range:
      batch: [2, 32]
      causal: [0, 1]
      seq: [512, 8192]
      dtype: [fp16]
      pass: [both]
      attention: [flash2]
    rows: 13
    fitted_error_pct: 2.96
    held_out_error_pct: 4.69
    files:
    - name: attention-flash2.csv
      digest: xa97fe2a35c72
      held_out_error_pct: 4.69
  all_gather:
  - level: 1
    data: 13 rows of collectives-a100-2-nodes.csv
    interval: [0.8529, 1.1724]
    measured_on: [a100-sxm]
    range:
      ranks: [16, 16]
      ranks_per_node: [8, 8]
      bytes: [256, 1073741824]
      protocol: [auto]
      chosen_algorithm: [ring]
    placements: [8]
    rows: 13
    fitted_error_pct: 5.74
    held_out_error_pct: 6.29
    files:
    - name: collectives-a100-2-nodes.csv
      digest: x8e9b08108bab
      held_out_error_pct: 6.29
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.9108, 1.1683]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 42
    fitted_error_pct: 4.99
    held_out_error_pct: 5.54
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 5.54
  all_reduce:
  - level: 1
    data: 16 rows of collectives-a100-2-nodes.csv
    interval: [0.8729, 1.1457]
    measured_on: [a100-sxm]
    range:
      ranks: [16, 16]
      ranks_per_node: [8, 8]
      bytes: [8, 1073741824]
      protocol: [auto]
      chosen_algorithm: [tree, ring]
    placements: [8]
    rows: 16
    fitted_error_pct: 5.31
    held_out_error_pct: 5.63
    files:
    - name: collectives-a100-2-nodes.csv
      digest: x8e9b08108bab
      held_out_error_pct: 5.63
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.9487, 1.2039]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 42
    fitted_error_pct: 4.15
    held_out_error_pct: 4.58
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 4.58
  all_to_all:
  - level: 1
    data: 14 rows of collectives-a100-2-nodes.csv
    interval: [0.8229, 1.2151]
    measured_on: [a100-sxm]
    range:
      ranks: [16, 16]
      ranks_per_node: [8, 8]
      bytes: [64, 1073741824]
      protocol: [auto]
      chosen_algorithm: [direct]
    placements: [8]
    rows: 14
    fitted_error_pct: 5.75
    held_out_error_pct: 6.27
    files:
    - name: collectives-a100-2-nodes.csv
      digest: x8e9b08108bab
      held_out_error_pct: 6.27
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.8979, 1.2443]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [direct]
    rows: 42
    fitted_error_pct: 5.09
    held_out_error_pct: 5.8
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 5.8
  reduce_scatter:
  - level: 0
    data: 42 rows of collectives-a100.csv
    interval: [0.8988, 1.0964]
    measured_on: [a100-sxm]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [512, 536870912]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 42
    fitted_error_pct: 3.74
    held_out_error_pct: 4.44
    files:
    - name: collectives-a100.csv
      digest: x2d15456a9409
      held_out_error_pct: 4.44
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
