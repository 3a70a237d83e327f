format: 1
name: megatron
description: Megatron-LM with Transformer Engine, as NeMo and Megatron-Bridge also run it
title: Megatron-LM
release: commit d98e8a6

# ---- Costs

fused: {projections: true, norm: true, rotary: true, activation: true, loss: false, casts: false,
        weight_gradient: true}
experts: {launched_singly: true}
weights: {fp32: false, cached_in_fp8: true, vocab_multiple: 128}
sharding: {bucket: 40e6, prefetch: 1}
pipeline: {reshards: true, overlaps_gradients: true, sends_whole: true, sends_block: true}
fitted:
  slowdown: 1
