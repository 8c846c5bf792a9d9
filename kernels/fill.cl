kernel void fill(global uint *values, uint first)
{
    size_t i = get_global_id(0);
    values[i] = first + (uint)i;
}
