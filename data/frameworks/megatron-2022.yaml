format: 1
name: megatron-2022
description: Megatron-LM of 2021 and 2022, before Transformer Engine and flash attention
title: Megatron-LM
release: v3.0
family: megatron

# ---- Costs

pipeline: {sends_whole: false}
fitted:
  slowdown: 1.031
  gemm_slowdown: 0.9491
  experts_slowdown: 1
  attention_slowdown: 1
  stream_slowdown: 1.157
  cast_slowdown: 1
  traffic_slowdown: 0.942
  context_imbalance: 0
  host_launch: 30 us
  host_message: 809.4 us
  jitter: 0
  allocator: {share: 0.1363, bytes: 1.397 GB, margin: 0.073}

# ---- Layouts and the command: after megatron/arguments.py

pins:
  attention: unfused
  grad_overlap: false

limits:
  chip == 'ipu': it does not run on IPUs
  mlp != 'gelu' or not tied or kv_heads < heads: its GPT has gelu, a tied head and keys for each head
  has experts or has kv_rank or window > 0 or mtp_layers > 0 or lora_rank > 0:
    it has no experts, latent attention, windows, multi-token prediction or adapters
  attention != 'unfused': it has no flash attention
  dtype in 'fp8+fp4': it trains in 16 bits or more
  grad_dtype != 'fp32' and (grad_dtype != 'fp16' or dtype != 'fp16'):
    its gradients are fp32, or fp16 with fp16
  mode != '1d': its tensor parallelism is 1d only
  tp > 1 and tp_overlap != 'serial': it does not overlap tensor traffic with the matmul that needs it
  tp > 1 and sequence_parallel and seq % tp > 0: its sequence parallelism needs tp to divide seq
  cp > 1: it has no context parallelism
  zero > 0 and copies > 1: it has no ZeRO
  grad_overlap and copies > 1: it reduces gradients after the last pass, as with --grad-overlap false
  has pipeline_file or pp > 1 and pipeline_schedule != '1f1b': its pipeline runs 1f1b only
  layers % pp > 0 or layers % (pp * interleave) > 0 or longest_chunk * pp * interleave > layers:
    its chunks are equal
  interleave > 1 and (pp == 2 or microbatches % pp > 0):
    it interleaves only if pp is above 2 and divides the number of microbatches
  pp > 1 and copies > 1 and order != 'tp-dp-pp': it numbers the ranks in the order tp-dp-pp
  recompute == 'per_op' or (recompute_modules else 'core_attn') != 'core_attn':
    it recomputes the attention core or whole layers

define:
  setup:
    - --tensor-model-parallel-size {tp} --pipeline-model-parallel-size {pp}
    - interleave > 1: --num-layers-per-virtual-pipeline-stage {longest_chunk}
    - --micro-batch-size {microbatch} --global-batch-size {global_batch} --seq-length {seq}
    - tp > 1 and sequence_parallel: --sequence-parallel
    - recompute != 'none': --recompute-granularity {recompute}
    - has recompute_layers: --recompute-method block --recompute-num-layers {recompute_layers}
      recompute == 'full': --recompute-method uniform --recompute-num-layers 1
    - --DDP-impl local
    - dtype != 'fp32': --{dtype}
    - dtype == 'fp16' and grad_dtype == 'fp32': --accumulate-allreduce-grads-in-fp32
  torchrun:
    ranks % host_ranks > 0: >-
      torchrun --nnodes {ranks / host_ranks + 1} --nproc-per-node $GPUS_OF_THIS_HOST
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    ranks > host_ranks: >-
      torchrun --nnodes {ranks / host_ranks} --nproc-per-node {host_ranks}
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    else: torchrun --standalone --nnodes 1 --nproc-per-node {ranks}

command:
  - "# The vocabulary of $VOCAB_FILE is to have {vocab} tokens.\n"
  - tp > 1: CUDA_DEVICE_MAX_CONNECTIONS=1
  - "{torchrun} pretrain_gpt.py {setup}"
  - --num-layers {layers} --hidden-size {hidden} --ffn-hidden-size {ffn}
  - --num-attention-heads {heads} --kv-channels {head_dim}
  - positions > seq: --max-position-embeddings {positions}
    else: --max-position-embeddings {seq}
  - not dropout: --hidden-dropout 0 --attention-dropout 0
  - --vocab-file $VOCAB_FILE --merge-file $MERGE_FILE --data-path $DATA_PATH
  - --train-iters 20 --lr 1e-5 --log-interval 1 --eval-iters 0

calibration:
  step:
  - kind: dense
    data: 26 rows of step-megatron-a100.csv, step-zero-bubble.csv
    interval: [0.9174, 1.09]
    measured_on: [a100-sxm]
    range:
      ranks: [8, 512]
      ranks_per_node: [8, 8]
      ep: [1, 1]
      expert_tp: [1, 1]
      hidden: [2304, 25600]
      seq: [1024, 2048]
      tp: [1, 8]
      cp: [1, 1]
      pp: [1, 64]
      dp: [1, 1]
      dtype: [fp16]
      mode: [1d]
      attention: [unfused]
      tp_overlap: [serial]
    rows: 26
    fitted_error_pct: 1.36
    held_out_error_pct: 2.33
    files:
    - name: step-megatron-a100.csv
      digest: x65f6f230110e
      held_out_error_pct: 2.1
    - name: step-zero-bubble.csv
      digest: xb0fa43b09980
      held_out_error_pct: 2.44
