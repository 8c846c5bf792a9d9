static int repro_decide(const struct clleak_env *env, const double *lowest, const double *bounds,
                        double eighth)
{
    if (clleak_case.teardown)
        clleak_case.teardown(env);
    CHECK(env->queue ? clReleaseCommandQueue(env->queue) : CL_SUCCESS);
    CHECK(env->context ? clReleaseContext(env->context) : CL_SUCCESS);
    puts("no crash and no hang");
    return 0;
}
