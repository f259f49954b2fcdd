// 32 1 1  16 1 1  <size=512 range=0:3:381>  <size=1024 fill=0 dump>  <size=16> 4 -3 2 -1
kernel void test(global const int *in, global int8 *out, int4 weights)
{
    int id = get_global_id(0);
    int3 three = vload3(id, in);
    int4 four = (int4)(three.zxy, id) * weights;
    four.odd = select(four.even, three.xy, four.lo > 100);
    char16 bytes = as_char16(four) >> (char)1;
    int8 all = (int8)(shuffle(four, (uint4)(id, 3, id / 2, 1)), convert_int4(bytes.s048c));
    all.s7 += any(all.hi < 0) + ((int *)&all)[id % 7];
    out[id] = all;
}
