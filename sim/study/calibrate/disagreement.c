#include "sim/study/calibrate/disagreement.h"

#include "model/base/map.h"
#include "model/base/text.h"

#include <math.h>

/* In logarithms. Repeats of one benchmark on one machine agree to a few percent. */
static const double DISAGREEING = 0.1;

/* A file's rows beside those of an earlier file that first asked the same. */
typedef struct {
  const tr_measurement_file *files[2];
  int rows;
  double distance; /* the sum of |log(later / earlier)| */
} file_pair;

typedef TR_LIST(file_pair) file_pairs;

static void add_repeat(tr_arena *arena, file_pairs *pairs, const tr_measurement *first,
                       const tr_measurement *repeat) {
  int64_t at = 0;
  while (at < pairs->count &&
         (pairs->items[at].files[0] != first->file || pairs->items[at].files[1] != repeat->file))
    at++;
  if (at == pairs->count)
    *TR_PUSH(arena, pairs) = (file_pair){{first->file, repeat->file}};
  pairs->items[at].rows++;
  pairs->items[at].distance += fabs(log(tr_measured_us(repeat) / tr_measured_us(first)));
}

void tr_note_disagreements(tr_arena *arena, tr_problem *problem) {
  tr_map first_rows = {arena};
  file_pairs pairs = {0};
  for (int64_t i = 0; i < problem->samples.count; i++) {
    const tr_sample *sample = &problem->samples.items[i];
    void **first = tr_map_at(&first_rows, &sample->question, sizeof sample->question);
    if (!*first)
      *first = sample->row;
    else if (((const tr_measurement *)*first)->file != sample->row->file)
      add_repeat(arena, &pairs, *first, sample->row);
  }
  for (const file_pair *pair = pairs.items; pair && pair < pairs.items + pairs.count; pair++)
    if (pair->distance > DISAGREEING * pair->rows)
      *TR_PUSH(arena, &problem->notes) = tr_format(
          arena,
          "%s and %s disagree by %.0f%% on the %d question%s that both measure, so the fit matches "
          "neither; if their hardware or software differs, calibrate them apart",
          pair->files[0]->table.path, pair->files[1]->table.path,
          100 * expm1(pair->distance / pair->rows), pair->rows, pair->rows > 1 ? "s" : "");
}
