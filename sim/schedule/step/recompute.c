#include "sim/schedule/step/recompute.h"

#include "model/base/text.h"

#include <stdio.h>
#include <string.h>

const char *const tr_recompute_names[] = {"none", "selective", "full", "per_op", NULL};
const char *const tr_recompute_module_names[] = {
    "core_attn", "layernorm", "mlp", "moe", "moe_act", "mla_up_proj", "shared_experts", NULL};

static bool add_modules(const char *list, unsigned *tags, tr_error *error) {
  static const char separators[] = "+, ";
  for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
    char name[64];
    int length = (int)strcspn(list, separators), index;
    snprintf(name, sizeof name, "%.*s", length, list);
    if (!tr_choose_name("module", tr_recompute_module_names, name, &index, error))
      return tr_error_at(error, "recompute_modules");
    *tags |= 1U << index;
    list += length;
  }
  return *tags || tr_refuse(error, "recompute_modules: the list names no module");
}

bool tr_recomputed_tags(tr_recompute recompute, const char *modules, unsigned *tags,
                        tr_error *error) {
  static const unsigned usual[] = {0, TR_TAG_CORE, TR_TAG_LAYER, TR_TAG_CHEAP};
  *tags = modules ? 0 : usual[recompute];
  if (!modules)
    return true;
  return add_modules(modules, tags, error) &&
         (recompute == TR_RECOMPUTE_SELECTIVE ||
          tr_impossible(error, "recompute_modules is for recompute selective, not %s",
                        tr_recompute_names[recompute]));
}
