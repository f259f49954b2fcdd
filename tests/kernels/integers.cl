// 64 1 1  64 1 1  <size=2048 fill=0 hex dump>
#define MIX(type, a, b)                                                                       \
    ((type)((type)(a) / (type)((b) & 63 | 1)) ^ (type)((type)(a) % (type)((b) & 31 | 2)) * 3 ^ \
     add_sat((type)(a), (type)(b)) ^ sub_sat((type)(b), (type)(a)) << 1 ^                     \
     mul_hi((type)(a), (type)(b)) ^ rotate((type)(a), (type)(b)) ^ clz((type)(a >> b % 64)) ^ \
     abs_diff((type)(a), (type)(b)) ^ popcount((type)(b)))

kernel void test(global ulong4 *out)
{
    uint id = get_global_id(0);
    ulong a = id * 0x9e3779b97f4a7c15, b = (a ^ a >> 31) * 0xbf58476d1ce4e5b9;
    out[id] = (ulong4)(MIX(char, a, b) + MIX(uchar, a, b), MIX(short, a, b) + MIX(ushort, a, b),
                       MIX(int, a, b) ^ MIX(uint, b, a), MIX(long, a, b) + MIX(ulong, a, b));
}
