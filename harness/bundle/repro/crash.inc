static int repro_decide(const struct clleak_env *env, const double *lowest, const double *bounds,
                        double eighth)
{
    if (clleak_case.teardown)
        clleak_case.teardown(env);
    CHECK(clReleaseCommandQueue(env->queue));
    CHECK(clReleaseContext(env->context));
    puts("no crash and no hang");
    return 0;
}
