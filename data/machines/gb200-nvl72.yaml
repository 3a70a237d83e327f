format: 1
name: gb200-nvl72
description: NVIDIA GB200 NVL72, 72 GPUs on the NVSwitches of a rack, 400 Gb/s of network each
base: b200-sxm
chip:
  peak: {bf16: 2500 TFLOP/s, fp16: 2500 TFLOP/s, fp32: 80 TFLOP/s, fp8: 5000 TFLOP/s, int8: 5000 TOP/s, fp4: 10 PFLOP/s}
  memory: {size: 184.3 GiB, bandwidth: 8 TB/s}
  power: {design: 1200 W}
library: {rings: 24}
fabric:
  nvlink: {size: 72, host_size: 4}
  network: {size: 512}
sources:
  chip.peak: &system github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  chip.peak.fp32: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-gb200; without tensor cores
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: *system
  chip.power: *system
  chip.sms: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-gb200
  chip.l2: docs.nvidia.com/cuda/blackwell-tuning-guide
  chip.fitted: taken over from b200-sxm
  library.rings: assumed, one for each channel
  library.fitted: taken over from b200-sxm
  fabric.0: *system
  fabric.0.host_size: &guide NVIDIA's DGX GB200 user guide
  fabric.0.fitted: taken over from b200-sxm
  fabric.1.bandwidth: *guide
