#include "sim/study/plot/looks.h"

const tr_look tr_looks[TR_LOOK_COUNT] = {
    [TR_NO_ACCOUNT] = {"other", TR_SILVER},
    [TR_GEMM_TIME] = {"GEMM", TR_BLUE},
    [TR_ATTENTION_TIME] = {"attention", TR_SKY},
    [TR_OTHER_KERNEL_TIME] = {"other kernels", TR_GREEN},
    [TR_LAUNCH_TIME] = {"launch and sync", TR_GREY},
    [TR_TENSOR_TRAFFIC_TIME] = {"tensor traffic", TR_ORANGE},
    [TR_CONTEXT_TRAFFIC_TIME] = {"context traffic", TR_YELLOW},
    [TR_EXPERT_TRAFFIC_TIME] = {"expert traffic", TR_WINE},
    [TR_PIPELINE_TRAFFIC_TIME] = {"pipeline traffic", TR_VERMILION},
    [TR_BUBBLE_TIME] = {"bubble", TR_SILVER},
    [TR_DATA_TRAFFIC_TIME] = {"data-parallel traffic", TR_PURPLE},
    [TR_TRAFFIC_TIME] = {"traffic", TR_ORANGE},
    /* Paul Tol's muted colours, which no account has. */
    [TR_ACCOUNT_COUNT + TR_FORWARD_PHASE] = {"forward pass", 0x332288},
    [TR_ACCOUNT_COUNT + TR_BACKWARD_PHASE] = {"backward pass", 0x999933},
    [TR_ACCOUNT_COUNT + TR_INPUT_PHASE] = {"input-gradient pass", 0x44aa99},
    [TR_ACCOUNT_COUNT + TR_WEIGHT_PHASE] = {"weight-gradient pass", 0xddcc77},
};
