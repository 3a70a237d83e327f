format: 1
name: l40s
description: NVIDIA L40S 48 GB, 8 on PCIe, 400 Gb/s of network each
chip:
  kind: gpu
  peak:
    bf16: 362 TFLOP/s
    fp16: 362 TFLOP/s
    fp8: 733 TFLOP/s
    int8: 733 TFLOP/s
  memory: {size: 48.305799168 GB, bandwidth: 864 GB/s, reserve: 4 GiB}
  sms: 142
  l2: 96 MiB
  copy_engines: 1
  power: {design: 350 W}
  fitted:
    launch: 1.85 us
    stream_efficiency: 0.85
    gemm:
      tiles: [16x32, 32x64, 64x64, 128x64, 128x128, 128x256, 256x128, 256x64]
      dispatch: 1.462 ns
      wave: 89.33 ns
      stage: 208 ns
      fill: 674.6 ns
      fill_bytes: 40 kB
      math_overhead: 0.217
      memory_overhead: 0.1729
      idle_overhead: 0.2705
      store_bandwidth: 21.6 GB/s
      l2_bandwidth: 27.33 GB/s
      l2_activation_share: 1.13
      l2_weight_share: 0.1956
      l2_output_share: 0.6002
      tail_depth: 8813
      split: 1.509 us
      split_bandwidth: 27.69 TB/s
      throttle: 0.3987
      burst: 2 ms
      sustained_throttle: 0.35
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
      forward_efficiency: 0.6
      forward_softmax: 20
      forward_block: 80
      backward_efficiency: 0.6
      backward_softmax: 65
      backward_block: 300
      serving_efficiency: 0.6
      serving_softmax: 18
      serving_block: 80
      tail: 0.6
      flash2_rate: 16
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
      math_overhead: 0.6
      narrow_overhead: 0.6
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
      copy_efficiency: 0.6
      store_latency: 830 ns
      store_efficiency: 0.5
library:
  rings: 2
  protocols: [simple, ll]
  sms: 4
  pipelines: true
  pat: true
  nvls_tree: false
  nccl_tuning: true
  fitted:
    launch: 6 us
    launch_ramp: 1 us
    simple_launch: 15 us
    simple_hop: 3.5 us
    ll_efficiency: 0.43
    gather_copy: 0.5
    reduce_copy: 0.5
    p2p_launch: 7 us
    p2p_peer: 300 ns
    p2p_turn: 10 ns
    p2p_batch: 1 us
    p2p_staging: 4 us
    p2p_fill: 2 us
    p2p_copy: 0.3
    p2p_channels: 1.4
fabric:
- name: pcie
  topology: switch
  size: 8
  bandwidth: 32 GB/s
  latency: 1 us
  network: false
  ranks_per_port: 1
  oversubscription: 1
  reduces: false
  fitted: {handshake: 300 ns, efficiency: 0.6, p2p_efficiency: 0.5}
- name: network
  topology: switch
  size: 4096
  bandwidth: 32 GB/s
  latency: 2.7 us
  network: true
  ranks_per_port: 1
  oversubscription: 1
  reduces: false
  fitted:
    handshake: 300 ns
    efficiency: 0.6
    p2p_efficiency: 0.5
    gap: 50 ns
    staging: 4.3 us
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
  chip.fitted.gemm: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm.sustained_throttle: inferred
  chip.fitted.launch: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.attention: assumed, from this chip's GEMMs
  chip.fitted.dispatch: assumed, from h100-sxm and this chip's GEMMs
  chip.fitted.experts: assumed, from h100-sxm and this chip's GEMMs
  chip.fitted.cast: assumed, from h100-sxm and this chip's GEMMs
  chip: github.com/ai-dynamo/aiconfigurator at 095f58a5, src/aiconfigurator/systems
  chip.memory.reserve: assumed, as on h100-sxm
  chip.sms: NVIDIA's Ada architecture paper, for the AD102 of the L40
  chip.l2: NVIDIA's Ada architecture paper, for the AD102 of the L40
  chip.fitted: assumed, and slower than the defaults, since nothing was measured
  library: assumed; NCCL's ll128 needs NVLink
  library.fitted: assumed, from the NVLink machines
  fabric.0: github.com/ai-dynamo/aiconfigurator at 095f58a5, src/aiconfigurator/systems
  fabric.0.latency: the PCIe hop of ring LL in NCCL 2.30's tuning table
  fabric.0.fitted: assumed, and slower than the defaults, since nothing was measured
  fabric.1: assumed, as on h100-sxm
  fabric.1.bandwidth: the GPU's own PCIe link, which is slower than the 400 Gb/s port behind it
  fabric.1.fitted: assumed, and slower than the defaults, since nothing was measured
calibration:
  gemm:
  - data: 605 rows of gemm-l40s.csv
    interval: [0.7484, 1.3319]
    measured_on: [l40s]
    range:
      m: [1, 32768]
      n: [32, 65536]
      k: [32, 65536]
      dtype: [bf16]
      partials: [fp32]
      scaling: [none]
    rows: 605
    fitted_error_pct: 12.97
    held_out_error_pct: 13.65
    files:
    - {name: gemm-l40s.csv, digest: xc1798073c2af, held_out_error_pct: 13.65}
