/* The case makes one allocation fail, as if the host had run out of memory. */
static _Thread_local unsigned repro_allocations_to_failure;
#define repro_fails() (repro_allocations_to_failure > 0 && --repro_allocations_to_failure == 0)
void clleak_fail_allocation(unsigned number)
{
    repro_allocations_to_failure = number;
}
