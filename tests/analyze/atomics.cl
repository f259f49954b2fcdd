kernel void test(global int *out, int n)
{
    local uint count;
    int id = get_global_id(0);
    atomic_inc(out + n); // global rewritten by counting
    atomic_max(&count, id); // local rewritten by scanning
    atomic_add(out + id, 1); // global address: id id 4
    atomic_xchg(out, id); // global operation
    atomic_cmpxchg(out, 0, 1); // global operation
}
