/* Reads the stacks of a trace, and turns those that grow into findings. */
#ifndef CLLEAK_TRACE_STACKS_H
#define CLLEAK_TRACE_STACKS_H

#include "judge/finding.h"
#include "store/result.h"
#include "trace/site_history.h"
#include "wire/trace.h"

struct stack_reader;

/* Without a `case_module`, the program itself is the user's code. */
struct stack_reader *stacks_open(struct arena *arena, const struct wire_trace *trace, const char *case_module,
                                 const struct device *device);
/* Needs no symbols but the program's own, and so is quick. */
enum cause stacks_owner(struct stack_reader *reader, const struct wire_site *site);
/* Sets the finding's `call`, `driver`, `stack`, `line`, `library` and `build_id`. Returns the frames that
 * have a line of the user's own code. */
struct stack stacks_describe(struct stack_reader *reader, const struct wire_site *site,
                             struct finding *finding);
/* Sets the `owner_build` and `line_checksum` of a finding in the user's code, once it has its `line`. */
void stacks_identify(struct stack_reader *reader, const struct wire_site *site, struct finding *finding);
/* Sets `target` and `target_function` if a library or a binding made the call, and not the program itself or
 * its script. Returns whether it was a script's binding, which releases objects by itself. */
bool stacks_name_library(struct stack_reader *reader, const struct wire_site *site, struct finding *finding);
/* What keeps the site's blocks or objects, in words. `line` is the site's own. */
const char *stacks_name_holder(struct stack_reader *reader, const struct wire_site *site, const char *line);
void stacks_close(struct stack_reader *reader);

/* Empty if the worker has left none. */
struct stack stacks_of_backtrace(struct arena *arena, const struct wire_backtrace *backtrace,
                                 const char *case_module, const struct device *device);

/* For a site of references: where they were made and retained, and which release is missing. */
struct finding object_finding(struct arena *arena, struct stack_reader *reader,
                              const struct wire_trace *trace, const struct wire_site *site);
/* Adds it to the one that has the same call and lines, if there is one. */
void object_findings_add(struct arena *arena, struct findings *findings, struct finding finding);
/* For a site of a test, whose `line` is the test's own. `beginning` is the site of its mark, or NULL. */
struct finding test_finding(struct arena *arena, struct stack_reader *reader, const struct wire_trace *trace,
                            const struct wire_site *site, const struct wire_site *beginning);
enum finding_state site_state(const struct wire_site *site);
void site_findings_add(struct arena *arena, const struct wire_trace *trace, struct site_growths growths,
                       const char *case_module, const struct device *device, struct findings *findings);

/* Writes nothing if no finding is on the heap. A weight is bytes over the result's cycles. */
bool folded_stacks_save(const char *path, const struct result *result, struct error *error);

#endif
