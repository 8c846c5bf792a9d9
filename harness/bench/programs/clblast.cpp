#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <clblast.h>

#include "arguments.hpp"

int main(int argc, char **argv)
{
    arguments given(argc, argv);
    const size_t size = 512, bytes = size * sizeof(float);
    std::vector<float> host(size, 1);
    cl_command_queue queue = cl::CommandQueue::getDefault()();
    cl_context context = cl::Context::getDefault()();
    cl::Buffer x(host.begin(), host.end(), false), y(host.begin(), host.end(), false);
    for (long pass = 0; pass < given.passes; pass++) {
        cl_event done;
        cl_mem sum = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr); // result
        clblast::Axpy(size, 0.0F, x(), 0, 1, y(), 0, 1, &queue, &done); // event
        clblast::Dot<float>(size, sum, 0, x(), 0, 1, y(), 0, 1, &queue);
        if (clEnqueueReadBuffer(queue, sum, CL_TRUE, 0, sizeof(float), host.data(), 1, &done, nullptr) || host[0] != size)
            return 1;
        if (given.mistake != "event")
            clReleaseEvent(done);
        if (given.mistake != "result" || pass % 25 != 0)
            clReleaseMemObject(sum);
    }
}
