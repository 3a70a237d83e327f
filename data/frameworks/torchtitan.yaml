format: 1
name: torchtitan
description: torchtitan with torch.compile
title: torchtitan
release: v0.2.0

# ---- Costs

fitted:
  slowdown: 1
