#include "sim/schedule/overlap/tiles.h"

#include <assert.h>

tr_tiles tr_cut_tiles(int64_t rows, int64_t grain, int count, int short_pct, bool short_first) {
  assert(count >= 1 && count <= rows && grain >= 1);
  int longs = count - 1;
  int64_t long_rows = tr_ceil_div(100 * rows, 100 * longs + short_pct);
  if (longs * tr_round_up(long_rows, grain) < rows)
    long_rows = tr_round_up(long_rows, grain);
  int64_t short_rows = rows - longs * long_rows;
  if (longs == 0 || short_rows < 1)
    return rows % count ? (tr_tiles){count, (int)(rows % count), {rows / count + 1, rows / count}}
                        : (tr_tiles){count, count, {rows / count, rows / count}};
  return short_first ? (tr_tiles){count, 1, {short_rows, long_rows}}
                     : (tr_tiles){count, longs, {long_rows, short_rows}};
}
