format: 1
name: gb200-nvl72
description: NVIDIA GB200 NVL72, 72 GPUs on the NVSwitches of a rack, 400 Gb/s of network each
chip:
  kind: gpu
  peak:
    bf16: 2.5 PFLOP/s
    fp16: 2.5 PFLOP/s
    fp32: 80 TFLOP/s
    fp8: 5 PFLOP/s
    int8: 5 PFLOP/s
    fp4: 10 PFLOP/s
  memory: {size: 184.3 GiB, bandwidth: 8 TB/s, reserve: 4 GiB}
  sms: 148
  l2: 126 MiB
  copy_engines: 1
  power: {design: 1200 W}
  fitted:
    launch: 1.931 us
    stream_efficiency: 0.85
    gemm:
      tiles: [32x192, 64x64, 96x128, 96x192, 96x256, 128x32, 128x64, 128x128, 128x256, 160x128]
      dispatch: 4.004 ns
      wave: 152.1 ns
      stage: 51.02 ns
      fill: 4.25 us
      fill_bytes: 8.608 MB
      math_overhead: 0.1503
      memory_overhead: 0.1324
      idle_overhead: 0.6275
      store_bandwidth: 138.2 GB/s
      l2_bandwidth: 275.2 GB/s
      l2_activation_share: 0.7299
      l2_weight_share: 0.107
      tail_depth: 19550
      split: 2.479 us
      split_bandwidth: 6.6 TB/s
      throttle: 0.3509
      burst: 192.8 us
      sustained_throttle: 0.42
      power_exponent: 0.6
    cast:
      launch: 4.355 us
      efficiency: 0.6046
      maximum_launch: 7.548 us
      maximum_passes: 0.9961
      fp8_overhead: 0.05065
      fp4_overhead: 0.6274
      block_overhead: 0.25
      block_depth: 1.785 ns
    attention:
      forward_efficiency: 0.9994
      forward_softmax: 10.92
      forward_block: 83.22
      backward_efficiency: 0.8965
      backward_softmax: 44.26
      backward_block: 155.2
      serving_efficiency: 0.8755
      serving_softmax: 15.87
      serving_block: 64.78
      tail: 1.23
      flash2_rate: 7
      fp8_backward_share: 0.9563
      serving_launch: 13.8 us
      cache_passes: 1.043
      cache_token: 220.4 ps
    experts:
      launch: 11.61 us
      choice: 614.8 ps
      column: 372.2 ps
      row_passes: 2.393
      token_passes: 3.733
      math_overhead: 0.0000382
      narrow_overhead: 0.06483
      memory_overhead: 0.0000136
      wave: 1.864 us
    dispatch:
      handshake: 9.798 us
      node: 4 us
      copy: 137.2 ns
      read_bandwidth: 16.33 GB/s
      sum_bandwidth: 8.45 GB/s
      warp_bandwidth: 6.155 GB/s
      link_efficiency: 0.5194
    overlap:
      decomposed_launch: 10 us
      host_call: 8 us
      fused_launch: 20 us
      fused_scatter_launch: 250 us
      fused_overhead: 0.03
      l2_reuse_share: 0.5
      reread_overhead: 0.6
      copy_latency: 12 us
      copy_efficiency: 0.81
      store_latency: 830 ns
      store_efficiency: 0.63
library:
  rings: 24
  protocols: [simple, ll, ll128]
  sms: 24
  pipelines: true
  pat: true
  nvls_tree: true
  nccl_tuning: true
  fitted:
    launch: 10.07 us
    launch_ramp: 2.055 us
    simple_launch: 8.392 us
    simple_hop: 7.107 us
    ll_efficiency: 0.2955
    ll128_launch: 24.76 us
    ll128_efficiency: 0.7252
    gather_copy: 0.5547
    reduce_copy: 0.5236
    p2p_launch: 8.661 us
    p2p_peer: 194.5 ns
    p2p_turn: 272.3 ns
    p2p_batch: 29.51 us
    p2p_staging: 7.126 us
    p2p_fill: 4.139 us
    p2p_copy: 0.1
    p2p_channels: 0.826
fabric:
- name: nvlink
  topology: switch
  size: 72
  bandwidth: 900 GB/s
  latency: 600 ns
  network: false
  ranks_per_port: 1
  oversubscription: 1
  reduces: true
  host_size: 4
  fitted:
    handshake: 734.9 ns
    efficiency: 0.782
    p2p_efficiency: 0.7404
    switch_launch: 34.03 us
    switch_fill: 3.561 us
    switch_efficiency: 0.5759
- name: network
  topology: switch
  size: 512
  bandwidth: 50 GB/s
  latency: 2.7 us
  network: true
  ranks_per_port: 1
  oversubscription: 1
  reduces: false
  fitted:
    handshake: 4.328 us
    efficiency: 0.9752
    p2p_efficiency: 0.9081
    gap: 192 ns
    staging: 6.684 us
    simple_latency: 14.19 us
    crowding: 0.03393
    tree_efficiency: 0.92
    tree_chunk: 1.322 MB
    nvls_chunk: 3.296 MB
    pat_efficiency: 0.75
    pat_block: 2.8 us
    p2p_gap: 4.069 us
    p2p_cap: 0.5019
    shared_p2p_cap: 0.3048
sources:
  chip.fitted.gemm: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.gemm.sustained_throttle: chosen so that Megatron-LM's steps take as long here as its costs on the H100 imply
  chip.fitted.launch: fitted to the GEMMs of github.com/ai-dynamo/aiconfigurator at 095f58a5
  chip.fitted.dispatch: fitted to github.com/ai-dynamo/aiconfigurator at 095f58a5; TensorRT-LLM's kernel, taken to hold library.sms
  chip.fitted.experts: as on b200-sxm
  chip.fitted.cast: as on b200-sxm
  chip.fitted.attention: for training, fitted to github.com/NVIDIA/cudnn-frontend at 3929da2; else as on b200-sxm
  chip.memory.reserve: inferred from the runtime's and NCCL's memory in github.com/ai-dynamo/aiconfigurator,
    src/aiconfigurator/systems
  chip.fitted.overlap: inferred from h100-sxm
  chip.fitted.overlap.copy_efficiency: arXiv 2511.13940
  matmul_rs.fused: those of Triton-distributed's kernels and of arXiv 2511.13940 on H100s, and of Flux's
    own figures on H800s. Flux itself differs on H100s, where its users measured it 17 to 25% slower than
    serial (github.com/bytedance/flux/issues/90)
  library: NCCL 2.30's protocols; one ring for each network port is inferred
  library.sms: inferred from github.com/NVIDIA/Fuser, pull request 5837
  fabric.0.latency: the NVLink hop of ring LL in NCCL 2.30's tuning table
  fabric.1: assumed, a full-bisection network with one port for each GPU
  fabric.1.latency: the network hop of ring LL in NCCL 2.30's tuning table
  fabric.1.fitted: taken over from h100-sxm
  chip.peak: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  chip.peak.fp32: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-gb200; without tensor cores
  chip.memory.size: what CUDA offers, by PyTorch's out-of-memory messages
  chip.memory.bandwidth: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  chip.power: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  chip.sms: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-gb200
  chip.l2: docs.nvidia.com/cuda/blackwell-tuning-guide
  chip.fitted: taken over from b200-sxm
  library.rings: assumed, one for each channel
  library.fitted: fitted to the NVL72 table of github.com/ROCm/xla at d02afb4f
  fabric.0: github.com/ai-dynamo/aiconfigurator, src/aiconfigurator/systems/gb200.yaml
  fabric.0.host_size: NVIDIA's DGX GB200 user guide
  fabric.0.fitted: fitted to the NVL72 table of github.com/ROCm/xla at d02afb4f
  fabric.1.bandwidth: NVIDIA's DGX GB200 user guide
calibration:
  combine:
  - level: 0
    data: 93 rows of dispatch-nvl72.csv
    interval: [0.8472, 1.3073]
    measured_on: [gb200-nvl72]
    range:
      ranks: [2, 64]
      ranks_per_node: [2, 64]
      tokens: [1, 65536]
      experts: [256, 256]
      top_k: [8, 8]
      hidden: [7168, 7168]
      dtype: [bf16]
      chosen_dispatcher: [deduplicated]
    rows: 93
    fitted_error_pct: 9.52
    held_out_error_pct: 9.77
    files:
    - name: dispatch-nvl72.csv
      digest: x3d21e5273d6f
      held_out_error_pct: 9.77
  dispatch:
  - level: 0
    data: 93 rows of dispatch-nvl72.csv
    interval: [0.8906, 1.1901]
    measured_on: [gb200-nvl72]
    range:
      ranks: [2, 64]
      ranks_per_node: [2, 64]
      tokens: [1, 65536]
      experts: [256, 256]
      top_k: [8, 8]
      hidden: [7168, 7168]
      dtype: [bf16]
      chosen_dispatcher: [deduplicated]
    rows: 93
    fitted_error_pct: 8.44
    held_out_error_pct: 8.68
    files:
    - name: dispatch-nvl72.csv
      digest: x3d21e5273d6f
      held_out_error_pct: 8.68
  - level: 0
    data: 93 rows of dispatch-nvl72.csv
    interval: [0.8614, 1.1702]
    measured_on: [gb200-nvl72]
    range:
      ranks: [2, 64]
      ranks_per_node: [2, 64]
      tokens: [1, 65536]
      experts: [256, 256]
      top_k: [8, 8]
      hidden: [7168, 7168]
      dtype: [fp8]
      chosen_dispatcher: [deduplicated]
    rows: 93
    fitted_error_pct: 8.56
    held_out_error_pct: 8.72
    files:
    - name: dispatch-nvl72.csv
      digest: x3d21e5273d6f
      held_out_error_pct: 8.72
  attention:
  - data: 38 rows of attention-training.csv
    interval: [0.8739, 1.3107]
    measured_on: [gb200-nvl72]
    range:
      batch: [1, 2]
      window: [0, 128]
      causal: [0, 1]
      seq: [2048, 75600]
      dtype: [bf16]
      pass: [backward, forward]
      attention: [flash]
    rows: 38
    fitted_error_pct: 8.07
    held_out_error_pct: 8.65
    files:
    - name: attention-training.csv
      digest: xfc4568b139f0
      held_out_error_pct: 8.65
  - data: 26 rows of attention-training.csv
    interval: [0.9274, 1.3322]
    measured_on: [gb200-nvl72]
    range:
      batch: [2, 2]
      window: [0, 128]
      causal: [0, 1]
      seq: [2048, 32768]
      dtype: [fp8]
      pass: [backward, forward]
      attention: [flash]
    rows: 26
    fitted_error_pct: 4.5
    held_out_error_pct: 4.84
    files:
    - name: attention-training.csv
      digest: xfc4568b139f0
      held_out_error_pct: 4.84
  gemm:
  - data: 605 rows of gemm-gb200.csv
    interval: [0.8854, 1.1881]
    measured_on: [gb200-nvl72]
    range:
      m: [1, 32768]
      n: [32, 65536]
      k: [32, 65536]
      dtype: [bf16]
      partials: [fp32]
      scaling: [none]
    rows: 605
    fitted_error_pct: 6.39
    held_out_error_pct: 6.58
    files:
    - name: gemm-gb200.csv
      digest: x0d10d8987a42
      held_out_error_pct: 6.58
  all_gather:
  - level: 0
    data: 63 rows of collectives-nvl72.csv
    interval: [0.8141, 1.1815]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [4608, 19327352832]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 63
    fitted_error_pct: 6.94
    held_out_error_pct: 7.4
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 7.4
  all_reduce:
  - level: 0
    data: 63 rows of collectives-nvl72.csv
    interval: [0.8193, 1.1341]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [8192, 19327352832]
      protocol: [auto]
      chosen_algorithm: [ring, in_switch]
    rows: 63
    fitted_error_pct: 7.23
    held_out_error_pct: 7.92
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 7.92
  all_to_all:
  - level: 0
    data: 66 rows of collectives-nvl72.csv
    interval: [0.6804, 1.6018]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [4096, 19327352832]
      protocol: [auto]
      chosen_algorithm: [direct]
    rows: 66
    fitted_error_pct: 12.27
    held_out_error_pct: 14.52
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 14.52
  reduce_scatter:
  - level: 0
    data: 63 rows of collectives-nvl72.csv
    interval: [0.8593, 1.2679]
    measured_on: [gb200-nvl72]
    range:
      ranks: [4, 72]
      ranks_per_node: [4, 72]
      bytes: [4608, 19327352832]
      protocol: [auto]
      chosen_algorithm: [ring]
    rows: 63
    fitted_error_pct: 7.71
    held_out_error_pct: 7.92
    files:
    - name: collectives-nvl72.csv
      digest: x9b6cbab95398
      held_out_error_pct: 7.92
