format: 1
name: gb300-nvl72
description: NVIDIA GB300 NVL72, a GB200 with more memory, faster fp4 and 800 Gb/s of network each
base: gb200-nvl72
chip:
  peak: {fp4: 15 PFLOP/s, int8: 125 TOP/s}
  memory: {size: 284208 MiB}
  power: {design: 1400 W}
fabric:
  network: {bandwidth: 800 Gb/s}
sources:
  chip.peak.fp4: &system github.com/ai-dynamo/aiconfigurator at 095f58a5, src/aiconfigurator/systems
  chip.peak.int8: the HGX B300's 2 POP/s for eight with sparsity, fibermall.com/blog/?p=17161
  chip.memory.size: *system
  chip.power: *system
  chip.sms: &same assumed, as on gb200-nvl72
  chip.l2: *same
  fabric.1.bandwidth: *system
