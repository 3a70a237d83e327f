format: 1
name: h100-hbm2e-500w
description: NVIDIA H100 with 95 GiB of HBM2e, limited to 500 W, as in torchtitan's benchmarks
base: h100-sxm
chip:
  memory: {size: 95 GiB, bandwidth: 2.4 TB/s}
  power: {limit: 500 W}
sources:
  chip.memory.size: &benchmarks github.com/pytorch/torchtitan, benchmarks
  chip.memory.bandwidth: *benchmarks
  chip.power.limit: *benchmarks
