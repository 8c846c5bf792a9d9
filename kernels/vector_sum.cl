kernel void vector_sum(global const uint *a, global const uint *b, global uint *sum)
{
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}
