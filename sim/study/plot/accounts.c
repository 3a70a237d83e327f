#include "sim/study/plot/accounts.h"

const tr_account_look tr_account_looks[TR_ACCOUNT_COUNT] = {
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
};
