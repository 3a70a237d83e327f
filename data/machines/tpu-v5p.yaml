# A smaller slice has wrap-around links of its own: --set 'fabric.ici.dims=[4, 4, 8]'.
format: 1
name: tpu-v5p
description: Google TPU v5p, the largest slice as a 3D torus, and three of them on a network
chip:
  kind: gpu
  peak: {bf16: 459 TFLOP/s, fp8: 459 TFLOP/s, int8: 918 TOP/s}
  memory: {size: 95 GiB, bandwidth: 2765 GB/s, reserve: 1 GiB}
  sms: 8
  l2: 128 MiB
  fitted:
    launch: 1 us
    gemm:
      tiles: [128x128, 128x512, 512x128, 256x256, 512x512]
      wave: 50 ns
      math_overhead: 0.2
      store_bandwidth: 2 TB/s
      l2_bandwidth: 4 TB/s
      throttle: 0.01
      sustained_throttle: 0.15
    overlap: {decomposed_launch: 1 us, host_call: 0.1 us, fused_launch: 1 us, fused_scatter_launch: 1 us, copy_latency: 0.3 us, copy_efficiency: 0.9, store_efficiency: 0.9}
library:
  rings: 6
  protocols: [simple]
  fitted: {launch: 2 us, simple_launch: 1 us, simple_hop: 0.1 us, gather_copy: 0.2, reduce_copy: 0.2, p2p_launch: 3 us}
fabric:
  - name: ici
    topology: torus
    dims: [16, 16, 24]
    bandwidth: 100 GB/s
    latency: 1 us
    fitted: {efficiency: 0.9, p2p_efficiency: 0.9}
  - {name: dcn, topology: switch, size: 3, bandwidth: 50 Gb/s, latency: 10 us, network: true}
sources:
  chip.peak: &manual docs.cloud.google.com/tpu/docs/v5p-training
  chip.peak.int8: github.com/jax-ml/jax, jax/_src/pallas/mosaic/tpu_info.py
  chip.memory.size: *manual
  chip.memory.bandwidth: *manual
  chip.memory.reserve: assumed
  chip.sms: two cores of four matrix units, by the same manual
  chip.l2: the two cores' vector memory, github.com/jax-ml/jax, jax/_src/pallas/mosaic/tpu_info.py
  chip.fitted: &guess assumed, for a compiled program that no host launches, and no nearer its peak than an H100; nothing was measured
  library: assumed, a ring for each link; transfers take no matrix unit
  library.fitted: *guess
  fabric.0: *manual
  fabric.0.bandwidth: the manual's 1,200 GB/s over six links and two directions
  fabric.0.latency: about 1 us a hop, jax-ml.github.io/scaling-book
  fabric.0.fitted: inferred from the 90 GB/s a link in jax-ml.github.io/scaling-book
  fabric.1: *manual
  fabric.1.latency: assumed
  fabric.1.fitted: assumed, from the NVIDIA machines
