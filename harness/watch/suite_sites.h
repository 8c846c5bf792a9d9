/* Reads from the probe's sites what each test of a suite has left. */
#ifndef CLLEAK_WATCH_SUITE_SITES_H
#define CLLEAK_WATCH_SUITE_SITES_H

#include "watch/suite.h"

/* At each mark. The probe reuses the site of a test once nothing is alive there, but only after this has seen
 * that. */
void suite_read_sites(struct suite *suite, const struct process_monitor *monitor, bool test_has_run);
/* Keeps the probe from reusing them. Their findings are made when the process has ended, by when it may have
 * freed all. */
void suite_keep_rising_sites(const struct suite *suite, struct wire_trace *trace);
/* Takes the last scan. What each test holds stays as it was before the process cleaned up. */
void suite_read_sites_at_end(struct suite *suite, const struct process_monitor *monitor);

#endif
