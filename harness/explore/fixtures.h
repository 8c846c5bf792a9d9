/* The objects that explore's calls need, in the notation of sequences. */
#ifndef CLLEAK_EXPLORE_FIXTURES_H
#define CLLEAK_EXPLORE_FIXTURES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MOST_FIXTURES = 128
};

/* A call gets every fixture that it names, and so does a fixture. */
struct fixture {
    const char *name;
    const char *calls;
    bool is_used_up; /* so that each cycle needs its own */
};

/* Each comes after those that it names. */
extern const struct fixture fixtures[];
extern const size_t fixture_count;

/* Arguments for the fixtures, and for the calls of wire/functions.inc. */
#define FOR_THE_DEVICE "num_devices = 1; device_list = {device}"
#define ALL_PIXELS "region = {8, 8, 1}"
#define ROWS_ON_HOST "region = {16, 4, 1}; buffer_row_pitch = 32; host_row_pitch = 32; ptr = host"
#define ROWS_TO_COPY "region = {16, 4, 1}; src_row_pitch = 32; dst_row_pitch = 32"
#define PIXELS "{CL_RGBA, CL_UNSIGNED_INT8}"
#define OVER_BUFFER "{CL_MEM_OBJECT_IMAGE1D_BUFFER, 8, 0, 0, 0, 0, 0, buffer}"
#define SQUARE "{CL_MEM_OBJECT_IMAGE2D, 8, 8}"
/* Its semicolon is an escape, since a plain one would end the argument. */
#define SOURCE "\"kernel void set(global uint *to, uint value) { to[get_global_id(0)] = value\\073 }\""
#define OF_THE_PLATFORM "{CL_CONTEXT_PLATFORM, platform, 0}"
/* SPIR-V 1.0 for an empty kernel, for 64-bit addresses. */
#define MODULE                                                                                               \
    "{0x07230203, 0x10000, 0, 5, 0, 0x20011, 4, 0x20011, 6, 0x3000E, 2, 2, 0x4000F, 6, 3, 0x6B, 0x20013, "   \
    "1, "                                                                                                    \
    "0x30021, 2, 1, 0x50036, 1, 3, 0, 2, 0x200F8, 4, 0x100FD, 0x10038}"
/* This stands for the first of the device's built-in kernels. */
#define BUILT_IN_KERNEL "BUILT_IN"

#endif
