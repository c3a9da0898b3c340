// Ataxx on 7 by 7, with a spare column and tables of the cells at distances 1 and 2.
#include "minimax.h"

static u64 next_to[56], two_from[56];

static inline u64 spread(u64 b) { b |= b << 1 | b >> 1; return b | b << 8 | b >> 8; }
static int ataxx(u64 mine, u64 theirs, u64 empty, int depth) {
  nodes++;
  int lead = ONES(mine) - ONES(theirs), best = -100;
  if (!mine || !theirs || !empty) return 100 * ((lead > 0) - (lead < 0));
  if (!depth) return lead;
  u64 before = nodes;
  for (u64 t = spread(mine) & empty; t; t &= t - 1) {
    u64 to = t & -t, flips = next_to[__builtin_ctzll(t)] & theirs;
    BEST(-ataxx(theirs ^ flips, mine | flips | to, empty ^ to, depth - 1));
  }
  for (u64 f = mine; f; f &= f - 1)
    for (u64 t = two_from[__builtin_ctzll(f)] & empty; t; t &= t - 1) {
      u64 both = (f & -f) | (t & -t), flips = next_to[__builtin_ctzll(t)] & theirs;
      BEST(-ataxx(theirs ^ flips, (mine ^ both) | flips, empty ^ both, depth - 1));
    }
  return nodes == before ? -ataxx(theirs, mine, empty, depth - 1) : best;
}

static int from_start(int depth) {
  const u64 board = 0x7f7f7f7f7f7f7fULL, walls = 0x1400140000ULL, first = 1 | 1ULL << 54, second = 1 << 6 | 1ULL << 48;
  for (int i = 0; i < 56; i++) {
    next_to[i] = spread(1ULL << i) & board;
    two_from[i] = spread(next_to[i]) & board & ~next_to[i];
  }
  return ataxx(first, second, board ^ walls ^ first ^ second, depth);
}
