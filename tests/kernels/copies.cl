// 12 1 1  4 1 1  <size=384 uint fill=0 dump>  <size=32 uchar range=1:1:32>  <size=17 uchar range=40:1:56>
typedef struct {
    short parts[4];
} inner;

typedef struct {
    int4 vector;
    inner both[2];
} outer;

typedef struct __attribute__((packed)) {
    char c;
    inner odd[2];
} tight;

static int pick(inner from, int i)
{
    return from.parts[i & 3];
}

static int spoil(outer from, int i)
{
    from.both[0].parts[i & 3] = -1;
    return from.both[0].parts[1];
}

kernel void test(global int *out, outer given, tight packed)
{
    int id = get_global_id(0), squares[] = {0, 1, 4, 9}, scratch[] = {5, 6, 7, 8};
    outer again = given;
    inner aligned = packed.odd[0];
    scratch[id & 3] = id;
    out += id * 8;
    out[0] = spoil(given, id);
    out[1] = pick(given.both[id & 1], id) + pick(given.both[1], id / 2);
    out[2] = again.vector[id & 3] + again.both[0].parts[id & 3];
    out[3] = aligned.parts[id & 3] + packed.odd[1].parts[id & 3];
    out[4] = squares[id & 3] + scratch[id / 3];
    *(global inner *)&out[5] = given.both[id & 1];
}
