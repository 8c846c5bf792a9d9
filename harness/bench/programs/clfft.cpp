#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <clFFT.h>

#include "arguments.hpp"

int main(int argc, char **argv)
{
    arguments given(argc, argv);
    const size_t length = 256;
    std::vector<float> host(2 * length);
    cl_command_queue queue = cl::CommandQueue::getDefault()();
    cl::Buffer signal(host.begin(), host.end(), false);
    clfftSetupData setup;
    clfftInitSetupData(&setup);
    clfftSetup(&setup);
    for (long pass = 0; pass < given.passes; pass++) {
        clfftPlanHandle plan;
        cl_event done;
        clfftCreateDefaultPlan(&plan, cl::Context::getDefault()(), CLFFT_1D, &length);
        clfftBakePlan(plan, 1, &queue, nullptr, nullptr); // plan
        if (clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, nullptr, &done, &signal(), nullptr, nullptr))
            return 1;
        clWaitForEvents(1, &done);
        clReleaseEvent(done);
        if (given.mistake != "plan")
            clfftDestroyPlan(&plan);
    }
    clfftTeardown();
}
