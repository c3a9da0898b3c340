N = 1200


def is_open(r, c):
    return 0 <= r < N and 0 <= c < N and (r * r + 3 * c * c + r * c) % 11 != 1


def main():
    distance = {(0, 0): 0}
    queue = [(0, 0)]
    head = 0
    while head < len(queue):
        r, c = queue[head]
        head += 1
        for dr, dc in [(0, 1), (1, 0), (0, -1), (-1, 0)]:
            next = (r + dr, c + dc)
            if is_open(r + dr, c + dc) and next not in distance:
                distance[next] = distance[(r, c)] + 1
                queue.append(next)
    print(len(distance), distance[queue[head - 1]])


main()
