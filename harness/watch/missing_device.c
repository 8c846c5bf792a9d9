#include "watch/missing_device.h"

#include "support/files.h"
#include "watch/process_monitor.h"

static bool has_mark(const struct workspace *workspace, const char *mark)
{
    return path_exists(path_join(workspace->arena, workspace->scratch_folder, mark));
}

void watch_require_device(const struct workspace *workspace, struct run *run)
{
    /* A process that has changed its user can leave no mark, but still has a result. */
    bool has_looked = has_mark(workspace, WATCH_SEARCH_MARK);
    bool may_have_device = has_mark(workspace, WATCH_DEVICE_MARK);
    FOR_EACH (const struct result, result, run->results) {
        has_looked |= result->call_counts.count > 0;
        may_have_device |= result->device.platform || result->ledger == LEDGER_BYPASSED;
    }
    if (!has_looked || may_have_device)
        return;
    FOR_EACH (struct result, result, run->results) {
        if (result->verdict != VERDICT_PASS && result->verdict != VERDICT_INCONCLUSIVE) {
            *APPEND(workspace->arena, &result->advice) =
                "the program looked for OpenCL, and no process got a device";
            continue;
        }
        result->memory_verdict = result->verdict;
        result->has_memory_verdict = true;
        result_set_judgement(result, judge_late_failure(result_judgement(result), failure_without_device));
        result->expected = false;
    }
}
