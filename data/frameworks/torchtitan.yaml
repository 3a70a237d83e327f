format: 1
name: torchtitan
description: torchtitan with torch.compile
title: torchtitan
release: v0.2.0
family: torchtitan
profiler: --profiling.enable_profiling

# ---- Costs

fused: {projections: false, norm: true, rotary: true, activation: true, loss: false, casts: true,
        weight_gradient: false}
attention: {flash2: true}
weights: {fp32: true, cached_in_fp8: false, vocab_multiple: 1}
sharding: {bucket: 1, prefetch: 1}
pipeline: {reshards: false, overlaps_gradients: true, sends_whole: true, sends_block: false}
fitted:
  slowdown: 1.074
  gemm_slowdown: 1.018
  experts_slowdown: 1
  attention_slowdown: 0.9624
  stream_slowdown: 0.9522
  cast_slowdown: 1.002
  traffic_slowdown: 1.078
  context_imbalance: 0.4
  host_launch: 15 us
  host_message: 500 us
  jitter: 0.01972
  allocator: {share: 0.2902, bytes: 1.397 GB, margin: 0.15}

# ---- Layouts and the command: after torchtitan/config/job_config.py, torchtitan/distributed and
# PyTorch's torch/distributed/pipelining

pins:
  scaling: {dtype == 'fp8': tensorwise}
  dispatcher: all_to_all

limits:
  chip == 'ipu': it does not run on IPUs
  mtp_layers > 0: it has no multi-token prediction, so give --mtp-layers 0
  lora_rank > 0: it trains no adapters
  attention == 'unfused': its attention is always fused
  dtype in 'fp16+fp4': it trains in bf16, fp32 or fp8
  grad_dtype != 'fp32': it reduces gradients in fp32
  dtype == 'fp8' and scaling in 'none+delayed+blockwise':
    its fp8 recipes are tensorwise, rowwise and mx
  dtype == 'fp8' and scaling == 'mx' and not has_fp4: mx scaling needs Blackwell
  dtype == 'fp8' and fp8_weights and scaling != 'tensorwise':
    it gathers fp8 weights only under tensorwise scaling
  mode != '1d': its tensor parallelism is 1d only
  tp > 1 and not sequence_parallel: its tensor parallelism always shards the sequences
  kv_heads % tp > 0: it needs tp to divide the key and value heads
  seq % (tp * cp) > 0 or cp > 1 and seq % (2 * tp * cp) > 0: it needs tp x 2 cp to divide seq
  overlaps and tp_overlap != 'decomposed': its asynchronous tp is the decomposed schedule
  overlaps and not compiles: its asynchronous tp needs torch.compile
  overlaps and tp > linked_ranks: its asynchronous tp works only within one NVLink domain
  cp > 1 and cp_mode == 'all_to_all': its context parallelism gathers the keys, or passes them round
  copies > 1 and zero == 1: it has FSDP or DDP, and no ZeRO 1
  copies > 1 and zero == 0 and (copies < ranks or cp > 1 or ep > 1):
    its DDP goes with no other parallelism
  copies == 1 and ranks > 1 and dtype != 'fp32': without FSDP, its tp and pp train in fp32
  copies > 1 and not grad_overlap: it always overlaps the traffic of gradients
  zero > 0 and (shard_size % cp > 0 or shard_size == 1): it shards over two ranks or more, and all of cp
  pp > 1 and copies > 1 and order != 'tp-dp-pp': it numbers the ranks in the order tp-dp-pp
  pp > 1 and tied: it does not tie the head across stages
  pp > 1 and pipeline_schedule == 'zero_bubble' and interleave == 1:
    its zero-bubble schedule is interleaved
  pp > 1 and pipeline_schedule == '1f1b' and microbatches < pp:
    its 1F1B needs a microbatch for each stage
  recompute == 'selective': it recomputes operations or layers, not modules
  has recompute_layers and (layers % (pp * (interleave else 1) * recompute_layers) > 0 or is_uneven):
    it recomputes every Nth layer, so recompute_layers must divide equal chunks
  ep > 1 and dispatcher == 'deduplicated': it dispatches by plain all-to-alls
  ep > 1 and ep_overlap: it does not overlap expert traffic with another microbatch
  has experts and expert_tp != tp and (expert_tp > 1 or ep == 1):
    its expert_tp is tp, or with ep, 1
  ep > 1 and (ep * expert_tp % (tp * cp) > 0 or shards * tp % (ep * expert_tp) > 0):
    its ep x expert_tp takes all of tp x cp, and a divisor of the shards
  not only_ends_are_short: only its first and its last chunk can have fewer layers

define:
  compiles: true
  overlaps: tp > 1 and tp_overlap != 'serial'
  is_uneven: longest_chunk * pp * interleave > layers
  shards: shard_size else copies

  mesh_flags:
    - zero == 0 or copies == 1:
        --parallelism.data_parallel_shard_degree 1 --parallelism.data_parallel_replicate_degree {copies}
      else:
        - --parallelism.data_parallel_shard_degree {shards / cp}
        - shards < copies: --parallelism.data_parallel_replicate_degree {copies / shards}
        - zero == 2: --parallelism.fsdp_reshard_after_forward never
    - tp > 1: --parallelism.tensor_parallel_degree {tp}
    - overlaps: --parallelism.enable_async_tensor_parallel
    - cp > 1:
        - --parallelism.context_parallel_degree {cp} --parallelism.context_parallel_rotate_method
        - {cp_mode == 'ring': alltoall, else: allgather}
    - ep > 1:
        --parallelism.expert_parallel_degree {ep} --parallelism.expert_tensor_parallel_degree {expert_tp}
  pipeline_flags:
    - --parallelism.pipeline_parallel_degree {pp} --parallelism.pipeline_parallel_schedule
    - has pipeline_file:
        - {interleave > 1: PipelineScheduleMulti, else: PipelineScheduleSingle}
        - --parallelism.pipeline_parallel_schedule_csv {pipeline_file}
      pipeline_schedule == '1f1b': {interleave > 1: Interleaved1F1B, else: 1F1B}
      pipeline_schedule == 'gpipe': {interleave > 1: LoopedBFS, else: GPipe}
      pipeline_schedule == 'zero_bubble': InterleavedZeroBubble
      pipeline_schedule == 'zb_v': ZBVZeroBubble
      else: DualPipeV
    - --parallelism.pipeline_parallel_layers_per_stage {longest_chunk}
    - --parallelism.pipeline_parallel_first_stage_less_layers {longest_chunk - first_chunk}
    - --parallelism.pipeline_parallel_last_stage_less_layers {longest_chunk - last_chunk}
    - --parallelism.pipeline_parallel_microbatch_size {microbatch}
  recompute_flags:
    has recompute_layers and recompute_layers < longest_chunk: >-
      --activation_checkpoint.mode selective
      --activation_checkpoint.selective_ac_option {longest_chunk / recompute_layers}
    recompute == 'per_op':
      --activation_checkpoint.mode selective --activation_checkpoint.selective_ac_option op
    else: --activation_checkpoint.mode {recompute}
  type_flags:
    dtype == 'fp32': --training.mixed_precision_param float32
    dtype == 'fp8' and scaling == 'mx': --model.converters quantize.linear.mx
    dtype == 'fp8':
      - --model.converters quantize.linear.float8 --quantize.linear.float8.filter_fqns output
      - scaling == 'rowwise': --quantize.linear.float8.recipe_name rowwise
      - fp8_weights: >-
          --quantize.linear.float8.enable_fsdp_float8_all_gather
          --quantize.linear.float8.precompute_float8_dynamic_scale_for_fsdp
  setup:
    - "{mesh_flags}"
    - pp > 1: "{pipeline_flags} --training.local_batch_size {microbatch * microbatches}"
      else: --training.local_batch_size {microbatch}
    - --training.global_batch_size {global_batch} --training.seq_len {seq}
    - "{recompute_flags}"
    - "{type_flags}"
    - compiles: --compile.enable

  # It takes a model by name, and has no flags for its sizes.
  model_flags:
    has titan_flavor: "{titan_flavor}"
    else: --model.name $MODEL_NAME --model.flavor $MODEL_FLAVOR
  torchrun:
    ranks % host_ranks > 0: >-
      torchrun --nnodes {ranks / host_ranks + 1} --nproc-per-node $GPUS_OF_THIS_HOST
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    ranks > host_ranks: >-
      torchrun --nnodes {ranks / host_ranks} --nproc-per-node {host_ranks}
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    else: torchrun --standalone --nnodes 1 --nproc-per-node {ranks}

command:
  - PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
  - "{torchrun} -m torchtitan.train {model_flags} {setup}"
  - --training.steps 20 --metrics.log_freq 1

calibration:
  step:
  - kind: dense
    data: 15 rows of step-torchtitan.csv
    interval: [0.8703, 1.149]
    measured_on: [h100-hbm2e-500w]
    range:
      ranks: [8, 512]
      ranks_per_node: [8, 8]
      ep: [1, 1]
      expert_tp: [1, 1]
      hidden: [4096, 16384]
      seq: [8192, 262144]
      tp: [1, 8]
      cp: [1, 8]
      pp: [1, 8]
      dp: [1, 128]
      zero: [3, 3]
      dtype: [bf16, fp8]
      scaling: [tensorwise]
      mode: [1d]
      attention: [flash]
      tp_overlap: [serial, decomposed]
    rows: 15
    fitted_error_pct: 3.41
    held_out_error_pct: 5.22
    files:
    - name: step-torchtitan.csv
      digest: x33a2b3ad4c08
      held_out_error_pct: 5.22
