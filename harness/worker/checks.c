/* The functions that case.h leaves to the program that runs a case. */
#include <clleak/case.h>
#include <stdbool.h>

#include "probe/heap/malloc.h"
#include "worker/link.h"

void clleak_fail(const char *file, int line, cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        link_end(ENDING_FAILED, "%s:%d: %s%s", file, line, what,
                 clleak_no_execute
                     ? "; --no-execute leaves out only the checks of EXPECT_DATA, EXPECT_BUFFER and "
                       "EXPECT_SEQUENCE, in a case that was built with this release's header"
                     : "");
    bool ran_out = status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES ||
                   status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    /* The function's name is enough; its arguments are at the file and line. */
    link_end(ran_out ? ENDING_OUT_OF_RESOURCES : ENDING_FAILED, "%s:%d: %.*s gave %s (%d)", file, line,
             (int)strcspn(what, "("), what, status_name(status), status);
}

void clleak_skip(const char *reason)
{
    link_end(ENDING_SKIPPED, "%s", reason);
}

void clleak_fail_allocation(unsigned number)
{
    heap_fail_allocation(number);
}
