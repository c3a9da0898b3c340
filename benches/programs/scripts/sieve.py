def lost_total(n):
    w = n + 1
    one, two, three = ([False] * (w * w) for _ in range(3))
    total = 0
    for x in range(n + 1):
        for y in range(x, n + 1):
            if one[x * w + y]:
                continue
            for z in range(y, n + 1):
                if one[y * w + z] or one[x * w + z] or three[(y - x) * w + z - x]:
                    continue
                if two[(y - x) * w + z] or two[(z - y) * w + x] or two[(z - x) * w + y]:
                    continue
                total += x + y + z
                for i in [x * w + y, y * w + z, x * w + z]:
                    one[i] = True
                for i in [(y - x) * w + z, (z - y) * w + x, (z - x) * w + y]:
                    two[i] = True
                three[(y - x) * w + z - x] = True
                break
    return total


print(lost_total(1000))
