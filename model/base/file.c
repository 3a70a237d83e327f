#include "model/base/file.h"

#include "model/base/inputs.h"
#include "model/base/text.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_MEBIBYTES = 256, FIRST_READ_BYTES = 1 << 12, DRAFT_NAMES = 1000 };

typedef struct {
  tr_arena *arena;
  FILE *stream;
  char *text;
} reading;

/* Reads in growing pieces, since a pipe does not tell its size. */
static bool read_stream(void *context, tr_error *error) {
  reading *file = context;
  size_t length = 0, most = (size_t)MOST_MEBIBYTES << 20;
  for (size_t room = FIRST_READ_BYTES; room <= most; room *= 4) {
    char *larger = TR_ARRAY(file->arena, char, (int64_t)room + 1);
    file->text = length ? memcpy(larger, file->text, length) : larger;
    length += fread(file->text + length, 1, room - length, file->stream);
    if (ferror(file->stream))
      return tr_refuse(error, "cannot read it: %s", strerror(errno));
    if (tr_starts_with(file->text, "\x1f\x8b"))
      return tr_refuse(error, "it is gzipped; unpack it first");
    if (strlen(file->text) < length)
      return tr_refuse(error, "it is not UTF-8 text; save it as UTF-8");
    if (length < room)
      return true;
  }
  return tr_refuse(error, "it is over the limit of %d MiB", MOST_MEBIBYTES);
}

/* Stray bytes do no harm in a remark, so they are no error; but they may be the cause of one. */
static void check_encoding(tr_arena *arena, const char *path, const char *text) {
  const char *stray = tr_utf8_end(text);
  int line = 1;
  while (*stray && (text = tr_next_line(text)) <= stray)
    line++;
  if (*stray)
    tr_notice(
        arena,
        "%.400s:%d: this is not UTF-8, so signs such as µ are misread; save the file as UTF-8",
        path, line);
}

const char *tr_read_text(tr_arena *arena, const char *path, tr_error *error) {
  const char *source = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
  tr_add_input(arena, source);
  reading file = {arena, fopen(source, "rb")};
  if (!file.stream) {
    tr_refuse(error, "%s: cannot read it: %s", path, strerror(errno));
    return NULL;
  }
  bool read = tr_guard(arena, read_stream, &file, error);
  fclose(file.stream);
  if (!read) {
    tr_error_at(error, "%s", path);
    return NULL;
  }
  check_encoding(arena, path, file.text);
  return tr_after_byte_order_mark(file.text);
}

const char *tr_after_byte_order_mark(const char *text) {
  return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

bool tr_same_file(const char *a, const char *b) {
  struct stat one, other;
  return stat(a, &one) == 0 && stat(b, &other) == 0 && S_ISREG(one.st_mode) &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Renaming onto a link would replace the link, so the draft goes beside what it points to. */
static void open_draft(tr_arena *arena, tr_output *output) {
  char target[PATH_MAX];
  struct stat status;
  if (!lstat(output->path, &status) && S_ISLNK(status.st_mode) && realpath(output->path, target))
    output->path = tr_format(arena, "%s", target);
  for (int attempt = 0; attempt < DRAFT_NAMES; attempt++) {
    output->draft_path = tr_format(arena, "%s.draft%d", output->path, attempt);
    output->stream = fopen(output->draft_path, "wbx");
    if (output->stream || errno != EEXIST)
      return;
  }
}

bool tr_output_open(tr_arena *arena, const char *path, tr_output *output, tr_error *error) {
  *output = (tr_output){.path = path};
  struct stat status;
  if (!*path)
    return tr_refuse(error, "the output file's name is empty");
  if (!tr_check_output(arena, path, error))
    return false;
  bool exists = stat(path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode))
    output->stream = fopen(path, "wb");
  else if (!exists || access(path, W_OK) == 0) /* a rename would get round a read-only file */
    open_draft(arena, output);
  if (output->stream && output->draft_path && exists)
    fchmod(fileno(output->stream), status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  if (output->stream)
    return true;
  output->draft_path = NULL;
  return tr_refuse(error, "%s: cannot write it: %s", path,
                   errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

bool tr_output_commit(tr_output *output, tr_error *error) {
  assert(output->stream);
  bool written = !ferror(output->stream);
  written = !fclose(output->stream) && written;
  output->stream = NULL;
  if (written && (!output->draft_path || !rename(output->draft_path, output->path))) {
    output->draft_path = NULL;
    return true;
  }
  tr_fail(error, "%s: cannot write it: %s", output->path, strerror(errno));
  tr_output_discard(output);
  return false;
}

void tr_output_discard(tr_output *output) {
  if (output->stream)
    fclose(output->stream);
  if (output->draft_path)
    unlink(output->draft_path);
  *output = (tr_output){.path = output->path};
}

bool tr_write_text(tr_arena *arena, const char *path, const char *text, tr_error *error) {
  tr_output output;
  if (!tr_output_open(arena, path, &output, error))
    return false;
  fputs(text, output.stream);
  return tr_output_commit(&output, error);
}
