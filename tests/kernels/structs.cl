// 24 1 1  8 1 1  <size=960 uint fill=0 dump>  <size=16 int> 7 8 9 10
typedef struct {
    char tag;
    long weight;
    struct {
        short parts[5];
        float scale;
    } inner;
    union {
        uint word;
        uchar bytes[4];
    };
} record;

typedef struct {
    int first, rest[3];
} given;

struct __attribute__((packed)) tight {
    char c;
    int i;
};

constant char NAMES[][6] = {"zero", "one", "two"};
constant record USUAL = {'u', -5, {{1, 2, 3, 4, 5}, 0.5f}};

static record changed(record r, int by)
{
    r.inner.parts[by % 5] += by;
    r.bytes[by % 4] = NAMES[by % 3][1];
    return r;
}

kernel void test(global int *out, given value)
{
    int id = get_global_id(0);
    record few[3] = {USUAL, changed(USUAL, id)};
    struct tight row[3] = {{1, id}, {2, -id}, {3, value.first}};
    few[2] = changed(few[id & 1], value.rest[id % 3]);
    out += id * 10;
    for (int i = 0; i < 5; i++)
        out[i] = few[(id + i) % 3].inner.parts[i];
    out[5] = few[id % 3].word;
    out[6] = few[2].weight + few[2].tag;
    out[7] = row[id % 3].i;
    out[8] = sizeof(record);
}
