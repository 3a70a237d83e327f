format: 1
name: ipu-bow
description: Graphcore Bow, 64 on a ladder of IPU-Links with joined ends, racks on gateway links
chip:
  kind: ipu
  memory: {reserve: 0 B, bytes_per_cycle: 16, temporary_share: 0.6}
  tiles: 1472
  workers: 6
  clock: 1.85 GHz
  tile_memory: 624 KiB
  exchange: {bytes_per_cycle: 4, shared_bus: true, sync_cycles: 90}
  amp: {fp16: 16, fp16_to_fp32: 8, fp32: 16, fp8: 0}
  transpose: {block_8bit: 8, block_16bit: 4, scaled_pointers: false}
  fitted:
    gemm:
      exchange: 519.8 cycles
      regroup: 0.4663
      fp32_pass: 79.59 cycles
    sparse: {regroup: 0.9731, row: 19.52}
  sparse: {control_cycles: 100}
library:
  rings: 2
  protocols: [simple]
  sms: 0
  pipelines: false
  pat: false
  nvls_tree: false
  nccl_tuning: false
  fitted:
    launch: 400 ns
    launch_ramp: 0 s
    simple_launch: 0 s
    simple_hop: 0 s
    gather_copy: 0
    reduce_copy: 0
    p2p_launch: 400 ns
    p2p_peer: 0 s
    p2p_turn: 10 ns
    p2p_batch: 1 us
    p2p_staging: 0 s
    p2p_fill: 0 s
    p2p_copy: 0
    p2p_channels: 1000
fabric:
- name: ipu-link
  topology: ladder
  size: 64
  bandwidth: 32 GB/s
  latency: 160 ns
  network: false
  wrap: true
  rung_bandwidth: 96 GB/s
  fitted: {handshake: 364 ns, efficiency: 0.91, p2p_efficiency: 0.91}
- name: gateway
  topology: switch
  size: 1024
  bandwidth: 12.5 GB/s
  latency: 3 us
  network: true
  ranks_per_port: 2
  oversubscription: 1
  reduces: false
  fitted:
    handshake: 300 ns
    efficiency: 0.82
    p2p_efficiency: 0.73
    gap: 50 ns
    staging: 4.3 us
    simple_latency: 500 ns
    crowding: 0.026
    tree_efficiency: 0.92
    tree_chunk: 250 kB
    nvls_chunk: 2 MB
    pat_efficiency: 0.75
    pat_block: 2.8 us
    p2p_gap: 50 ns
    p2p_cap: 0.5
    shared_p2p_cap: 0.3
sources:
  chip: the Bow-2000 datasheet, docs.graphcore.ai
  chip.clock: a device query in the peak-flops notebook of github.com/graphcore-research/tessellate-ipu
  chip.tile_memory: second-hand, from Graphcore's IPU Programmer's Guide
  chip.memory: inferred, one 8-byte load and one 8-byte store a cycle; no reserve is assumed
  chip.memory.temporary_share: the default of PopLibs
  chip.exchange.bytes_per_cycle: inferred, the GC200's
  chip.exchange.shared_bus: inferred from the planners of github.com/graphcore/poplibs at 7eac0f2
  chip.exchange.sync_cycles: assumed, as by the CTC-loss planner of PopLibs; a GC2 profile shows 64 to
    117
  chip.amp: inferred from the kernels of PopLibs and the datasheets' 348.6 and 87.1 TFLOP/s
  chip.transpose: github.com/graphcore/poplibs at 7eac0f2
  chip.transpose.scaled_pointers: inferred
  chip.fitted: fitted to the plots of github.com/graphcore-research/sparsity-benchmarks at bab5449
  chip.fitted.sparse: fitted to the same plots; their batch sizes are inferred, as the model's best
  chip.sparse: assumed, the fixed cost of an exchange in the CTC-loss planner of PopLibs
  library: assumed, a ring each way round the ladder; nothing was measured
  library.fitted: assumed, one sync of all chips (501 to 642 cycles in a profile of 16 GC2), with no copies
    and no limit but the links
  fabric.0: the IPU-POD64 and Bow Pod256 datasheets, docs.graphcore.ai
  fabric.0.bandwidth: inferred, the GC200's 320 GB/s over 10 links and two directions; PopLibs' test model
    has 2 links on a rail and 6 on a rung
  fabric.0.rung_bandwidth: inferred, the GC200's 320 GB/s over 10 links and two directions; PopLibs' test
    model has 2 links on a rail and 6 on a rung
  fabric.0.latency: assumed, the GC2's
  fabric.0.fitted: assumed, the GC2's latency, and the 14.6 GB/s a link of PopLibs' test model
  fabric.1: assumed to be switched; two 100 Gb/s ports for four chips, as in the Bow-2000 datasheet
  fabric.1.size: the IPU-POD64 and Bow Pod256 datasheets, docs.graphcore.ai
  fabric.1.latency: assumed
  fabric.1.fitted: assumed, from the NVIDIA machines
calibration:
  sparse:
  - data: 11 rows of sparse-ipu-bow.csv
    interval: [0.8572, 1.1665]
    measured_on: [ipu-bow]
    range:
      m: [4096, 8192]
      n: [64, 1024]
      k: [4096, 8192]
      density: [0.03125, 0.25]
      block: [1, 16]
      dtype: [fp16]
      partials_type: [float]
    rows: 11
    fitted_error_pct: 5.21
    held_out_error_pct: 6.3
    files:
    - name: sparse-ipu-bow.csv
      digest: x9433f1e51077
      held_out_error_pct: 6.3
  gemm:
  - data: 53 rows of gemm-ipu-bow.csv
    interval: [0.9365, 1.0911]
    measured_on: [ipu-bow]
    range:
      m: [1024, 8192]
      n: [4, 32768]
      k: [1024, 8192]
      dtype: [fp16, fp32]
      partials: [fp16, fp32]
    rows: 53
    fitted_error_pct: 3.49
    held_out_error_pct: 3.72
    files:
    - name: gemm-ipu-bow.csv
      digest: xda59cddfbfd4
      held_out_error_pct: 3.72
