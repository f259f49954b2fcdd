// Reverses each group's part of an array. A barrier is missing between the last two lines, which
// goes unnoticed for as long as a group is a single warp.
kernel void reverse(global int *data)
{
    local int part[32];
    size_t i = get_local_id(0);
    part[i] = data[get_global_id(0)];
    data[get_global_id(0)] = part[31 - i];
}
