format: 1
name: torchtitan-eager
description: torchtitan without torch.compile
base: torchtitan

# ---- Costs

fitted:
  slowdown: 1
