from heapq import heappop, heappush

N = 800


def toll(r, c):
    return (r * r * 31 + c * c * 17 + r * c) % 97 + 1


def main():
    distance = {(0, 0): 0}
    queue = [(0, (0, 0))]
    while queue:
        d, (r, c) = heappop(queue)
        if d > distance[(r, c)]:
            continue
        for dr, dc in [(0, 1), (1, 0), (0, -1), (-1, 0)]:
            if 0 <= r + dr < N and 0 <= c + dc < N:
                next, through = (r + dr, c + dc), d + toll(r + dr, c + dc)
                if through < distance.get(next, through + 1):
                    distance[next] = through
                    heappush(queue, (through, next))
    print(distance[(N - 1, N - 1)])


main()
