format: 1
name: mi300x
description: AMD Instinct MI300X, 8 in a full mesh, 400 Gb/s of network each
chip:
  kind: gpu
  peak:
    bf16: 1.3074 PFLOP/s
    fp16: 1.3074 PFLOP/s
    fp32: 163.4 TFLOP/s
    fp8: 2.6149 PFLOP/s
    int8: 2.6149 PFLOP/s
  memory: {size: 192 GiB, bandwidth: 5.3 TB/s, reserve: 4 GiB}
  sms: 304
  l2: 32 MiB
  copy_engines: 1
  fitted:
    launch: 3.654 us
    stream_efficiency: 0.7
    attention_efficiency: 0.3
    attention_backward_efficiency: 0.23
    gemm:
      tiles: [32x64, 32x256, 64x64, 64x128, 128x32, 128x64, 128x128, 128x256]
      dispatch: 21.19 ns
      wave: 500 ns
      stage: 32.01 ns
      fill: 1 us
      fill_bytes: 40 kB
      math_overhead: 0.7
      memory_overhead: 0.4
      idle_overhead: 0.3
      store_bandwidth: 41.28 GB/s
      l2_bandwidth: 250 GB/s
      l2_activation_share: 0.67
      l2_weight_share: 0.11
      tail_depth: 5000
      split: 2 us
      split_bandwidth: 4 TB/s
      throttle: 0.2
      burst: 2 ms
      sustained_throttle: 0.2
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
      launch: 5.518 us
      choice: 282 ps
      column: 1.219 ns
      row_passes: 1.565
      token_passes: 2.415
      math_overhead: 0.9
      narrow_overhead: 0.9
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
  protocols: [simple, ll]
  sms: 56
  pipelines: true
  pat: false
  nvls_tree: false
  nccl_tuning: true
  fitted:
    launch: 12 us
    launch_ramp: 1 us
    simple_launch: 25.77 us
    simple_hop: 5.756 us
    ll_efficiency: 0.43
    gather_copy: 0.5
    reduce_copy: 0.5
    p2p_launch: 14 us
    p2p_peer: 300 ns
    p2p_turn: 10 ns
    p2p_batch: 1 us
    p2p_staging: 4 us
    p2p_fill: 3.514 us
    p2p_copy: 0.3
    p2p_channels: 1.4
fabric:
- name: xgmi
  topology: full_mesh
  size: 8
  bandwidth: 64 GB/s
  latency: 600 ns
  network: false
  fitted:
    handshake: 300 ns
    efficiency: 0.7564
    p2p_efficiency: 0.6714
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
    handshake: 4 us
    efficiency: 0.9701
    p2p_efficiency: 0.9
    gap: 50 ns
    staging: 5.562 us
    simple_latency: 15 us
    crowding: 0.026
    tree_efficiency: 0.92
    tree_chunk: 1 MB
    nvls_chunk: 2 MB
    pat_efficiency: 0.75
    pat_block: 2.8 us
    p2p_gap: 5 us
    p2p_cap: 0.5
    shared_p2p_cap: 0.3
sources:
  chip.fitted.gemm: fitted to the GEMMs of github.com/ROCm/xla at d02afb4f, but for math_overhead, from the best in github.com/stas00/ml-engineering
  chip.fitted.launch: fitted to the GEMMs of github.com/ROCm/xla at d02afb4f
  chip.fitted.dispatch: assumed, from h100-sxm and this chip's GEMMs
  chip.fitted.experts: assumed, from h100-sxm and this chip's GEMMs
  chip.fitted.cast: assumed, from h100-sxm and this chip's GEMMs
  chip.peak: github.com/ROCm/ROCm, docs/conceptual/gpu-arch/mi300.md
  chip.memory.size: emergentmind.com/topics/amd-mi300x-gpu
  chip.memory.bandwidth: github.com/ROCm/ROCm, docs/conceptual/gpu-arch/mi300.md
  chip.memory.reserve: assumed, as on h100-sxm
  chip.sms: github.com/ROCm/ROCm, docs/conceptual/gpu-arch/mi300.md
  chip.l2: 4 MiB on each of 8 dies, by the same manual; the Infinity Cache behind it is not modelled
  chip.fitted: assumed, from the NVIDIA machines and slowed as its GEMMs are
  library: assumed, a ring for each network port and 8 compute units for each link
  library.fitted: fitted to the tables of github.com/ROCm/xla at d02afb4f; the cost of a small collective
    is assumed
  fabric.0: github.com/ROCm/ROCm, docs/conceptual/gpu-arch/mi300.md
  fabric.0.bandwidth: emergentmind.com/topics/amd-mi300x-gpu
  fabric.0.latency: assumed, as on h100-sxm
  fabric.0.fitted: fitted to the tables of github.com/ROCm/xla at d02afb4f; the cost of a small collective
    is assumed
  fabric.1: assumed, as on h100-sxm
  fabric.1.fitted: fitted to a public rccl-tests all-reduce on 2 nodes, or else near that of h100-sxm
calibration:
  gemm:
  - data: 54 rows of gemm-mi300x.csv
    interval: [0.6718, 1.4882]
    measured_on: [mi300x]
    range:
      m: [256, 4096]
      n: [256, 4096]
      k: [256, 4096]
      dtype: [bf16]
      partials: [fp32]
      scaling: [none]
    rows: 54
    fitted_error_pct: 20.7
    held_out_error_pct: 22.01
    files:
    - name: gemm-mi300x.csv
      digest: x962de055047a
      held_out_error_pct: 22.01
  all_gather:
  - level: 0
    data: 7 rows of collectives-mi300x.csv
    interval: [0.8724, 1.1463]
    measured_on: [mi300x]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [67108864, 1073741824]
      protocol: [auto]
      chosen_algorithm: [ring, direct]
    rows: 7
    fitted_error_pct: 6.09
    held_out_error_pct: 5.59
    files:
    - name: collectives-mi300x.csv
      digest: x02b0432ffc6f
      held_out_error_pct: 5.59
  all_reduce:
  - level: 0
    data: 7 rows of collectives-mi300x.csv
    interval: [0.8999, 1.1113]
    measured_on: [mi300x]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [67108864, 1073741824]
      protocol: [auto]
      chosen_algorithm: [ring, direct]
    rows: 7
    fitted_error_pct: 3.75
    held_out_error_pct: 4.11
    files:
    - name: collectives-mi300x.csv
      digest: x02b0432ffc6f
      held_out_error_pct: 4.11
  - level: 1
    data: 11 rows of collectives-mi300x-2-nodes.csv
    interval: [0.7955, 1.2571]
    measured_on: [mi300x]
    range:
      ranks: [16, 16]
      ranks_per_node: [8, 8]
      bytes: [8388608, 8589934592]
      protocol: [auto]
      chosen_algorithm: [hierarchical, ring]
    placements: [8]
    rows: 11
    fitted_error_pct: 5.96
    held_out_error_pct: 9.82
    files:
    - name: collectives-mi300x-2-nodes.csv
      digest: xbe12eb642939
      held_out_error_pct: 9.82
  all_to_all:
  - level: 0
    data: 7 rows of collectives-mi300x.csv
    interval: [0.8326, 1.201]
    measured_on: [mi300x]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [67108864, 1073741824]
      protocol: [auto]
      chosen_algorithm: [direct]
    rows: 7
    fitted_error_pct: 8.98
    held_out_error_pct: 8.98
    files:
    - name: collectives-mi300x.csv
      digest: x02b0432ffc6f
      held_out_error_pct: 8.98
  reduce_scatter:
  - level: 0
    data: 7 rows of collectives-mi300x.csv
    interval: [0.8422, 1.1873]
    measured_on: [mi300x]
    range:
      ranks: [2, 8]
      ranks_per_node: [2, 8]
      bytes: [67108864, 1073741824]
      protocol: [auto]
      chosen_algorithm: [ring, direct]
    rows: 7
    fitted_error_pct: 5.73
    held_out_error_pct: 6.17
    files:
    - name: collectives-mi300x.csv
      digest: x02b0432ffc6f
      held_out_error_pct: 6.17
