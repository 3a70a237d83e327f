/* The closed form of a kernel beside a transfer. */
#include "sim/schedule/contention.h"
#include "tests/support/support.h"

/* What a rank receives is written once, and as much is read to be sent. A transfer at a tenth of
 * the memory's rate so takes a fifth of it, and a kernel that memory binds runs at 4/5. */
Test(contention, a_transfer_takes_memory_bandwidth_in_both_directions) {
  const tr_machine *machine = built_in_machine("h100-sxm");
  const tr_kernel sweep = {TR_KERNEL_STREAM, "sweep", TR_OTHER_KERNEL_TIME, .bytes = 1 << 30};
  tr_site site = {test_arena(), &(tr_cluster){machine, 1}, TR_ALONE};
  tr_neighbour transfer = {{.time_s = 1, .bytes_per_rank = machine->chip.memory_bandwidth / 10}};
  assert_near(tr_kernel_loss(site, &sweep, transfer, 1).time_s,
              tr_estimate_kernel(site, &sweep).compute_s / 4, 0.01);
}
