// Eighty values that live across barriers.
// groups: 4
// storage: random uint32 1024
// storage: zero uint32 20480
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Inputs { uvec4 inputs[]; };
layout(binding = 1) buffer Results { uvec4 results[]; };
shared uint tile[64];
#define EACH(X) X(a, b) X(b, c) X(c, d) X(d, e) X(e, f) X(f, g) X(g, h) X(h, j) \
    X(j, k) X(k, l) X(l, m) X(m, n) X(n, o) X(o, p) X(p, q) X(q, r) X(r, s) X(s, t) \
    X(t, u) X(u, a)
#define LOAD(v, next) uvec4 v = inputs[from++ % 256];
#define STIR(v, next) sum = sum * 3 + v + next.yzwx;
#define STORE(v, next) results[at++] = v ^ sum;

void main()
{
    uint i = gl_GlobalInvocationID.x, at = 20 * i;
    uint from = i, local = gl_LocalInvocationIndex;
    uvec4 sum = uvec4(0);
    EACH(LOAD)
    for (uint turn = 0; turn < gl_NumWorkGroups.x; turn++) {
        tile[local] = sum.x;
        barrier();
        sum.w += tile[63 - local];
        EACH(STIR)
        barrier();
    }
    EACH(STORE)
}
