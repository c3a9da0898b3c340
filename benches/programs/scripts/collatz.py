import sys
from functools import cache

sys.setrecursionlimit(10_000)


@cache
def steps(n):
    return 0 if n == 1 else 1 + steps(n // 2) if n % 2 == 0 else 1 + steps(3 * n + 1)


print(max(steps(n) for n in range(1, 1_000_000)))
