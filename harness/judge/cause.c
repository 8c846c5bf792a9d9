#include "judge/cause.h"

const char *const cause_names[CAUSE_COUNT] = {"unknown", "usage", "driver", "host", "allocator"};

static bool only_pages_grow(const struct assessment metrics[METRIC_COUNT])
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric != METRIC_RSS && metric != METRIC_MAPPED && !metric_info[metric].is_evidence_only &&
            assessment_is(&metrics[metric], VERDICT_LEAK))
            return false;
    return true;
}

struct blame judge_cause(const struct assessment metrics[METRIC_COUNT], bool commands_finish,
                         bool case_is_correct)
{
    if (assessment_is(&metrics[METRIC_OBJECTS], VERDICT_LEAK))
        return (struct blame){CAUSE_USAGE,
                              "the case holds more and more OpenCL references, maps or commands"};
    if (!assessment_is(&metrics[METRIC_OBJECTS], VERDICT_PASS))
        return (struct blame){CAUSE_UNKNOWN, "it was not shown that references balance"};
    if (!commands_finish)
        return (struct blame){
            CAUSE_UNKNOWN, "references balance, but more and more commands are not known to have finished"};
    if (!case_is_correct)
        return (struct blame){CAUSE_UNKNOWN,
                              "references balance, but it was not shown whose code holds what grows"};
    if (only_pages_grow(metrics))
        return (struct blame){CAUSE_UNKNOWN,
                              "references balance, but the driver was not told from the allocator"};
    return (struct blame){CAUSE_DRIVER, "the case uses OpenCL correctly, and every reference was released"};
}
