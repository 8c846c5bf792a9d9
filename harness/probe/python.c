/* The line of a Python script that a thread is running, where it can be asked for safely. */
#include "probe/watch.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* Each pointer is an object of the interpreter's. */
static struct {
    void *(*running_thread)(void);
    void *(*PyGILState_GetThisThreadState)(void);
    void *(*PyErr_Occurred)(void);
    void (*PyErr_Clear)(void);
    void *(*PyThreadState_GetFrame)(void *);
    void *(*PyFrame_GetBack)(void *);
    void *(*PyFrame_GetCode)(void *);
    int (*PyFrame_GetLineNumber)(void *);
    void *(*PyObject_GetAttr)(void *, void *);
    void *(*PyUnicode_InternFromString)(const char *);
    const char *(*PyUnicode_AsUTF8)(void *);
    void (*Py_DecRef)(void *);
    int (*PyGC_Disable)(void);
    int (*PyGC_Enable)(void);
} python;

static bool is_there;

#define FIND_AS(member, name) (python.member = (__typeof__(python.member))dlsym(RTLD_DEFAULT, name))
#define FIND(name) FIND_AS(name, #name)

bool python_find(void)
{
    is_there = (FIND_AS(running_thread, "PyThreadState_GetUnchecked") ||
                FIND_AS(running_thread, "_PyThreadState_UncheckedGet")) &&
               FIND(PyGILState_GetThisThreadState) && FIND(PyErr_Occurred) && FIND(PyErr_Clear) &&
               FIND(PyThreadState_GetFrame) && FIND(PyFrame_GetBack) && FIND(PyFrame_GetCode) &&
               FIND(PyFrame_GetLineNumber) && FIND(PyObject_GetAttr) && FIND(PyUnicode_InternFromString) &&
               FIND(PyUnicode_AsUTF8) && FIND(Py_DecRef);
    if (FIND(PyGC_Enable))
        FIND(PyGC_Disable);
    return is_there;
}

/* Not an installed package, nor code that one has generated. */
static bool is_users_file(const char *file)
{
    if (*file == '<')
        return strcmp(file, "<string>") == 0 || strcmp(file, "<stdin>") == 0;
    return !strstr(file, "/site-packages/") && !strstr(file, "/dist-packages/") &&
           !strstr(file, "/lib/python3");
}

/* Writes the frame's place if it is the user's, or if there is none yet. */
static bool describe_frame(void *frame, char *place, size_t size)
{
    static void *attribute;
    attribute = attribute ? attribute : python.PyUnicode_InternFromString("co_filename");
    void *code = python.PyFrame_GetCode(frame);
    void *name = attribute ? python.PyObject_GetAttr(code, attribute) : NULL;
    const char *file = name ? python.PyUnicode_AsUTF8(name) : NULL;
    bool is_users = file && is_users_file(file);
    if (is_users || (file && !*place)) {
        size_t room = size - strlen(":1234567890") - 1;
        snprintf(place, size, "%s:%d", file + (strlen(file) > room ? strlen(file) - room : 0),
                 python.PyFrame_GetLineNumber(frame));
    }
    python.Py_DecRef(name);
    python.Py_DecRef(code);
    return is_users;
}

bool python_place(char *place, size_t size)
{
    void *thread = is_there ? python.running_thread() : NULL;
    if (!thread || thread != python.PyGILState_GetThisThreadState() || python.PyErr_Occurred())
        return false;
    /* Looking at a frame allocates, and a collection would run the program's finalizers in the middle of its
     * call. */
    bool collects = python.PyGC_Disable && python.PyGC_Disable();
    *place = '\0';
    for (void *frame = python.PyThreadState_GetFrame(thread); frame;) {
        void *caller = describe_frame(frame, place, size) ? NULL : python.PyFrame_GetBack(frame);
        python.Py_DecRef(frame);
        frame = caller;
    }
    python.PyErr_Clear();
    if (collects)
        python.PyGC_Enable();
    return *place;
}
