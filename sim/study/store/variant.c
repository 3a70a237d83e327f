#include "sim/study/store/variant.h"

#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/study/store/key.h"
#include "sim/study/store/quantity.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

static const char *file_before_calibration(tr_arena *arena, const tr_machine *machine) {
  tr_machine bare = *machine;
  bare.calibration = NULL;
  return tr_machine_format(arena, &bare);
}

const tr_variant_base *tr_variant_base_new(tr_arena *arena, const tr_machine *machine) {
  const char *file = tr_machine_format(arena, machine);
  const char *start = file_before_calibration(arena, machine);
  assert(strncmp(file, start, strlen(start)) == 0);
  tr_variant_base *base = TR_NEW(arena, tr_variant_base);
  *base = (tr_variant_base){machine, tr_hash_text(0, file), file + strlen(start)};
  return base;
}

const char *tr_variant_file(tr_arena *arena, const tr_variant *variant) {
  if (variant->file)
    return variant->file;
  return tr_format(arena, "%s%s", file_before_calibration(arena, variant->machine),
                   variant->base->calibration);
}

const char *tr_setting_column(tr_arena *arena, const char *path) {
  char *name = tr_format(arena, "%s", path);
  for (char *letter = name; *letter; letter++)
    *letter = (char)(*letter == '-' ? '_' : tolower((unsigned char)*letter));
  return name;
}

int64_t tr_variant_id(tr_arena *arena, const tr_variant *variant, const char *file) {
  uint64_t hash = tr_hash_text(variant->base->digest, file);
  for (int i = 0; i < variant->setting_count; i++)
    hash += tr_hash_text(0, tr_setting_column(arena, variant->settings[i].path));
  return (int64_t)hash;
}

uint64_t tr_variant_digest(tr_arena *arena, const tr_variant *variant) {
  uint64_t digest = variant->base->digest;
  for (int i = 0; i < variant->setting_count; i++) {
    tr_setting setting = variant->settings[i];
    uint64_t path = tr_hash_text(0, tr_setting_column(arena, setting.path));
    tr_quantity quantity;
    digest += tr_read_quantity(setting.value, &quantity)
                  ? tr_hash(path, &quantity.value, sizeof quantity.value)
                  : tr_hash_text(path, tr_setting_column(arena, setting.value));
  }
  return digest;
}
