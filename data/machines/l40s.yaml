format: 1
name: l40s
description: NVIDIA L40S 48 GB, 8 on PCIe, 400 Gb/s of network each
chip:
  kind: gpu
  peak: {bf16: 362 TFLOP/s, fp16: 362 TFLOP/s, fp8: 733 TFLOP/s, int8: 733 TOP/s}
  memory: {size: 46068 MiB, bandwidth: 864 GB/s, reserve: 4 GiB}
  sms: 142
  l2: 96 MiB
  power: {design: 350 W}
  fitted:
    gemm: {math_overhead: 0.5, sustained_throttle: 0.2}
    overlap: {copy_efficiency: 0.6, store_efficiency: 0.5}
library: {rings: 2, protocols: [simple, ll], sms: 4, pipelines: true, pat: true, nccl_tuning: true}
fabric:
  - name: pcie
    topology: switch
    size: 8
    bandwidth: 32 GB/s
    latency: 1 us
    fitted: {efficiency: 0.6, p2p_efficiency: 0.5}
  - name: network
    topology: switch
    size: 4096
    bandwidth: 32 GB/s
    latency: 2.7 us
    network: true
    fitted: {efficiency: 0.6, p2p_efficiency: 0.5, simple_latency: 15 us, p2p_gap: 5 us}
sources:
  chip: &system github.com/ai-dynamo/aiconfigurator at 095f58a5, src/aiconfigurator/systems
  chip.memory.reserve: assumed, as on h100-sxm
  chip.sms: &sheet NVIDIA's Ada architecture paper, for the AD102 of the L40
  chip.l2: *sheet
  chip.fitted: &guess assumed, and slower than the defaults, since nothing was measured
  library: assumed; NCCL's ll128 needs NVLink
  library.fitted: assumed, from the NVLink machines
  fabric.0: *system
  fabric.0.latency: the PCIe hop of ring LL in NCCL 2.30's tuning table
  fabric.0.fitted: *guess
  fabric.1: assumed, as on h100-sxm
  fabric.1.bandwidth: the GPU's own PCIe link, which is slower than the 400 Gb/s port behind it
  fabric.1.fitted: *guess
