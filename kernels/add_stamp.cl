/* STAMP is defined in front of this text, so that the compiled code is new each time too. */
kernel void add_stamp(global uint *values, uint amount)
{
    values[get_global_id(0)] += amount + STAMP;
}
