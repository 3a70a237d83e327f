format: 1
name: b300-sxm
description: NVIDIA B300 SXM, a B200 with more memory, faster fp4 and 800 Gb/s of network each
base: b200-sxm
chip:
  peak: {fp4: 14 PFLOP/s, int8: 125 TOP/s}
  memory: {size: 275040 MiB, bandwidth: 7.75 TB/s}
  power: {design: 1100 W}
fabric:
  network: {bandwidth: 800 Gb/s}
sources:
  chip.peak.fp4: &system github.com/ai-dynamo/aiconfigurator at 095f58a5, src/aiconfigurator/systems
  chip.peak.int8: the HGX B300's 2 POP/s for eight with sparsity, fibermall.com/blog/?p=17161
  chip.memory.size: *system
  chip.memory.bandwidth: *system
  chip.power: *system
  chip.sms: &same assumed, as on b200-sxm
  chip.l2: *same
  fabric.1.bandwidth: *system
