format: 1
name: megatron
description: Megatron-LM with Transformer Engine, as NeMo and Megatron-Bridge also run it
title: Megatron-LM
release: commit d98e8a6

# ---- Costs

fitted:
  slowdown: 1
