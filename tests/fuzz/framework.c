#include "sim/ops/launch/launcher.h"
#include "tests/fuzz/driver.h"

#include <string.h>

/* What is read can be asked about a layout, and written. A base could name any file. */
void fuzz(tr_arena *arena, const char *text) {
  tr_error error;
  tr_machine machine = {.level_count = 1, .levels = {{.size = 8}}};
  tr_framework *framework =
      strstr(text, "base") ? NULL : tr_framework_parse(arena, "file", text, &error);
  if (!framework || !tr_read_launcher(arena, framework, &error))
    return;
  tr_question question = {.machine = &machine, .framework = framework};
  tr_launch_line launch;
  for (const tr_field_id *id = (tr_field_id[]){TR_RANKS, TR_LAYERS, TR_TP, TR_PP, TR_OP}; *id; id++)
    tr_set_integer(&question.row, *id, 2);
  tr_set_text(&question.row, TR_MLP, "gelu");
  if (!tr_objection(framework, &machine, &question.row) && tr_has_command(framework))
    tr_write_launch(arena, framework, &question, &question.row, &launch, &error);
  tr_apply_pins(arena, &question, &error);
  assert(*tr_framework_format(arena, framework));
}
