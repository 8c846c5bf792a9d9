#include "worker/module.h"

#include <dlfcn.h>

#include "worker/link.h"
#include "worker/needs.h"

_Static_assert(sizeof((struct clleak_case *)0)->parameters ==
                   WIRE_MOST_PARAMETERS * sizeof(struct clleak_parameter),
               "the channel has room for every parameter");

const struct clleak_case *module_load(const char *path)
{
    /* Lazily at first: a module for another header may call functions that this worker lacks. */
    void *module = dlopen(path, RTLD_LAZY);
    if (!module)
        link_end(ENDING_FAILED, "%s", dlerror());
    const unsigned *version = dlsym(module, "clleak_case_version");
    if (version && *version != CLLEAK_CASE_VERSION)
        link_end(ENDING_FAILED,
                 "it was built for version %u of clleak/case.h, and this is version %d; build it again",
                 *version, CLLEAK_CASE_VERSION);
    dlclose(module);
    if (!version)
        link_end(ENDING_FAILED, "it has no CLLEAK_CASE");

    module = dlopen(path, RTLD_NOW);
    if (!module)
        link_end(ENDING_FAILED, "%s", dlerror());
    const struct clleak_case *definition = dlsym(module, "clleak_case");
    if (!definition || !definition->cycle)
        link_end(ENDING_FAILED, "its CLLEAK_CASE has no .cycle");
    return definition;
}

static size_t parameter_count(const struct clleak_case *definition)
{
    size_t count = 0;
    while (count < WIRE_MOST_PARAMETERS && definition->parameters[count].name &&
           definition->parameters[count].value)
        count++;
    return count;
}

void module_describe(const struct clleak_case *definition, struct wire_case *description)
{
    COPY_TEXT(description->summary, definition->summary);
    COPY_TEXT(description->twin, definition->twin);
    COPY_TEXT(description->fix, definition->fix);
    needs_describe(definition, description->needs, sizeof description->needs);
    description->pace = definition->pace;
    description->parameter_count = (uint32_t)parameter_count(definition);
    for (size_t i = 0; i < description->parameter_count; i++) {
        const struct clleak_parameter *parameter = &definition->parameters[i];
        struct wire_parameter *copy = &description->parameters[i];
        COPY_TEXT(copy->name, parameter->name);
        COPY_TEXT(copy->summary, parameter->summary);
        copy->value = *parameter->value;
        copy->least = parameter->least;
        copy->most = parameter->most ? parameter->most : SIZE_MAX;
    }
}

void module_set_parameters(const struct clleak_case *definition, const uint64_t *values)
{
    for (size_t i = 0; i < parameter_count(definition); i++)
        *definition->parameters[i].value = (size_t)values[i];
}
