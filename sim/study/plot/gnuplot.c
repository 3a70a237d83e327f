#include "sim/study/plot/gnuplot.h"

#include "model/base/file.h"
#include "model/base/shell.h"
#include "model/base/text.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

void tr_concat_gnuplot_string(tr_string *script, const char *text) {
  tr_concat(script, "\"");
  for (const char *start = text, *stray = tr_utf8_end(text); *text; text++) {
    unsigned char letter = (unsigned char)*text;
    if (text == stray) { /* an SVG must be UTF-8 */
      tr_concat(script, "?");
      stray = tr_utf8_end(text + 1);
    } else if (letter == '>' && text > start && text[-1] == ']') /* XML forbids ]]> */
      tr_concat(script, "\u200b>");
    else if (strchr("`@\\",
                    letter)) /* octal escapes are read after commands and macros are expanded */
      tr_concat(script, "\\%o", letter);
    else if (letter == '"')
      tr_concat(script, "\\\"");
    else if (letter == '&' && text[1] == '#') /* in SVG, gnuplot would pass it on as an entity */
      tr_concat(script, "&\u200b");
    else
      tr_concat_bytes(script, letter < ' ' ? " " : text, 1);
  }
  tr_concat(script, "\"");
}

/* Returns 0 or an errno. `streams` become the child's standard input, output and error. */
static int start(const int streams[3], pid_t *child) {
  char *words[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
  posix_spawn_file_actions_t actions;
  int problem = posix_spawn_file_actions_init(&actions);
  if (problem)
    return problem;
  for (int i = 0; i < 3 && !problem; i++)
    problem = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  if (!problem)
    problem = posix_spawnp(child, words[0], &actions, NULL, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  return problem;
}

static void read_to_end(int stream, tr_string *into) {
  char block[1 << 14];
  for (ssize_t count; (count = read(stream, block, sizeof block)) != 0;) {
    if (count > 0)
      tr_concat_bytes(into, block, count);
    else if (errno != EINTR)
      break;
  }
}

/* The last line that gnuplot printed, which gives its reason. */
static const char *last_words(tr_arena *arena, FILE *messages) {
  char line[400];
  const char *last = "no message";
  rewind(messages);
  while (fgets(line, sizeof line, messages))
    if (strspn(line, " \t\n") < strlen(line))
      last = tr_copy_text(arena, line, strcspn(line, "\n"));
  return last;
}

/* The picture comes through a pipe, because gnuplot does not notice a full disk. */
static bool draw(FILE *script, FILE *messages, tr_string *picture, tr_error *error) {
  int ends[2], status = 0;
  pid_t child = 0;
  if (pipe(ends) != 0)
    return tr_fail(error, "cannot start gnuplot: %s", strerror(errno));
  int problem = start((int[]){fileno(script), ends[1], fileno(messages)}, &child);
  close(ends[1]);
  if (!problem)
    read_to_end(ends[0], picture);
  close(ends[0]);
  if (problem == ENOENT)
    return tr_fail(error, "gnuplot is not on the PATH: install it (on Debian or Ubuntu, "
                          "apt install gnuplot-nox)");
  if (problem)
    return tr_fail(error, "cannot start gnuplot: %s", strerror(problem));
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    ;
  return (status == 0 && picture->length) ||
         tr_fail(error, "gnuplot failed (5.2 or later is needed): %s",
                 last_words(picture->arena, messages));
}

static bool keep_script(tr_arena *arena, const char *script, const char *picture_path,
                        tr_error *error) {
  tr_error cause = *error;
  const char *path = tr_format(arena, "%s.gp", picture_path);
  if (!tr_write_text(arena, path, script, error))
    return tr_error_at(error, "%s", cause.message);
  return tr_fail(error, "%s; the script and its data are kept, for: gnuplot %s > %s", cause.message,
                 tr_shell_word(arena, path), tr_shell_word(arena, picture_path));
}

bool tr_run_gnuplot(const char *script, const char *picture_path, tr_string *picture,
                    tr_error *error) {
  FILE *input = tmpfile(), *messages = tmpfile();
  bool drawn = input && messages && fputs(script, input) >= 0 && fseek(input, 0, SEEK_SET) == 0
                   ? draw(input, messages, picture, error)
                   : tr_fail(error, "cannot write a temporary file: %s", strerror(errno));
  if (input)
    fclose(input);
  if (messages)
    fclose(messages);
  return drawn || keep_script(picture->arena, script, picture_path, error);
}
