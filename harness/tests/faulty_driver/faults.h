/* The ways in which the test driver misbehaves, as CLLEAK_FAULTS asks. docs/development.md lists them. */
#ifndef CLLEAK_TESTS_FAULTS_H
#define CLLEAK_TESTS_FAULTS_H

/* Where a fault can strike. */
enum moment {
    AT_LAUNCH,
    AT_LISTING,
    AT_TEARDOWN,
    AT_READ,
    AT_WATCH,
    AT_CREATE,
    AT_CONTEXT
};

void faults_parse(const char *list);
/* Returns the status that the call must fail with, one of the values below, or 0 to go on. */
int faults_strike(enum moment moment);

enum {
    FAULT_SKIPS_CALL = 1,
    FAULT_KEEPS_BUFFER
};

#endif
