format: 1
name: megatron
description: Megatron-LM with Transformer Engine, as NeMo and Megatron-Bridge also run it
title: Megatron-LM
release: commit d98e8a6
family: megatron
profiler: >-
  --profile --use-pytorch-profiler --pytorch-profiler-collect-shapes
  --profile-step-start 5 --profile-step-end 7 --profile-ranks RANKS

# ---- Costs

fused: {projections: true, norm: true, rotary: true, activation: true, loss: false, casts: false,
        weight_gradient: true}
experts: {launched_singly: true}
weights: {fp32: false, cached_in_fp8: true, vocab_multiple: 128}
sharding: {bucket: 40e6, prefetch: 1}
pipeline: {reshards: true, overlaps_gradients: true, sends_whole: true, sends_block: true}
fitted:
  slowdown: 1.029
  gemm_slowdown: 0.881
  experts_slowdown: 1
  attention_slowdown: 0.8693
  stream_slowdown: 2.263
  cast_slowdown: 0.9075
  traffic_slowdown: 1.276
  context_imbalance: 0
  host_launch: 40 us
  host_message: 596.9 us
  jitter: 0.01017
  allocator: {share: 0.1363, bytes: 1.397 GB, margin: 0.073}

# ---- Layouts and the command: after megatron/training/arguments.py,
# megatron/core/transformer/transformer_config.py and Transformer Engine d0067d0

pins:
  attention: {dtype == 'fp32': unfused}

limits:
  chip == 'ipu': it does not run on IPUs
  mode != '1d': its tensor parallelism is 1d only
  overlaps and tp_overlap != 'ring': its --tp-comm-overlap is taken to be the ring schedule
  overlaps and not sequence_parallel: it overlaps tensor traffic only with sequence parallelism
  overlaps and tp > linked_ranks: it overlaps tensor traffic only within one NVLink domain
  shards_sequences and seq % (tp * cp) > 0: its sequence parallelism needs tp x cp to divide seq
  kv_heads % tp > 0 and tp % kv_heads > 0: it needs tp to be a divisor or a multiple of kv_heads
  has pipeline_file or pp > 1 and pipeline_schedule != '1f1b': its pipeline runs 1f1b only
  interleave > 1 and microbatches % pp > 0:
    it interleaves only if pp divides the number of microbatches
  stages_before_copies and (cp > 1 or ep > 1): its order tp-pp-dp takes no cp or ep
  fsdp and pp > 1: its FSDP takes no pipeline
  fsdp and not grad_overlap: its FSDP always overlaps its traffic
  fsdp and (tp > 1 or cp > 1) and not has_fp4:
    before Blackwell, tp and cp need CUDA_DEVICE_MAX_CONNECTIONS=1, which its FSDP refuses
  recompute == 'per_op': it recomputes modules or layers, not operations
  scaling == 'delayed' and ('layernorm' in recompute_modules or 'moe_act' in recompute_modules):
    it does not recompute layernorm or moe_act under delayed scaling
  dtype == 'fp32' and attention != 'unfused': flash attention has no fp32
  cp > 1 and attention == 'unfused': its context parallelism needs fused attention
  cp > 1 and window > 0 and cp_mode == 'ring': its ring of context parallelism takes no window
  grad_dtype != 'fp32' and grad_dtype != dtype and not (narrow and grad_dtype == 'bf16'):
    its gradients are fp32 or of the weights' 16-bit type
  narrow and grad_dtype in 'fp8+fp4': its gradients have 16 bits or more
  dtype == 'fp8' and scaling in 'none+rowwise':
    its fp8 recipes are delayed, tensorwise, blockwise and mx
  dtype == 'fp4' and scaling != 'mx': its fp4 recipe scales small blocks, as mx does
  narrow and scaling == 'mx' and not has_fp4: mx scaling needs Blackwell
  narrow and fp8_weights and zero == 0 and copies > 1:
    it keeps narrow weights only with its distributed optimiser
  has experts and tp > 1 and not sequence_parallel: its experts need sequence parallelism with tp
  pairs and pp > 1 and interleave == 1: it overlaps expert traffic only in an interleaved pipeline
  pairs and (recompute == 'full' or 'moe' in recompute_modules):
    it does not overlap expert traffic while it recomputes the experts
  lora_rank > 0: pretrain_gpt.py trains no adapters

define:
  overlaps: tp > 1 and tp_overlap != 'serial'
  shards_sequences: tp > 1 and sequence_parallel
  stages_before_copies: pp > 1 and copies > 1 and order == 'tp-pp-dp'
  fsdp: zero > 1 and copies > 1
  narrow: dtype in 'fp8+fp4'
  pairs: ep > 1 and ep_overlap

  # Equal chunks, of which the embedding and the loss may each take a layer; else in letters.
  ends_lack_a_layer_at_most:
    only_ends_are_short and longest_chunk - first_chunk <= 1 and longest_chunk - last_chunk <= 1
  chunk_flags:
    ends_lack_a_layer_at_most and not has mtp_layers:
      - interleave > 1: --num-layers-per-virtual-pipeline-stage {longest_chunk}
      - first_chunk < longest_chunk: --account-for-embedding-in-pipeline-split
      - last_chunk < longest_chunk: --account-for-loss-in-pipeline-split
    else: --pipeline-model-parallel-layout '{pipeline_layout}'
  expert_flags:
    - --expert-model-parallel-size {ep} --expert-tensor-parallel-size {expert_tp}
    - ep > 1 and dispatcher == 'deduplicated':
        - --moe-token-dispatcher-type flex --moe-router-dtype fp32 --moe-flex-dispatcher-backend
        - {linked_ranks > host_ranks: hybridep, else: deepep}
      else: --moe-token-dispatcher-type alltoall
    - --moe-grouped-gemm --moe-permute-fusion
    - pairs: --overlap-moe-expert-parallel-comm
  recompute_flags:
    has recompute_layers:
      --recompute-granularity full --recompute-method block --recompute-num-layers {recompute_layers}
    recompute == 'full':
      --recompute-granularity full --recompute-method uniform --recompute-num-layers 1
    recompute == 'selective':
      - --recompute-granularity selective
      - has recompute_modules: --recompute-modules {module_list}
  sharding_flags:
    - copies > 1 and grad_overlap: --overlap-grad-reduce
    - copies > 1 and zero > 0 or narrow and fp8_weights: --use-distributed-optimizer
    - copies > 1 and zero > 0 and grad_overlap: --overlap-param-gather
    - zero > 0 and shard_size < copies: --num-distributed-optimizer-instances {copies / shard_size}
    - fsdp:
        - --use-megatron-fsdp --ckpt-format fsdp_dtensor --data-parallel-sharding-strategy
        - {zero == 2: optim_grads, else: optim_grads_params}
  type_flags:
    - dtype == 'fp16':
        - --fp16
        - grad_dtype == 'fp32': --accumulate-allreduce-grads-in-fp32
      dtype != 'fp32':
        - --bf16
        - grad_dtype == 'bf16': --grad-reduce-in-bf16
    - dtype == 'fp8':
        - --fp8-format hybrid --fp8-recipe
        - {scaling == 'mx': mxfp8, else: "{scaling else 'delayed'}"}
      dtype == 'fp4': --fp4-format e2m1 --fp4-recipe nvfp4
    - narrow and fp8_weights: --{dtype}-param-gather
  setup:
    - --tensor-model-parallel-size {tp} --pipeline-model-parallel-size {pp}
    - pp > 1: "{chunk_flags}"
    - stages_before_copies: --use-tp-pp-dp-mapping
    - cp > 1:
        - --context-parallel-size {cp} --cp-comm-type
        - {cp_mode == 'ring': p2p, cp_mode == 'all_gather': all_gather, else: a2a}
    - has experts: "{expert_flags}"
    - --micro-batch-size {microbatch} --global-batch-size {global_batch} --seq-length {seq}
    - shards_sequences: --sequence-parallel
    - overlaps: --tp-comm-overlap
    - "{recompute_flags}"
    - "{sharding_flags}"
    - --attention-backend
    - {attention == 'flash': auto, attention == 'flash2': flash, else: unfused}
    - "{type_flags}"

  attention_flags:
    - has kv_rank:
        - --multi-latent-attention
        - q_rank > 0: --q-lora-rank {q_rank}
        - --kv-lora-rank {kv_rank} --qk-head-dim {head_dim} --qk-pos-emb-head-dim {rope_dim}
        - --v-head-dim {v_head_dim}
      else:
        - --kv-channels {head_dim}
        - kv_heads < heads: --group-query-attention --num-query-groups {kv_heads}
    - qk_norm or has kv_rank: --qk-layernorm
    - sinks: --softmax-type learnable
    - window > 0:
        - --window-size {window - 1},0
        - not window_is_regular: --window-attn-skip-freq '({window_pattern})'
          full_every > 0: --window-attn-skip-freq {full_every}
  router_flags:
    - --num-experts {experts} --moe-router-topk {top_k} --moe-ffn-hidden-size {expert_ffn}
    - top_k == 1: --moe-router-pre-softmax
    - shared_ffn > 0: --moe-shared-expert-intermediate-size {shared_ffn}
    - --moe-layer-freq '({expert_pattern})'
    - node_limit < ep * expert_tp / linked_ranks:
        --moe-router-num-groups {ep * expert_tp / linked_ranks} --moe-router-group-topk {node_limit}
      groups > 1: --moe-router-num-groups {groups} --moe-router-group-topk {top_groups}
  model_flags:
    - --num-layers {layers} --hidden-size {hidden} --ffn-hidden-size {ffn else expert_ffn}
    - --num-attention-heads {heads} {attention_flags}
    - has experts: "{router_flags}"
    - has mtp_layers: --mtp-num-layers {mtp_layers}
    - {mlp == 'swiglu': --swiglu, mlp == 'relu2': --squared-relu}
    - not norm_bias: --normalization RMSNorm
    - biases != 'all':
        - --disable-bias-linear
        - biases == 'qkv': --add-qkv-bias
    - positions > seq: --max-position-embeddings {positions}
      else: --max-position-embeddings {seq}
    - positions == 0: --position-embedding-type rope
    - not tied: --untie-embeddings-and-output-weights
    - not dropout: --hidden-dropout 0 --attention-dropout 0
  torchrun:
    ranks % host_ranks > 0: >-
      torchrun --nnodes {ranks / host_ranks + 1} --nproc-per-node $GPUS_OF_THIS_HOST
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    ranks > host_ranks: >-
      torchrun --nnodes {ranks / host_ranks} --nproc-per-node {host_ranks}
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    else: torchrun --standalone --nnodes 1 --nproc-per-node {ranks}

command:
  - fsdp: "unset CUDA_DEVICE_MAX_CONNECTIONS\n"
    (tp > 1 or cp > 1) and not has_fp4: CUDA_DEVICE_MAX_CONNECTIONS=1
    pairs: CUDA_DEVICE_MAX_CONNECTIONS=32
  - overlaps and not has_multicast: UB_SKIPMC=1
  - "{torchrun} pretrain_gpt.py {setup} {model_flags}"
  - --tokenizer-type NullTokenizer --vocab-size {vocab} --mock-data
  - --train-iters 20 --lr 1e-5 --log-interval 1 --eval-iters 0 --eval-interval 1000

calibration:
  step:
  - kind: dense
    data: 151 rows of step-megatron-dense.csv
    interval: [0.8661, 1.1546]
    measured_on: [gb200-nvl72, b200-sxm, h100-sxm]
    range:
      ranks: [8, 2304]
      ranks_per_node: [8, 64]
      ep: [1, 1]
      expert_tp: [1, 1]
      hidden: [4096, 18432]
      seq: [2048, 8192]
      tp: [1, 8]
      cp: [1, 2]
      pp: [1, 16]
      dp: [1, 1024]
      zero: [1, 3]
      dtype: [fp8, fp4, bf16]
      scaling: [tensorwise, mx, delayed]
      mode: [1d]
      attention: [flash]
      tp_overlap: [serial, ring]
    rows: 151
    fitted_error_pct: 4.07
    held_out_error_pct: 6.01
    files:
    - name: step-megatron-dense.csv
      digest: x0ca3272df8f5
      held_out_error_pct: 6.01
  - kind: experts
    data: 38 rows of step-megatron-experts.csv
    interval: [0.5515, 1.8132]
    measured_on: [gb200-nvl72, b200-sxm, h100-sxm]
    range:
      ranks: [8, 2048]
      ranks_per_node: [8, 64]
      window: [128, 128]
      experts: [8, 256]
      top_k: [2, 8]
      expert_ffn: [768, 32768]
      ep: [2, 64]
      expert_tp: [1, 4]
      hidden: [2048, 7168]
      seq: [4096, 8192]
      tp: [1, 4]
      cp: [1, 2]
      pp: [1, 16]
      dp: [2, 64]
      zero: [1, 1]
      dtype: [fp8, bf16]
      scaling: [mx, tensorwise, delayed]
      mode: [1d]
      attention: [flash]
      tp_overlap: [serial, ring]
      chosen_dispatcher: [deduplicated, all_to_all]
    rows: 38
    fitted_error_pct: 13.1
    held_out_error_pct: 14.4
    files:
    - name: step-megatron-experts.csv
      digest: xb04d97760348
      held_out_error_pct: 14.4
