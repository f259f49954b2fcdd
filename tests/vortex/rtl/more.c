/* More programs for more.tsv. -DPROGRAM=NAME picks one. */
#include "simt.h"

#define PROGRAM_OF(name) __attribute__((unused)) static u32 name(u32 id, u32 threads)

enum { WORDS = 8192 };
GLOBAL u32 a[WORDS], b[WORDS];

INLINE void fill(u32 *words, u32 n, u32 id, u32 threads)
{
    EACH(i, n)
        words[i] = hash(i + n);
    barrier();
}

INLINE u32 sum_of(const u32 *words, u32 n, u32 id, u32 threads)
{
    u32 sum = 0;
    barrier();
    EACH(i, n)
        sum += fold(i, words[i]);
    return sum;
}

PROGRAM_OF(transpose)
{
    fill(a, 4096, id, threads);
    EACH(i, 4096)
        b[i] = a[i % 64 * 64 + i / 64];
    barrier();
    EACH(i, 4096)
        a[i % 64 * 64 + i / 64] = b[i] + 1;
    return sum_of(a, 1024, id, threads);
}

PROGRAM_OF(stencil)
{
    fill(a, 4096 + 256, id, threads);
    EACH(i, 4096)
        b[i] = a[i + 64] + a[i + 127] + 4 * a[i + 128] + a[i + 129] + a[i + 192];
    return sum_of(b, 4096, id, threads);
}

PROGRAM_OF(chase)
{
    fill(a, WORDS, id, threads);
    u32 at = id;
    for (u32 step = 0; step < 6144; step += threads)
        at = a[(at >> 7) % WORDS] + id;
    return at;
}

PROGRAM_OF(divide)
{
    u32 sum = 0;
    EACH(i, 4096)
        sum += hash(i) / (i + 3) + hash(i) % (i | 5) + (u32)((unsigned long long)sum * i >> 32);
    return sum;
}

PROGRAM_OF(table)
{
    fill(a, 256, id, threads);
    u32 sum = 0;
    EACH(i, 1024) {
        u32 crc = hash(i);
#pragma unroll 4
        for (u32 k = 0; k < 16; k++)
            crc = a[crc & 255] ^ crc >> 8;
        sum += crc;
    }
    return sum;
}

PROGRAM_OF(copy)
{
    fill(a, WORDS, id, threads);
    EACH(i, WORDS / 4) {
        u32 w = a[i], x = a[i + WORDS / 4], y = a[i + WORDS / 2], z = a[i + 3 * WORDS / 4];
        b[4 * i] = w, b[4 * i + 1] = x, b[4 * i + 2] = y, b[4 * i + 3] = z;
    }
    return sum_of(b, 1024, id, threads);
}

PROGRAM_OF(banks)
{
    EACH(i, LOCAL_WORDS)
        *local(i, threads) = hash(i);
    barrier();
    u32 sum = 0;
    EACH(i, 4096) {
        volatile u32 *same = local(i / 64, threads), *far = local(i * 8 % LOCAL_WORDS, threads);
        sum += *same + *far;
        sum ^= *far + *same;
    }
    return sum;
}

PROGRAM_OF(escape)
{
    u32 sum = 0;
    EACH(i, 1024) {
        float cx = (float)(int)(i % 32) * 0.09f - 2, cy = (float)(int)(i / 32) * 0.09f - 1.4f;
        float x = 0, y = 0;
        u32 n = 0;
        DO {
            float t = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = t;
            n++;
        } WHILE((x * x + y * y < 4) & (n < 16))
        sum += fold(i, n);
    }
    return sum;
}

PROGRAM_OF(polynomial)
{
    u32 sum = 0;
    EACH(i, 2048) {
        float x = unit_float(i), p = x, q = 1, r = 2, s = 3;
#pragma unroll
        for (u32 k = 0; k < 12; k++) {
            p = __builtin_fmaf(p, x, x), q = __builtin_fmaf(q, x, x);
            r = __builtin_fmaf(r, x, x), s = __builtin_fmaf(s, x, x);
        }
        sum += bits(p + q + r + s);
    }
    return sum;
}

PROGRAM_OF(mixing)
{
    u32 sum = 0;
    EACH(i, 2048) {
        u32 w = i, x = i + 1, y = sum, z = 7;
#pragma unroll
        for (u32 k = 0; k < 8; k++) {
            w += x, y += z, x = x << 7 ^ w, z = z >> 3 ^ y;
            w ^= z, y ^= x;
        }
        sum += w + y;
    }
    return sum;
}

PROGRAM_OF(sort)
{
    fill(a, 256, id, threads);
    for (u32 run = 2; run <= 256; run *= 2)
        for (u32 gap = run / 2; gap; gap /= 2) {
            EACH(t, 128) {
                u32 i = (t & -gap) << 1 | (t & (gap - 1)), low = a[i], high = a[i | gap];
                IF((low > high) == !(i & run))
                    a[i] = high, a[i | gap] = low;
                END
            }
            barrier();
        }
    return sum_of(a, 256, id, threads);
}

PROGRAM_OF(spill)
{
    u32 sum = 0;
    EACH(i, 512) {
        volatile u32 words[12];
        for (u32 k = 0; k < 12; k++)
            words[k] = i + k;
        for (u32 k = 0; k < 12; k++)
            sum += words[hash(i + k) >> 29];
    }
    return sum;
}

PROGRAM_OF(rows)
{
    fill(a, WORDS, id, threads);
    EACH(row, 128) {
        u32 dot = 0;
#pragma unroll 2
        for (u32 k = 0; k < 64; k++)
            dot += a[row * 64 + k] * a[k];
        b[row] = dot;
    }
    return sum_of(b, 128, id, threads);
}

PROGRAM_OF(update)
{
    fill(a, 4096, id, threads);
    for (u32 pass = 0; pass < 3; pass++) {
        EACH(i, 4096)
            a[i] = a[i] * 3 + pass;
        barrier();
    }
    return sum_of(a, 1024, id, threads);
}

PROGRAM_OF(scan)
{
    fill(a, 1024, id, threads);
    u32 *from = a, *to = b + 1024;
    for (u32 gap = 1; gap < 256; gap *= 2) {
        EACH(i, 1024)
            to[i] = from[i] + (from[(i - gap) % 1024] & -(i >= gap));
        u32 *other = from;
        from = to, to = other;
        barrier();
    }
    return sum_of(from, 1024, id, threads);
}

PROGRAM_OF(filter)
{
    fill(a, 1024, id, threads);
    const unsigned char *pixels = (unsigned char *)a;
    EACH(i, 2048) {
        u32 sum = 0;
#pragma unroll
        for (u32 k = 0; k < 9; k++)
            sum += pixels[i + k / 3 * 64 + k % 3] * (k + 1);
        ((unsigned short *)b)[i] = sum;
    }
    return sum_of(b, 1024, id, threads);
}

PROGRAM_OF(sparse)
{
    fill(a, 2048, id, threads);
    fill(b, 6144, id, threads);
    u32 sum = 0;
    EACH(row, 512) {
        u32 k = 0, length = hash(row) >> 29;
        DO {
            sum += b[a[(row * 4 + k) % 2048] % 6144];
        } WHILE(k++ < length)
    }
    return sum;
}

PROGRAM_OF(search)
{
    EACH(i, 4096)
        a[i] = i * 1000003;
    barrier();
    u32 sum = 0;
    EACH(i, 512) {
        u32 low = 0, key = hash(i);
        for (u32 half = 2048; half; half /= 2) {
            IF(a[low + half] <= key)
                low += half;
            END
        }
        sum += fold(i, low);
    }
    return sum;
}

PROGRAM_OF(normalise)
{
    float *points = (float *)a;
    EACH(i, 3072)
        points[i] = unit_float(i) + 0.5f;
    barrier();
    EACH(i, 1024) {
        float *p = points + 3 * i, length = __builtin_sqrtf(p[0] * p[0] + p[1] * p[1] + p[2] * p[2]);
        p[0] /= length, p[1] /= length, p[2] /= length;
    }
    return sum_of(a, 3072, id, threads);
}

PROGRAM_OF(tiles)
{
    fill(a, 2048, id, threads);
    u32 sum = 0;
    for (u32 tile = 0; tile < 2048; tile += LOCAL_WORDS) {
        EACH(i, LOCAL_WORDS)
            *local(i, threads) = a[tile + i];
        __asm__ volatile("fence" : : : "memory");
        barrier();
        EACH(i, LOCAL_WORDS)
            sum += fold(i, *local(i ^ 127, threads) * *local(i / 2, threads));
        barrier();
    }
    return sum;
}

PROGRAM_OF(butterfly)
{
    fill(a, 1024, id, threads);
    for (u32 gap = 512; gap; gap /= 2) {
        EACH(t, 512) {
            u32 i = (t & -gap) << 1 | (t & (gap - 1)), x = a[i], y = a[i + gap] * (t | 1);
            a[i] = x + y, a[i + gap] = x - y;
        }
        barrier();
    }
    return sum_of(a, 1024, id, threads);
}

__attribute__((noinline)) static u32 fibonacci(u32 n, u32 seed)
{
    return n < 2 ? hash(seed) : fibonacci(n - 1, seed + 1) ^ 3 * fibonacci(n - 2, seed * 5);
}

PROGRAM_OF(recursion)
{
    u32 sum = 0;
    EACH(i, 128)
        sum += fibonacci(6, i);
    return sum;
}

static u32 kernel(u32 id, u32 threads)
{
    return PROGRAM(id, threads);
}
