kernel void add(global uint *values, uint amount)
{
    values[get_global_id(0)] += amount;
}
