// Domineering on 7 by 8, with a spare column. A player is the step between the two cells of a domino.
#include "minimax.h"

static int domineering(u64 empty, int my_step, int their_step, int depth) {
  nodes++;
  u64 places = empty & empty >> my_step;
  if (!places) return -100;
  if (!depth) return ONES(places) - ONES(empty & empty >> their_step);
  int best = -100;
  for (; places; places &= places - 1) {
    u64 place = places & -places;
    BEST(-domineering(empty ^ place ^ place << my_step, their_step, my_step, depth - 1));
  }
  return best;
}

static int from_start(int depth) {
  u64 empty = 0;
  for (int r = 0; r < 7; r++) empty |= 0xffULL << 9 * r;
  return domineering(empty, 9, 1, depth);
}
