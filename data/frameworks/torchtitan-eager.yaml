format: 1
name: torchtitan-eager
description: torchtitan without torch.compile
base: torchtitan

# ---- Costs

fused: {norm: false, rotary: false, activation: false, casts: false}
fitted:
  slowdown: 1

# ---- Layouts and the command

define:
  compiles: false
