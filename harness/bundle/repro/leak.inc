/* A leak grows over the second quarter and over the second half. A cache or a one-off step does not. */
static int repro_decide(const struct clleak_env *env, const double *lowest, const double *bounds,
                        double eighth)
{
    if (lowest[7] < 0 || !repro_can_read())
        return printf("This program cannot read '%s' here. %s\n", repro_metric, repro_how_to_watch), 77;
    double earlier = (lowest[3] - lowest[1]) / (2 * eighth), later = (lowest[7] - lowest[3]) / (4 * eighth);
    int grows = earlier > repro_threshold && later > repro_threshold;
    int leaks = grows && (bounds[7] - bounds[3]) / (4 * eighth) > repro_threshold;
    printf("%s: %s changes by %+.4g a cycle, then by %+.4g%s\n", leaks ? "LEAK" : "no leak", repro_metric,
           earlier, later, grows && !leaks ? ", but only inside mappings of fixed size" : "");
    return leaks;
}
