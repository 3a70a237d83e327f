format: 1
name: mi300x
description: AMD Instinct MI300X, 8 in a full mesh, 400 Gb/s of network each
chip:
  kind: gpu
  peak: {bf16: 1307.4 TFLOP/s, fp16: 1307.4 TFLOP/s, fp32: 163.4 TFLOP/s, fp8: 2614.9 TFLOP/s, int8: 2614.9 TOP/s}
  memory: {size: 192 GiB, bandwidth: 5.3 TB/s, reserve: 4 GiB}
  sms: 304
  l2: 32 MiB
  fitted:
    stream_efficiency: 0.7
    attention_efficiency: 0.3
    attention_backward_efficiency: 0.23
    gemm: {math_overhead: 0.7, memory_overhead: 0.4, sustained_throttle: 0.2}
library: {rings: 7, protocols: [simple, ll], sms: 56}
fabric:
  - {name: xgmi, topology: full_mesh, size: 8, bandwidth: 64 GB/s, latency: 0.6 us}
  - name: network
    topology: switch
    size: 4096
    bandwidth: 400 Gb/s
    latency: 2.7 us
    network: true
    fitted: {efficiency: 0.97, p2p_efficiency: 0.9}
sources:
  chip.peak: &manual github.com/ROCm/ROCm, docs/conceptual/gpu-arch/mi300.md
  chip.memory.size: &summary emergentmind.com/topics/amd-mi300x-gpu
  chip.memory.bandwidth: *manual
  chip.memory.reserve: assumed, as on h100-sxm
  chip.sms: *manual
  chip.l2: 4 MiB on each of 8 dies, by the same manual; the Infinity Cache behind it is not modelled
  chip.fitted: &guess assumed, from the NVIDIA machines and slowed as its GEMMs are
  chip.fitted.gemm.math_overhead: the best GEMMs in github.com/stas00/ml-engineering reach 634 to 782 TFLOP/s
  library: assumed, a ring for each link and 8 compute units for each ring
  library.fitted: *guess
  fabric.0: *manual
  fabric.0.bandwidth: *summary
  fabric.0.latency: *guess
  fabric.0.fitted: *guess
  fabric.1: assumed, as on h100-sxm
