// The 15-puzzle by IDA* with additive pattern databases of 6, 6 and 3 tiles, looked up also in the reflection.
// It reads rows of sixteen tiles, with 0 for the gap, whose home is the first cell, and prints the sum of their distances.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const int SIZE[3] = {6, 6, 3};
static const int PATTERN[3][6] = {{4, 5, 8, 9, 12, 13}, {6, 7, 10, 11, 14, 15}, {1, 2, 3}};
#define REFLECTED(cell) ((cell) >> 2 | ((cell) & 3) << 2)

// An index has four bits for the cell of each tile.
static uint8_t *database[3];
static int pattern_of[16], shift_of[16], tiles[16], neighbours[16][5];
static uint32_t place[2][3];

static void *allocated(size_t bytes) {
  void *memory = mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) exit(1);
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

static inline unsigned around(unsigned set) { return (set << 4 | set >> 4 | (set & 0x7777) << 1 | (set & 0xeeee) >> 1) & 0xffff; }

// Breadth first, a pass for each depth. For each index, `fresh` has the cells where the gap has just arrived.
static void build(int number) {
  size_t count = (size_t)1 << 4 * SIZE[number];
  uint8_t *depths = database[number] = memset(allocated(count), 255, count);
  uint16_t *seen = allocated(2 * count), *fresh = allocated(2 * count), *next = allocated(2 * count);
  uint32_t home = 0;
  for (int i = 0; i < SIZE[number]; i++) {
    int tile = PATTERN[number][i];
    pattern_of[tile] = number, shift_of[tile] = 4 * i, home |= tile << 4 * i;
  }
  fresh[home] = 1;
  for (int depth = 0, grew = 1; grew; depth++) {
    grew = 0;
    for (uint32_t index = 0; index < count; index++) {
      uint64_t four;
      memcpy(&four, fresh + (index & ~3u), 8);
      if (!four) { index |= 3; continue; }
      unsigned region = fresh[index] & ~seen[index], empty = 0xffff;
      fresh[index] = 0;
      if (!region) continue;
      for (int i = 0; i < SIZE[number]; i++) empty ^= 1 << (index >> 4 * i & 15);
      for (unsigned more; (more = around(region) & empty & ~region);) region |= more;
      seen[index] |= region, grew = 1;
      if (depths[index] == 255) depths[index] = depth;
      for (int i = 0; i < SIZE[number]; i++) {
        int from = index >> 4 * i & 15;
        for (unsigned to = around(1 << from) & region; to; to &= to - 1) next[index ^ (from ^ __builtin_ctz(to)) << 4 * i] |= 1 << from;
      }
    }
    uint16_t *spent = fresh;
    fresh = next, next = spent;
  }
  munmap(seen, 2 * count), munmap(fresh, 2 * count), munmap(next, 2 * count);
}

// Moves a tile in the state or in its reflection, and gives the change in that side's bound.
static inline int moved(int side, int tile, int cells) {
  uint32_t *index = &place[side][pattern_of[tile]];
  const uint8_t *depths = database[pattern_of[tile]];
  int before = depths[*index];
  return depths[*index ^= cells << shift_of[tile]] - before;
}

static int search(int gap, int previous, int left, int bound, int reflected_bound) {
  if (!bound) return 1;
  for (const int *from = neighbours[gap]; *from >= 0; from++) {
    if (*from == previous) continue;
    int tile = tiles[*from], cells = *from ^ gap, direct = bound + moved(0, tile, cells);
    if (direct < left) {
      int reflected = reflected_bound + moved(1, REFLECTED(tile), REFLECTED(cells));
      tiles[gap] = tile;
      if (reflected < left && search(*from, gap, left - 1, direct, reflected)) return 1;
      tiles[*from] = tile;
      place[1][pattern_of[REFLECTED(tile)]] ^= REFLECTED(cells) << shift_of[REFLECTED(tile)];
    }
    place[0][pattern_of[tile]] ^= cells << shift_of[tile];
  }
  return 0;
}

static int distance(void) {
  int gap = 0, bounds[2] = {0, 0};
  memset(place, 0, sizeof place);
  for (int cell = 0; cell < 16; cell++) {
    int tile = tiles[cell], image = REFLECTED(tile);
    if (!tile) { gap = cell; continue; }
    place[0][pattern_of[tile]] |= cell << shift_of[tile];
    place[1][pattern_of[image]] |= REFLECTED(cell) << shift_of[image];
  }
  for (int side = 0; side < 2; side++)
    for (int number = 0; number < 3; number++) bounds[side] += database[number][place[side][number]];
  int moves = bounds[bounds[1] > bounds[0]];
  while (!search(gap, -1, moves, bounds[0], bounds[1])) moves += 2;
  return moves;
}

int main(void) {
  for (int cell = 0; cell < 16; cell++) {
    int count = 0;
    for (unsigned rest = around(1 << cell); rest; rest &= rest - 1) neighbours[cell][count++] = __builtin_ctz(rest);
    neighbours[cell][count] = -1;
  }
  for (int number = 0; number < 3; number++) build(number);
  int total = 0;
  for (int cell = 0; scanf("%d", &tiles[cell]) == 1; cell = (cell + 1) % 16)
    if (cell == 15) total += distance();
  printf("%d\n", total);
}
