format: 1
name: megatron-2022
description: Megatron-LM of 2021 and 2022, before Transformer Engine and flash attention
title: Megatron-LM
release: v3.0

# ---- Costs

pipeline: {sends_whole: false}
fitted:
  slowdown: 1
