format: 1
name: torchtitan
description: torchtitan with torch.compile
title: torchtitan
release: v0.2.0

# ---- Costs

fused: {projections: false, norm: true, rotary: true, activation: true, loss: false, casts: true,
        weight_gradient: false}
attention: {flash2: true}
weights: {fp32: true, cached_in_fp8: false, vocab_multiple: 1}
sharding: {bucket: 1, prefetch: 1}
pipeline: {reshards: false, overlaps_gradients: true, sends_whole: true, sends_block: false}
fitted:
  slowdown: 1
