uint item_value(uint first, uint i);

kernel void fill(global uint *values, uint first)
{
    size_t i = get_global_id(0);
    values[i] = item_value(first, (uint)i);
}
