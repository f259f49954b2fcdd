// arguments: <size=65536> RANDOM(65536, 251) <size=65536 fill=0 dump>

// launch: 65536 1 1, 256 1 1
kernel void before(global const uchar *in, global uchar *out)
{
    uint i = get_global_id(0);
    out[i] = in[i] > 99 ? 255 : 0;
}

// launch: 16384 1 1, 256 1 1
// follows: narrow-access: vectors
kernel void after(global const uchar *in, global uchar *out)
{
    uint i = get_global_id(0);
    ((global char4 *)out)[i] = ((global const uchar4 *)in)[i] > (uchar)99;
}
