#include <clleak/case.h>

static cl_uint *block;

static void setup(const struct clleak_env *env)
{
    block = clleak_allocate_svm(env);
}

static void cycle(const struct clleak_env *env)
{
    cl_event mapped;
    CHECK(clEnqueueSVMMap(env->queue, CL_FALSE, CL_MAP_WRITE, block, CLLEAK_BYTES, 0, NULL, &mapped));
    CHECK(clWaitForEvents(1, &mapped));
    CHECK(clReleaseEvent(mapped));
    CHECK(clEnqueueSVMUnmap(env->queue, block, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
}

static void teardown(const struct clleak_env *env)
{
    clSVMFree(env->context, block);
}

CLLEAK_CASE(.summary = "Mapping an SVM block with an event leaves no record of the map behind.",
            .needs = CLLEAK_SVM, .setup = setup, .cycle = cycle, .teardown = teardown);
