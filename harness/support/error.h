/* The cause of a failure, on its way up to the command that prints it. */
#ifndef CLLEAK_SUPPORT_ERROR_H
#define CLLEAK_SUPPORT_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum error_kind {
    ERROR_NONE,
    ERROR_BAD_INPUT, /* the command line, or a file that the user gave */
    ERROR_FAILURE,   /* the machine: a full disk, a process that does not start */
};

struct error {
    enum error_kind kind;
    char message[2048];  /* one line */
    const char *details; /* a tool's own message, or NULL */
};

void error_set(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
/* Puts "where: " in front of the message. */
void error_add_context(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Each is false, so that a function can end with `return BAD_INPUT(error, ...)`. */
#define BAD_INPUT(error, ...) (error_set(error, ERROR_BAD_INPUT, __VA_ARGS__), false)
#define FAILURE(error, ...) (error_set(error, ERROR_FAILURE, __VA_ARGS__), false)
#define IN_CONTEXT(error, ...) (error_add_context(error, __VA_ARGS__), false)

#endif
