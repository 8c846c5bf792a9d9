struct terms {
    uint values[16];
};

kernel void sum_terms(global uint *values, struct terms terms, uint4 more)
{
    size_t i = get_global_id(0);
    values[i] = terms.values[0] + terms.values[15] + more.w + (uint)i;
}
