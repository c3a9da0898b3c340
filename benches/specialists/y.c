// The game of Y on a triangle of side 8, in rows of 9 bits.
#include "minimax.h"

static u64 board, top, left, slope;
static inline u64 spread(u64 reached, u64 stones) {
  for (u64 before = 0; before != reached;) {
    u64 b = before = reached;
    reached |= (b << 1 | b >> 1 | b << 8 | b >> 8 | b << 9 | b >> 9) & stones;
  }
  return reached;
}
static int y(u64 mine, u64 theirs, int depth) {
  nodes++;
  if (spread(theirs & top, theirs) & spread(theirs & left, theirs) & slope) return -1;
  if (!depth) return 0;
  int best = -1;
  for (u64 t = board & ~(mine | theirs); t; t &= t - 1) BEST(-y(theirs, mine | (t & -t), depth - 1));
  return best;
}

#define CELL(r, c) (1ULL << (9 * (r) + (c)))
static int from_start(int depth) {
  for (int r = 0; r < 8; r++) for (int c = 0; r + c < 8; c++) {
    board |= CELL(r, c);
    if (r == 0) top |= CELL(r, c);
    if (c == 0) left |= CELL(r, c);
    if (r + c == 7) slope |= CELL(r, c);
  }
  u64 black = CELL(2, 2) | CELL(1, 2) | CELL(3, 2) | CELL(2, 1) | CELL(4, 2);
  return y(black, CELL(2, 3) | CELL(1, 3) | CELL(3, 3) | CELL(4, 1) | CELL(1, 1), depth);
}
