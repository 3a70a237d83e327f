/* What the kernel of a deduplicated dispatch or combine costs on a GPU. */
#pragma once

#include "model/cost/kernel_cost.h"

/* A start-up, and a soft maximum of the time on `sms` SMs and on each kind of link. */
double tr_gpu_exchange_body_s(const tr_dispatch_fit *fit, const tr_exchange *exchange, int64_t sms);
