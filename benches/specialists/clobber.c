// Clobber on 5 by 6, with a spare column.
#include "minimax.h"

static inline u64 beside(u64 b) { return b << 1 | b >> 1 | b << 7 | b >> 7; }
static int clobber(u64 mine, u64 theirs, int depth) {
  nodes++;
  u64 active = mine & beside(theirs);
  if (!active) return -100;
  if (!depth) return ONES(active) - ONES(theirs & beside(mine));
  int best = -100;
#pragma GCC unroll 2
  for (int step = 1; step <= 7; step += 6) {
    for (u64 t = mine << step & theirs; t; t &= t - 1) {
      u64 to = t & -t;
      BEST(-clobber(theirs ^ to, mine ^ to ^ to >> step, depth - 1));
    }
    for (u64 t = mine >> step & theirs; t; t &= t - 1) {
      u64 to = t & -t;
      BEST(-clobber(theirs ^ to, mine ^ to ^ to << step, depth - 1));
    }
  }
  return best;
}

static int from_start(int depth) {
  u64 stones[2] = {0, 0};
  for (int r = 0; r < 5; r++) for (int c = 0; c < 6; c++) stones[(r + c) % 2] |= 1ULL << (7 * r + c);
  return clobber(stones[0], stones[1], depth);
}
