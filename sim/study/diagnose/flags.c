/* The flags to change are the difference between the two layouts' printed launches. */
#include "model/base/concat.h"
#include "model/base/text.h"
#include "sim/study/diagnose/diagnosis.h"

#include <string.h>

typedef TR_LIST(const char *) pieces;

static bool unsets(const char *piece) {
  return tr_starts_with(piece, "unset ");
}

/* Its "NAME=VALUE" and "unset NAME", which come before the launcher. */
static void add_environment(tr_arena *arena, const char *command, pieces *all) {
  while (*(command += strspn(command, " \n\\"))) {
    size_t length = strcspn(command, unsets(command) || *command == '#' ? "\n" : " \n");
    if (*command != '#' && !unsets(command) && !memchr(command, '=', length))
      return;
    if (*command != '#')
      *TR_PUSH(arena, all) = tr_copy_text(arena, command, length);
    command += length;
  }
}

static bool has_flags(const tr_launch_line *launch) {
  return tr_starts_with(launch->setup, "--");
}

/* A piece is a variable of the environment, a flag with its values, or a line of a file. */
static pieces cut_up(tr_arena *arena, const tr_launch_line *launch) {
  pieces all = {0};
  add_environment(arena, launch->command, &all);
  for (const char *text = launch->setup; *(text += strspn(text, " \n"));) {
    const char *end = strstr(text, has_flags(launch) ? " --" : "\n");
    size_t length = end ? (size_t)(end - text) : strlen(text);
    *TR_PUSH(arena, &all) = tr_copy_text(arena, text, length);
    text += length;
  }
  return all;
}

static size_t name_length(const char *piece) {
  return strcspn(piece, " =");
}

static bool holds(pieces all, const char *piece, bool by_name) {
  size_t length = name_length(piece);
  for (int64_t i = 0; i < all.count; i++)
    if (by_name ? name_length(all.items[i]) == length && !strncmp(all.items[i], piece, length)
                : !strcmp(all.items[i], piece))
      return true;
  return false;
}

static const char *difference(tr_arena *arena, const tr_launch_line *from,
                              const tr_launch_line *to) {
  pieces old = cut_up(arena, from), new = cut_up(arena, to);
  const char *between = "";
  tr_string flags = {arena};
  for (int64_t i = 0; i < new.count; i++)
    if (!holds(old, new.items[i], false)) {
      tr_concat(&flags, "%s%s", between, new.items[i]);
      between = has_flags(to) && !unsets(new.items[i]) ? " " : "; ";
    }
  const char *opening = flags.length ? "; drop " : "drop ";
  for (int64_t i = 0; i < old.count; i++) {
    const char *name = tr_copy_text(arena, old.items[i], name_length(old.items[i]));
    if (!holds(new, name, true) && !unsets(old.items[i]) &&
        !holds(new, tr_format(arena, "unset %s", name), false)) {
      tr_concat(&flags, "%s%s", opening, name);
      opening = " ";
    }
  }
  return tr_string_text(&flags);
}

const char *tr_changed_flags(tr_arena *arena, const tr_layout_problem *problem, const tr_row *from,
                             const tr_row *to) {
  const tr_framework *framework = problem->framework;
  tr_launch_line old, new;
  tr_error unprintable;
  if (!tr_has_command(framework) ||
      tr_new_objection(framework, problem->question.machine, to, from) ||
      !tr_write_launch(arena, framework, &problem->question, from, &old, &unprintable) ||
      !tr_write_launch(arena, framework, &problem->question, to, &new, &unprintable))
    return NULL;
  return difference(arena, &old, &new);
}
