#include "sim/study/threads.h"

#include "model/base/integer.h"

#include <assert.h>
#include <locale.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  tr_threaded_work work;
  locale_t locale; /* the caller's, which a new thread does not inherit */
  _Atomic int numbered, ended;
} pool;

int tr_usual_threads(void) {
  return (int)tr_max(1, tr_min(sysconf(_SC_NPROCESSORS_ONLN), TR_MAX_THREADS));
}

bool tr_check_threads(int threads, tr_error *error) {
  return (threads >= 1 && threads <= TR_MAX_THREADS) ||
         tr_refuse(error, "threads must be from 1 to %d, not %d", TR_MAX_THREADS, threads);
}

static void *run_thread(void *context) {
  pool *p = context;
  uselocale(p->locale);
  p->work.work(p->work.context, p->numbered++);
  p->ended++;
  return NULL;
}

static void watch_threads(const pool *p, int started) {
  enum { PAUSE_NS = 10000000 };
  while (p->ended < started) {
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    p->work.watch(p->work.context);
  }
}

void tr_run_on_threads(int threads, tr_threaded_work work) {
  assert(threads >= 1 && threads <= TR_MAX_THREADS);
  int callers = !work.watch, started = 0;
  pool p = {work, uselocale((locale_t)0), callers};
  pthread_t others[TR_MAX_THREADS];
  while (callers + started < threads && pthread_create(&others[started], NULL, run_thread, &p) == 0)
    started++;
  if (callers || !started)
    work.work(work.context, 0);
  else
    watch_threads(&p, started);
  while (started)
    pthread_join(others[--started], NULL);
}
