#include "model/base/file.h"
#include "tests/sweep/database.h"

static const char *picture(const char *name) {
  tr_error error;
  const char *text = tr_read_text(test_arena(), scratch_path(name), &error);
  cr_assert(text, "%s", error.message);
  return text;
}

Test(svg, any_text_leaves_it_well_formed) {
  succeed("sim gemm --machine ideal --m 8 --n 8 --k 8 --db a.db");
  succeed("plot a.db --x m --y time_us --title 'before]]>after caf\xe9' -o a.svg");
  const char *svg = picture("a.svg");
  assert_holds(svg, "before]]\u200b>after caf?");
  cr_assert_eq(*tr_utf8_end(svg), 0);
}
