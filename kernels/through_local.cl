kernel void through_local(global uint *values, uint first, local uint *staging)
{
    size_t i = get_global_id(0);
    staging[get_local_id(0)] = first + (uint)i;
    barrier(CLK_LOCAL_MEM_FENCE);
    values[i] = staging[get_local_id(0)];
}
