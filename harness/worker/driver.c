#include "worker/driver.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include "probe/library.h"
#include "probe/probe.h"
#include "worker/link.h"

enum {
    MOST_PLATFORMS = 16
};

/* The loader drops a driver without a word, so load it again to hear why. */
static _Noreturn void explain_missing_driver(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW);
    if (!handle)
        link_end(ENDING_FAILED, "the driver does not load: %s", dlerror());
    if (!dlsym(handle, "clGetExtensionFunctionAddress"))
        link_end(ENDING_FAILED, "%s is not an OpenCL driver: it has no clGetExtensionFunctionAddress",
                 library);
    link_end(ENDING_SKIPPED, "the driver offers no platform");
}

/* Only AddressSanitizer tells the probe of its blocks. */
static void refuse_sanitizers(const char *library)
{
    static const char *const marks[] = {"__tsan_init", "__msan_init", "__lsan_init", "__hwasan_init"};
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (!dlsym(RTLD_DEFAULT, "__asan_init") &&
            (dlsym(RTLD_DEFAULT, marks[i]) || (handle && dlsym(handle, marks[i]))))
            link_end(ENDING_FAILED, "%s is in the process", marks[i]);
    if (handle)
        dlclose(handle);
}

static void list_platform(cl_platform_id platform, struct wire_listing *listing, struct found_device *found)
{
    cl_device_id devices[WIRE_MOST_DEVICES];
    cl_uint count = 0;
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, WIRE_MOST_DEVICES, devices, &count);
    if (status == CL_DEVICE_NOT_FOUND)
        return;
    clleak_check(status, __FILE__, __LINE__, "clGetDeviceIDs");
    for (cl_uint i = 0; i < count && listing->device_count < WIRE_MOST_DEVICES; i++) {
        found[listing->device_count] = (struct found_device){platform, devices[i]};
        clleak_check(probe_describe_device(devices[i], &listing->devices[listing->device_count]), __FILE__,
                     __LINE__, "clGetDeviceInfo");
        listing->device_count++;
    }
}

void driver_open(const char *library, struct wire_listing *listing, struct found_device *found)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cl_int status = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    refuse_sanitizers(library);
    library_identify("libOpenCL.so.1", &listing->loader);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0))
        explain_missing_driver(library);
    clleak_check(status, __FILE__, __LINE__, "clGetPlatformIDs");
    if (!library_identify(library, &listing->driver))
        link_end(ENDING_FAILED, "the loader %s ignores OCL_ICD_VENDORS: it did not load %s",
                 listing->loader.path, library);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        list_platform(platforms[i], listing, found);
}

struct clleak_env driver_open_device(struct found_device found)
{
    struct clleak_env env = {.platform = found.platform, .device = found.device};
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env.platform, 0};
    cl_int status;
    env.context = clCreateContext(properties, 1, &env.device, NULL, NULL, &status);
    clleak_check(status, __FILE__, __LINE__, "clCreateContext");
    env.queue = clCreateCommandQueue(env.context, env.device, 0, &status);
    clleak_check(status, __FILE__, __LINE__, "clCreateCommandQueue");
    return env;
}

void driver_close_device(struct clleak_env *env)
{
    if (!env->context)
        return;
    CHECK(clReleaseCommandQueue(env->queue));
    CHECK(clReleaseContext(env->context));
    env->queue = NULL;
    env->context = NULL;
}
