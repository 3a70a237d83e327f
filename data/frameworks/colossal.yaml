format: 1
name: colossal
description: Colossal-AI through its configuration files, with the 2d, 2.5d and 3d modes
title: Colossal-AI
release: 0.5.0

# ---- Costs

fused: {projections: true, norm: true, rotary: false, activation: false, loss: false,
        weight_gradient: false}
pipeline: {overlaps_gradients: false, sends_whole: false, sends_block: true}
fitted:
  slowdown: 1
