format: 1
name: ascend-910b
description: Huawei Ascend 910B2, 8 in a full mesh, 200 Gb/s of network each
chip:
  kind: gpu
  peak: {bf16: 353.9 TFLOP/s, fp16: 353.9 TFLOP/s, int8: 707.8 TOP/s}
  memory: {size: 64 GiB, bandwidth: 1.6 TiB/s, reserve: 4 GiB}
  sms: 24
  l2: 192 MiB
  fitted:
    launch: 5 us
    stream_efficiency: 0.6
    gemm:
      tiles: [32x256, 64x64, 64x256, 128x128, 128x256, 256x128]
      math_overhead: 0.35
      memory_overhead: 0.67
      throttle: 0.01
      sustained_throttle: 0.01
    overlap: {host_call: 3 us, fused_scatter_launch: 20 us, copy_latency: 3 us, copy_efficiency: 0.7, store_efficiency: 0.7}
library:
  rings: 8
  protocols: [simple]
  fitted: {launch: 9 us, simple_launch: 1 us, simple_hop: 0.1 us, p2p_launch: 10 us}
fabric:
  - name: hccs
    topology: full_mesh
    size: 8
    bandwidth: 28 GB/s
    latency: 0.5 us
    fitted: {efficiency: 0.7, p2p_efficiency: 0.7}
  - {name: network, topology: switch, size: 4096, bandwidth: 25 GB/s, latency: 1.5 us, network: true}
sources:
  chip.peak: inferred, 24 cube cores x 4,096 multiply-adds (8,192 in int8) x 1.8 GHz
  chip.memory.size: &platform the CANN runtime's platform file for the 910B2
  chip.memory.bandwidth: &model Huawei's msmodeling
  chip.memory.reserve: assumed
  chip.sms: *platform
  chip.l2: *platform
  chip.fitted: &guess inferred from msmodeling's efficiencies and fixed costs, which it calls unconfirmed, or assumed; nothing was measured
  library: assumed, a ring for each network port; the AI CPUs drive transfers, so they take no cube core
  library.fitted: *guess
  fabric.0: *model
  fabric.0.bandwidth: msmodeling's 196 GB/s a device, over seven links
  fabric.0.fitted: *guess
  fabric.1: *model
  fabric.1.size: assumed
  fabric.1.fitted: assumed, from the NVIDIA machines
