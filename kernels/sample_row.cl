kernel void sample_row(global uchar *bytes, read_only image2d_t image, sampler_t sampler)
{
    int x = (int)get_global_id(0);
    uint4 pixel = read_imageui(image, sampler, (int2)(x, 0));
    /* One at a time, since nouveau 25.0 crashes while it compiles a vector of bytes. */
    volatile global uchar *channels = bytes + 4 * x;
    channels[0] = (uchar)pixel.x;
    channels[1] = (uchar)pixel.y;
    channels[2] = (uchar)pixel.z;
    channels[3] = (uchar)pixel.w;
}
