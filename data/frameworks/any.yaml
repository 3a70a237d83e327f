format: 1
name: any
description: Megatron-LM's costs, and no limit on the layout
base: megatron
