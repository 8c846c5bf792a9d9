/* Reads the stacks of a trace: whose code made each, and what its frames are called. */
#ifndef CLLEAK_TRACE_STACKS_H
#define CLLEAK_TRACE_STACKS_H

#include "judge/finding.h"
#include "store/result.h"
#include "wire/trace.h"

struct stack_reader;

/* Without a `case_module`, the program itself is the user's code. */
struct stack_reader *stacks_open(struct arena *arena, const struct wire_trace *trace, const char *case_module,
                                 const struct device *device);
/* Needs no symbols but the program's own, and so is quick. */
enum cause stacks_owner(struct stack_reader *reader, const struct wire_site *site);
/* Sets the finding's `call`, `stack`, `line`, `library` and `build_id`. */
void stacks_describe(struct stack_reader *reader, const struct wire_site *site, struct finding *finding);
void stacks_close(struct stack_reader *reader);

#endif
