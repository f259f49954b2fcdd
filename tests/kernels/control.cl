// 96 1 1  48 1 1  <size=384 fill=-1 dump>
static int collatz(int n)
{
    for (int steps = 0;; steps++) {
        if (n == 1)
            return steps;
        n = n & 1 ? 3 * n + 1 : n / 2;
    }
}

kernel void test(global int *out)
{
    int id = get_global_id(0), sum = 0, left = id % 7;
    if (id % 11 == 0)
        return;
    if (id & 1)
        goto middle;
    while (left > 0) {
        sum += collatz(id + left);
    middle:
        sum ^= left--;
    }
    switch (id % 5) {
    case 0: sum += 1000;
    case 3: sum *= 3; break;
    default: sum = -sum;
    case 4: sum--;
    }
    out[id] = sum;
}
