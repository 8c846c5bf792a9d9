#define CL_TARGET_OPENCL_VERSION 300
#include <boost/compute.hpp>

#include "arguments.hpp"

namespace compute = boost::compute;

int main(int argc, char **argv)
{
    arguments given(argc, argv);
    compute::command_queue queue = compute::system::default_queue();
    std::vector<float> host(500, 4);
    compute::wait_list uploads;
    for (long pass = 0; pass < given.passes; pass++) {
        auto *values = new compute::vector<float>(host.size(), queue.get_context()); // vector
        uploads.insert(compute::copy_async(host.begin(), host.end(), values->begin(), queue)); // wait_list
        compute::transform(values->begin(), values->end(), values->begin(), compute::sqrt<float>(), queue);
        if (compute::accumulate(values->begin(), values->end(), 0.0F, queue) != 1000)
            return 1;
        if (given.mistake != "wait_list")
            uploads.clear();
        if (given.mistake != "vector")
            delete values;
    }
}
