/* The flags of a script's launch lines, as settings. */
#include "model/base/concat.h"
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/run/run.h"
#include "sim/study/import/script/script.h"

#include <ctype.h>
#include <string.h>

bool tr_looks_like_launch(const char *text) {
  static const char *const signs[] = {
      "--num-layers",     "--hidden-size", "-model-parallel-size", "--micro-batch-size",
      "--seq-length",     "--training.",   "--parallelism.",       "--model.flavor",
      "torchtitan.train", "run_train.sh"};
  for (int i = 0; i < TR_COUNT(signs); i++)
    if (strstr(text, signs[i]))
      return true;
  return false;
}

static bool is_flag(const tr_script_word *word) {
  return tr_starts_with(word->text, "--") && isalpha((unsigned char)word->text[2]);
}

static char *flag_name(tr_arena *arena, const tr_script_word *word) {
  char *name = tr_copy_text(arena, word->text + 2, strcspn(word->text + 2, "="));
  for (char *dash = name; (dash = strchr(dash, '-'));)
    *dash = '_';
  return name;
}

/* The flags before the program are the launcher's. */
static int64_t program_of(const tr_script_command *command) {
  for (int64_t i = 0; i < command->count; i++) {
    const char *word = command->items[i].text;
    if (!strchr(word, '=') &&
        (tr_ends_with(word, "torchtitan.train") || tr_ends_with(word, "run_train.sh") ||
         (tr_ends_with(word, ".py") && !tr_ends_with(word, "launch.py"))))
      return i;
  }
  return -1;
}

/* NULL if the command starts no training. */
static const tr_trainer *trainer_of(tr_arena *arena, const tr_script_command *command) {
  int sizes = 0;
  for (int64_t i = 0; i < command->count; i++) {
    const tr_script_word *w = &command->items[i];
    const char *name = is_flag(w) ? flag_name(arena, w) : "";
    if (tr_titan_trainer.matters(tr_titan_name(arena, name)) ||
        !strcmp(w->text, "torchtitan.train") || (tr_ends_with(w->text, "run_train.sh") && i > 0))
      return &tr_titan_trainer;
    sizes += *name && tr_megatron_trainer.matters(name);
  }
  return sizes > 1 ? &tr_megatron_trainer : NULL;
}

static tr_run_setting titan_setting(tr_arena *arena, const char *flag, const char *value) {
  const char *key = strrchr(flag, '.');
  if (key && !*value && tr_starts_with(key, ".no_"))
    return (tr_run_setting){
        tr_titan_name(arena, tr_format(arena, "%.*s.%s", (int)(key - flag), flag, key + 4)),
        "False"};
  return (tr_run_setting){tr_titan_name(arena, flag), *value ? value : "True"};
}

static const char *launcher_name(const char *flag) {
  return tr_find_name((const char *[]){"nproc_per_node", "num_gpus", "NGPU", NULL}, flag) >= 0
             ? "nproc_per_node"
         : tr_find_name((const char *[]){"nnodes", "num_nodes", NULL}, flag) >= 0 ? "nnodes"
         : strcmp(flag, "CONFIG_FILE") == 0 ? "job.config_file"
                                            : NULL;
}

/* The flag or assignment at `words`, with its `count` words in all. */
static void put_flag(tr_run *run, const char *flag, const tr_script_word *words, int64_t count) {
  const char *attached = strchr(words->text, '='), *unknown = NULL, *assumed = NULL;
  tr_string value = {run->arena};
  tr_concat(&value, "%s", attached ? attached + 1 : "");
  for (int64_t i = 0; i < count; i++) {
    if (i)
      tr_concat(&value, "%s%s", value.length ? " " : "", words[i].text);
    unknown = unknown ? unknown : words[i].unknown;
    assumed = assumed ? assumed : words[i].assumed;
  }
  const char *text = tr_string_text(&value);
  tr_run_setting own = launcher_name(flag) ? (tr_run_setting){launcher_name(flag), text}
                       : run->trainer == &tr_titan_trainer ? titan_setting(run->arena, flag, text)
                                                           : tr_megatron_setting(flag, text);
  tr_put_setting(run, (tr_run_setting){own.name, own.value,
                                       tr_format(run->arena, "%s:%d", run->path, words->line),
                                       unknown, assumed, true});
}

/* An unknown word may hold any flags, unless it stands where a flag's value does. */
static bool check_strays(const tr_script_word *words, int64_t count, tr_error *error) {
  bool takes_many = strstr(words->text, "data-path");
  for (int64_t i = 0; i < count; i++) {
    const char *why = *words[i].text ? NULL : words[i].unknown;
    bool is_value = is_flag(words) && (takes_many || (i == 1 && !strchr(words->text, '=')));
    if (why && (!is_value || strstr(why, "ARGS") || strstr(why, "OPTIONS") || strstr(why, "FLAGS")))
      return tr_refuse(error, "%s, and it may hold flags; give --var NAME=VALUE, or the log", why);
  }
  return true;
}

static bool read_flags(tr_run *run, const tr_script_command *command, tr_error *error) {
  int64_t program = program_of(command);
  bool is_past_program = false; /* whose own name may be unknown */
  for (int64_t at = 0, end; at < command->count; at = end) {
    const tr_script_word *word = &command->items[at];
    const char *name = is_flag(word)
                           ? flag_name(run->arena, word)
                           : tr_copy_text(run->arena, word->text, strcspn(word->text, "="));
    bool is_launcher = at < program || (program < 0 && launcher_name(name));
    int64_t most =
        !is_launcher ? command->count : at + (is_flag(word) && !strchr(word->text, '=') ? 2 : 1);
    for (end = at + 1;
         end < tr_min(most, command->count) && end != program && !is_flag(&command->items[end]);)
      end++;
    if (is_launcher ? launcher_name(name) != NULL : is_flag(word))
      put_flag(run, name, word, end - at);
    is_past_program |= at == program || (is_flag(word) && run->trainer->matters(name));
    if (is_past_program && !is_launcher && !check_strays(word, end - at, error))
      return false;
  }
  return true;
}

static bool is_repeat(const tr_run *a, const tr_run *b) {
  bool same = a->settings.count == b->settings.count;
  for (int64_t i = 0; same && i < a->settings.count; i++) {
    const tr_run_setting *own = &a->settings.items[i], *other = tr_find_setting(b, own->name);
    same = other && (!a->trainer->matters(own->name) || !strcmp(own->value, other->value));
  }
  return same;
}

static bool add_launch(tr_arena *arena, const char *path, const tr_script_command *command,
                       int64_t first_part, tr_runs *parts, tr_error *error) {
  const tr_trainer *trainer = trainer_of(arena, command);
  if (!trainer)
    return true;
  tr_run *run = tr_add_run(arena, parts, trainer, path, TR_FROM_SCRIPT);
  if (!read_flags(run, command, error))
    return false;
  parts->count -= parts->count - 1 > first_part && is_repeat(run, parts->items[parts->count - 2]);
  return true;
}

bool tr_read_launches(tr_arena *arena, const char *path, const char *text, const tr_node *variables,
                      tr_runs *parts, tr_error *error) {
  tr_script script;
  int64_t first = parts->count;
  if (!tr_read_script(arena, path, text, variables, &script, error))
    return false;
  for (int64_t i = 0; i < script.commands.count; i++)
    if (!add_launch(arena, path, &script.commands.items[i], first, parts, error))
      return false;
  if (parts->count == first && !add_launch(arena, path, &script.unused, first, parts, error))
    return false;
  return parts->count > first ||
         tr_refuse(error, "%s: no command in it has the flags of Megatron-LM or torchtitan", path);
}
