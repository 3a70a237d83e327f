#include "sim/study/import/source.h"

#include "model/base/concat.h"
#include "model/base/file.h"
#include "model/base/inputs.h"
#include "model/base/task.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 20, MOST_TEXT_MEBIBYTES = 256 };

static const char *file_of(const char *path) {
  return strcmp(path, "-") == 0 ? "/dev/stdin" : path;
}

int64_t tr_stored_bytes(const char *path) {
  struct stat status;
  return stat(file_of(path), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

void tr_advance_with_source(const tr_source *source) {
  if (source->file)
    tr_advance_task(source->arena, gzoffset(source->file), source->size_bytes);
}

bool tr_open_source(tr_arena *arena, const char *path, tr_source *source, tr_error *error) {
  const char *file = file_of(path);
  source->path = path;
  source->arena = arena;
  source->size_bytes = tr_stored_bytes(path);
  if (!source->piece)
    source->piece = TR_ARRAY(arena, char, PIECE_BYTES + 1);
  tr_add_input(arena, file);
  source->file = gzopen(file, "rb");
  return source->file ? tr_next_piece(source, error)
                      : tr_refuse(error, "cannot read it: %s", strerror(errno));
}

void tr_close_source(tr_source *source) {
  if (source->file)
    gzclose(source->file);
  source->file = NULL;
}

bool tr_next_piece(tr_source *source, tr_error *error) {
  int status = Z_OK;
  source->length = source->file ? gzread(source->file, source->piece, PIECE_BYTES) : 0;
  if (source->file)
    gzerror(source->file, &status);
  if (status == Z_ERRNO)
    return tr_refuse(error, "cannot read it: %s", strerror(errno));
  if (status != Z_OK)
    return tr_refuse(error, "the gzip data is %s; copy the file again",
                     status == Z_BUF_ERROR ? "cut short" : "damaged");
  source->piece[source->length] = 0;
  return true;
}

static bool gather(tr_source *source, tr_string *text, tr_error *error) {
  while (source->length) {
    if ((int64_t)strlen(source->piece) < source->length)
      return tr_refuse(error, "it is not UTF-8 text; save it as UTF-8");
    if (text->length + source->length >= (int64_t)MOST_TEXT_MEBIBYTES << 20)
      return tr_refuse(error, "its text is over the limit of %d MiB", MOST_TEXT_MEBIBYTES);
    tr_concat_bytes(text, source->piece, source->length);
    if (!tr_next_piece(source, error))
      return false;
  }
  return true;
}

const char *tr_source_text(tr_arena *arena, tr_source *source, tr_error *error) {
  tr_string text = {arena};
  return gather(source, &text, error) ? tr_after_byte_order_mark(tr_string_text(&text)) : NULL;
}
