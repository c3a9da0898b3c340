// Pente on 9 by 9, with a spare column.
#include "minimax.h"

static u128 board;
static inline int five(u128 b) {
  u128 found = 0;
#define LINE(s) { u128 two = b & b >> s; found |= two & two >> 2 * s & b >> 4 * s; }
  LINE(1) LINE(9) LINE(10) LINE(11)
  return found != 0;
}
static int pente(u128 mine, u128 theirs, int my_pairs, int their_pairs, int depth) {
  nodes++;
  if (their_pairs >= 5 || five(theirs)) return -100;
  u128 vacant = board & ~(mine | theirs);
  if (!vacant) return 0;
  if (!depth) return my_pairs - their_pairs;
  u128 capturing = 0;
#define FLANKS(s) capturing |= (theirs >> s & theirs >> 2 * s & mine >> 3 * s) | (theirs << s & theirs << 2 * s & mine << 3 * s);
  FLANKS(1) FLANKS(9) FLANKS(10) FLANKS(11)
  int best = -100;
  for (; vacant; vacant &= vacant - 1) {
    u128 put = vacant & -vacant, taken = 0;
#define TAKE(s, op) if (put op s & theirs && put op 2 * s & theirs && put op 3 * s & mine) taken |= put op s | put op 2 * s;
#define BOTH(s) TAKE(s, <<) TAKE(s, >>)
    if (put & capturing) { BOTH(1) BOTH(9) BOTH(10) BOTH(11) }
    BEST(-pente(theirs ^ taken, mine | put, their_pairs, my_pairs + WIDE_ONES(taken) / 2, depth - 1));
  }
  return best;
}

static int from_start(int depth) {
  const char *rows[9] = {".........", ".........", "...w.b...", "..bww....", "...bbw...",
                         "...wb....", "....b.w..", ".........", "........."};
  u128 black = 0, white = 0;
  for (int r = 0; r < 9; r++) for (int c = 0; c < 9; c++) {
    board |= BIT(10 * r + c);
    if (rows[r][c] == 'b') black |= BIT(10 * r + c);
    if (rows[r][c] == 'w') white |= BIT(10 * r + c);
  }
  return pente(black, white, 0, 0, depth);
}
