// arguments: <size=65536> RANDOM(65536, 60) <size=65536 fill=0 dump>
#define LOUDER(T)                                                                            \
    ((global T *)out)[get_global_id(0)] = ((global const T *)in)[get_global_id(0)] << 1;

// launch: 65536 1 1, 256 1 1
kernel void before(global const char *in, global char *out)
{
    LOUDER(char)
}

// launch: 16384 1 1, 256 1 1
// follows: narrow-access: vectors
kernel void after(global const char *in, global char *out)
{
    LOUDER(char4)
}
