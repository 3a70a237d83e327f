/* Accounts: the kinds of time. Each moment of a rank goes to the first that is open on it. */
#pragma once

typedef enum {
  TR_NO_ACCOUNT,
  TR_GEMM_TIME, /* these three are compute */
  TR_ATTENTION_TIME,
  TR_OTHER_KERNEL_TIME,
  TR_LAUNCH_TIME, /* overhead */
  TR_TENSOR_TRAFFIC_TIME,
  TR_CONTEXT_TRAFFIC_TIME,
  TR_EXPERT_TRAFFIC_TIME,
  TR_PIPELINE_TRAFFIC_TIME,
  TR_BUBBLE_TIME, /* overhead */
  TR_DATA_TRAFFIC_TIME,
  TR_TRAFFIC_TIME, /* always open; like the other traffic, it is exposed communication */
  TR_ACCOUNT_COUNT,
} tr_account;
