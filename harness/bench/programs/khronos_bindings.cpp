#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <thread>

#include "arguments.hpp"

static void work(const arguments &given, const cl::Program &program)
{
    cl::CommandQueue queue(cl::Context::getDefault());
    for (long pass = 0; pass < given.passes; pass++) {
        cl::KernelFunctor<cl::Buffer> fill(program, "fill");
        cl_mem raw = clCreateBuffer(cl::Context::getDefault()(), 0, 1024, nullptr, nullptr); // wrapped
        cl::Buffer buffer(raw, given.mistake == "wrapped");
        fill(cl::EnqueueArgs(queue, cl::NDRange(256)), buffer);
        void *mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, 1024); // map
        if (given.mistake != "map")
            queue.enqueueUnmapMemObject(buffer, mapped);
        queue.finish();
    }
}

int main(int argc, char **argv)
{
    arguments given(argc, argv);
    cl::Program program(std::string("kernel void fill(global int *out) { out[get_global_id(0)] = 7; }"), true);
    std::thread other(work, given, program);
    work(given, program);
    other.join();
}
