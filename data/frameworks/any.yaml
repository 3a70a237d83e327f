format: 1
name: any
description: Megatron-LM's costs, and no limit on the layout
base: megatron
title: any framework
release: none
define:
pins:
limits:
command:
suggest: [megatron, torchtitan, colossal]
