#define CL_TARGET_OPENCL_VERSION 120
#define VKFFT_BACKEND 3
#include <cstring>
#include <vkFFT.h>

#include "arguments.hpp"

int main(int argc, char **argv)
{
    arguments given(argc, argv);
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, nullptr) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr))
        return 1;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    uint64_t bytes = 64 * 2 * sizeof(float);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    VkFFTConfiguration configuration = {};
    configuration.FFTdim = 1;
    configuration.size[0] = 64;
    configuration.platform = &platform;
    configuration.device = &device;
    configuration.context = &context;
    configuration.buffer = &buffer;
    configuration.bufferSize = &bytes;
    VkFFTApplication application = {};
    if (initializeVkFFT(&application, configuration) != VKFFT_SUCCESS)
        return 1;
    VkFFTLaunchParams launch = {};
    launch.commandQueue = &queue;
    for (long pass = 0; pass < given.passes; pass++) {
        float *spectrum = new float[bytes / sizeof(float)]; // skipped
        if (VkFFTAppend(&application, -1, &launch) != VKFFT_SUCCESS ||
            clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, spectrum, 0, nullptr, nullptr))
            return 1;
        if (given.mistake == "skipped" && pass % 50 == 7)
            continue;
        delete[] spectrum;
    }
    deleteVkFFT(&application);
    return clReleaseMemObject(buffer) || clReleaseCommandQueue(queue) || clReleaseContext(context);
}
