format: 1
name: a100-sxm-40gb
description: NVIDIA A100 SXM 40 GB, with less and slower memory
base: a100-sxm
chip:
  memory: {size: 39.5 GiB, bandwidth: 1.555 TB/s}
sources:
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: NVIDIA's A100 datasheet
