input()
numbers = [int(word) for word in input().split()]
print("\n".join([str(2 * x) for x in numbers]))
