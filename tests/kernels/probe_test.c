#include "model/base/text.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

Test(probe, its_transposes_are_a_measurement_file) {
  const char *probe = TR_PROGRAM "-probe";
  if (access(probe, X_OK) != 0)
    cr_skip_test("no BLAS was found, so the probe was not built");
  cr_assert_eq(system(tr_format(test_arena(), "'%s' --device cpu --op transpose 33x70 64x16 >'%s'",
                                probe, scratch_path("p.csv"))),
               0);
  cr_assert_eq(number_at(tilerank_json("compare p.csv --machine cpu-core"), "rows"), 2);
}
