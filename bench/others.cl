// Six kernels of other shapes, which heddle was not tuned on. Buffers are as in kernels.cl.

// A step of Conway's Life on a torus. n = 256; 256 x 256; 32 x 4.
kernel void life(global const float *a, global const float *b, global int *c, int n) {
    int x = get_global_id(0), y = get_global_id(1), alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) alive += a[(y + dy + n) % n * n + (x + dx + n) % n] < .3f;
    c[y * n + x] = alive == 3 || (alive == 4 && a[y * n + x] < .3f);
}

// Haar's transform of eight values, in private memory. n = 8; 32768; 64.
kernel void haar(global const float *a, global const float *b, global float *c, int n) {
    int first = get_global_id(0) * n;
    float v[8];
    for (int i = 0; i < n; i++) v[i] = a[first + i];
    for (int gap = 1; gap < n; gap *= 2)
        for (int i = 0; i < n; i += 2 * gap) {
            float sum = v[i] + v[i + gap];
            v[i + gap] = v[i] - v[i + gap];
            v[i] = sum;
        }
    for (int i = 0; i < n; i++) c[first + i] = v[i];
}

// The nearest of n centres to each point of the plane. n = 32; 32768; 128.
kernel void nearest(global const float2 *a, global const float2 *b, global int *c, int n) {
    float2 point = a[get_global_id(0)];
    float least = INFINITY;
    int best = 0;
    for (int i = 0; i < n; i++) {
        float2 way = fabs(point - b[i]);
        if (way.x + way.y < least) least = way.x + way.y, best = i;
    }
    c[get_global_id(0)] = best;
}

// How far the text in `a` matches the start of that in `b`, in a two-letter alphabet.
// n = 24; 131072; 256.
kernel void match(global const float *a, global const float *b, global int *c, int n) {
    int i = get_global_id(0), length = 0;
    while (length < n && (a[i + length] < .8f) == (b[length] < .8f)) length++;
    c[i] = length;
}

// A pass of a radix-2 FFT, with spans of n. n = 64; 65536; 64.
kernel void butterfly(global const float2 *a, global const float *b, global float2 *c, int n) {
    int i = get_global_id(0), k = i & (n - 1), to = 2 * i - k;
    float cosine, sine = sincos(-M_PI_F * k / n, &cosine);
    float2 u = a[i], v = a[i + get_global_size(0)];
    v = (float2)(v.x * cosine - v.y * sine, v.x * sine + v.y * cosine);
    c[to] = u + v;
    c[to + n] = u - v;
}

// Enlarges a picture by 4 : 3, with bilinear filtering. n = 512; 512 x 512; 16 x 8.
kernel void enlarge(global const float *a, global const float *b, global float *c, int n) {
    float x = get_global_id(0) * .75f, y = get_global_id(1) * .75f;
    global const float *near = a + (int)y * n + (int)x;
    float across = x - floor(x), down = y - floor(y);
    c[get_global_id(1) * n + get_global_id(0)] =
        mix(mix(near[0], near[1], across), mix(near[n], near[n + 1], across), down);
}
