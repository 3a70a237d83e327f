format: 1
name: h200-sxm
description: NVIDIA H200 SXM, an H100 with 141 GB of faster memory
base: h100-sxm
chip:
  memory: {size: 139.8 GiB, bandwidth: 4.8 TB/s}
sources:
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/h200_sxm.yaml
