/* Errors. A function that can fail returns false or NULL and fills the caller's tr_error with a
 * message that names the place, the cause and the remedy. The tr_error may be NULL. The library
 * neither prints nor exits. */
#pragma once

#include <stdbool.h>

typedef enum {
  TR_OK,
  TR_BAD_INPUT,  /* malformed or misspelt: stops a sweep */
  TR_IMPOSSIBLE, /* well formed, but it cannot run: a sweep stores the reason and goes on */
  TR_FAILED,     /* not the input's fault: memory, disk, a missing program, a faulty schedule */
} tr_status;

typedef struct {
  tr_status status;
  char message[1024]; /* lower case first, no full stop, no newline at the end */
} tr_error;

/* Marks what the library exports. */
#ifdef __cplusplus
#define TR_PUBLIC extern "C" __attribute__((visibility("default")))
#else
#define TR_PUBLIC __attribute__((visibility("default")))
#endif
