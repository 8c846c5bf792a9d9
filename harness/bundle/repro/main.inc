void clleak_fail(const char *file, int line, cl_int status, const char *what)
{
    fprintf(stderr, "%s:%d: %s (status %d)\n", file, line, what, status);
    _exit(2);
}

void clleak_skip(const char *reason)
{
    fprintf(stderr, "this device cannot run the case: %s\n", reason);
    _exit(77);
}

static void repro_on_alarm(int number)
{
    _exit(write(STDOUT_FILENO, "HANG: the case makes no progress\n", 33) > 0 ? 1 : 2);
}

/* Takes the device with the wanted index or name, or for "-" the one most like that of the report. */
static void repro_open(struct clleak_env *env, const char *wanted)
{
    cl_platform_id platforms[64] = {0};
    char names[3][256] = {""}, name[800], chosen[800] = "", *end;
    long number = strtol(wanted, &end, 10), index = 0, best = 0;
    clGetPlatformIDs(63, platforms, NULL);
    for (cl_platform_id *platform = platforms; *platform; platform++) {
        cl_device_id devices[64] = {0};
        clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, 63, devices, NULL);
        for (cl_device_id *device = devices; *device; device++, index++) {
            clGetPlatformInfo(*platform, CL_PLATFORM_NAME, 255, names[0], NULL);
            clGetDeviceInfo(*device, CL_DEVICE_NAME, 255, names[1], NULL);
            clGetDeviceInfo(*device, CL_DRIVER_VERSION, 255, names[2], NULL);
            snprintf(name, sizeof name, "%s %s on %s", names[0], names[2], names[1]);
            int likeness = 1 + 2 * !strcmp(names[0], repro_platform) + !strcmp(names[1], repro_device);
            int is_named = !*end && number < 100 ? number == index : strcasestr(name, wanted) != NULL;
            if ((strcmp(wanted, "-") == 0 ? likeness : is_named) > best) {
                best = strcmp(wanted, "-") == 0 ? likeness : 1;
                *env = (struct clleak_env){*platform, *device, .scratch_folder = "."};
                strcpy(chosen, name);
            }
        }
    }
    if (best == 0)
        clleak_fail(__FILE__, __LINE__, CL_DEVICE_NOT_FOUND, "no such device");
    puts(chosen);
    if (clleak_case.needs & repro_no_context)
        return;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    cl_int status;
    env->context = clCreateContext(properties, 1, &env->device, NULL, NULL, &status);
    env->queue = status ? NULL : clCreateCommandQueue(env->context, env->device, 0, &status);
    CHECK(status);
}

int main(int argc, char **argv)
{
    unsigned long eighth = ((argc > 2 ? strtoul(argv[2], NULL, 10) : repro_cycles) + 7) / 8;
    if (argc > 3 || eighth == 0 || (argc > 1 && argv[1][0] == '-' && argv[1][1]))
        clleak_fail(argv[0], 0, 0, "usage: repro [DEVICE [CYCLES]]");
    setvbuf(stdout, NULL, _IONBF, 0);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    signal(SIGALRM, repro_on_alarm);
    alarm(repro_seconds_to_hang);
    for (size_t i = 0; i < 4 && clleak_case.parameters[i].value; i++)
        *clleak_case.parameters[i].value = repro_parameters[i];
    struct clleak_env env;
    repro_open(&env, argc > 1 ? argv[1] : "-");
    if (clleak_case.setup)
        clleak_case.setup(&env);
    /* Drivers free in batches, so each eighth of the run counts with its lowest reading. */
    double lowest[8], bounds[8];
    for (int part = 0; part < 8; part++) {
        for (unsigned long i = 0; i < eighth; i++) {
            env.cycle++;
            alarm(repro_seconds_to_hang);
            clleak_case.cycle(&env);
            double value = i % (eighth / REPRO_READINGS + 1) == 0 ? repro_read() : lowest[part];
            lowest[part] = i == 0 || value < lowest[part] ? value : lowest[part];
        }
        bounds[part] = repro_bound(lowest[part]);
        printf(lowest[part] < 0 ? "cycle %9u\n" : "cycle %9u: %s %.0f\n", env.cycle, repro_metric,
               lowest[part]);
    }
    _exit(repro_decide(&env, lowest, bounds, (double)eighth));
}
