format: 1
name: colossal
description: Colossal-AI through its configuration files, with the 2d, 2.5d and 3d modes
title: Colossal-AI
release: 0.5.0
family: colossal

# ---- Costs

fused: {projections: true, norm: true, rotary: false, activation: false, loss: false,
        weight_gradient: false}
pipeline: {overlaps_gradients: false, sends_whole: false, sends_block: true}
fitted:
  slowdown: 1
  host_launch: 30 us
  host_message: 500 us

# ---- Layouts and the command: after colossalai/legacy/initialize.py, zero/ and pipeline/

pins:
  dtype: fp16
  order: tp-pp-dp

limits:
  chip == 'ipu': it does not run on IPUs
  has experts or has kv_rank or mtp_layers > 0 or lora_rank > 0:
    its configuration files offer no experts, latent attention, multi-token prediction or adapters
  dtype in 'fp8+fp4': its configuration files offer no fp8 or fp4
  tp > 1 and sequence_parallel and mode == '1d': its 1d mode has no sequence parallelism
  tp > 1 and tp_overlap != 'serial' and mode == '1d':
    it does not overlap tensor traffic with the matmul that needs it
  recompute in 'selective+per_op' or has recompute_layers: it recomputes all layers or nothing
  cp > 1 or zero > 0 and shard_size < copies:
    its configuration files offer no context parallelism or partial sharding
  copies > 1 and (zero == 1 or zero == 2): its configuration files offer ZeRO 3 or none
  has pipeline_file or pp > 1 and pipeline_schedule != '1f1b': its pipeline runs 1f1b only
  interleave > 1: its interleaved pipeline cannot start in this release
  not spare_layers_are_last: it splits the layers evenly, and gives spare ones to the last stages
  pp > 1 and copies > 1 and order != 'tp-pp-dp': it numbers the ranks in the order tp-pp-dp
  dtype == 'bf16' and zero < 3: it has bf16 only with ZeRO 3, and fp16 without
  dtype == 'fp32' and zero == 3: its ZeRO trains in 16 bits
  grad_dtype != dtype and (zero < 3 or grad_dtype != 'fp32'):
    its gradients have the weights' type, or with ZeRO 3, fp32

define:
  depth_setting: {mode == '2.5d': ", depth={depth}"}
  checkpoint: {recompute == 'full': "True", else: "False"}
  zero_types:
    - dtype == 'bf16': bf16=True,
    - grad_dtype == 'fp32': fp32_reduce_scatter=True,
    - shard_strategy=TensorShardStrategy()
  setup:
    - zero == 3: |
        from colossalai.legacy.zero.shard_utils import TensorShardStrategy
        zero = dict(model_config=dict({zero_types}), optimizer_config=dict())
      dtype == 'fp16': |
        from colossalai.legacy.amp import AMP_TYPE
        fp16 = dict(mode=AMP_TYPE.NAIVE)
    - |
      parallel = dict(pipeline={pp}, tensor=dict(size={tp}, mode='{mode}'{depth_setting}))
    # A pipeline takes the whole batch, and cuts it itself.
    - pp > 1: |
        BATCH_SIZE = {microbatch * microbatches}
        NUM_MICRO_BATCHES = {microbatches}
      else: |
        BATCH_SIZE = {microbatch}
        gradient_accumulation = {microbatches}
    - |
      model = dict(checkpoint={checkpoint})
  torchrun:
    ranks % host_ranks > 0: >-
      torchrun --nnodes {ranks / host_ranks + 1} --nproc-per-node $GPUS_OF_THIS_HOST
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    ranks > host_ranks: >-
      torchrun --nnodes {ranks / host_ranks} --nproc-per-node {host_ranks}
      --rdzv-backend c10d --rdzv-endpoint $MASTER_ADDR:29500
    else: torchrun --standalone --nnodes 1 --nproc-per-node {ranks}

command:
  - |
    # train.py is yours: it builds config.model and calls colossalai.legacy.initialize.
    cat > tilerank_config.py <<'END'
    {setup}model.update(depth={layers}, hidden_size={hidden}, ffn_hidden_size={ffn}, num_heads={heads},
                 num_kv_heads={kv_heads}, vocab_size={vocab})
    SEQ_LEN = {seq}
    END
  - "{torchrun} train.py --config tilerank_config.py --from_torch"
