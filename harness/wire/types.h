/* What is known of each type of types.inc. Code asks a type for these traits. */
#ifndef CLLEAK_WIRE_TYPES_H
#define CLLEAK_WIRE_TYPES_H

#include <stdbool.h>
#include <stddef.h>

/* What the ledger counts. */
enum object_type {
#define OBJECT(identifier, ...) OBJECT_##identifier,
#define TYPE(...)
#include "wire/types.inc"
    OBJECT_TYPE_COUNT
};

extern const char *const object_type_names[OBJECT_TYPE_COUNT];

enum opencl_type {
    TYPE_NONE,
#define OBJECT(identifier, ...) TYPE_##identifier,
#define TYPE(identifier, ...) TYPE_##identifier,
#include "wire/types.inc"
    OPENCL_TYPE_COUNT
};

enum type_form {
    FORM_NONE,
    FORM_HANDLE,
    FORM_NUMBER,
    FORM_LIST,
    FORM_BINARIES,
    FORM_NEW_HANDLES, /* where the call puts what it makes */
    FORM_ERROR_CODE,  /* where it puts its status */
    FORM_OUTPUT,      /* where it puts anything else */
    FORM_POINTER,
    FORM_VALUE, /* the address of some bytes, or of a handle */
    FORM_TEXT,
    FORM_CALLBACK,
    FORM_OPAQUE, /* never looked at, and null in a sequence */
};

/* The items of a TYPE_IMAGE_SHAPE, which leaves out the levels and samples of a cl_image_desc. */
enum {
    SHAPE_TYPE,
    SHAPE_WIDTH,
    SHAPE_HEIGHT,
    SHAPE_DEPTH,
    SHAPE_ARRAY_SIZE,
    SHAPE_ROW_PITCH,
    SHAPE_SLICE_PITCH,
    SHAPE_BUFFER,
    SHAPE_ITEMS
};

struct type_traits {
    const char *c_type;     /* as a written case declares it */
    const char *variable;   /* what a written case calls one */
    const char *usual;      /* the argument that explore gives, if that is not 0 or NULL */
    const char *release;    /* the function that gives up a reference */
    const char *literal;    /* what stands before a list's braces in C, unless that follows from `holds` */
    const char *parameters; /* of a callback */
    enum type_form form;
    enum opencl_type holds;      /* the type of the variables that it takes or sets */
    enum opencl_type accepts[4]; /* those that may stand in it, where it holds none */
    enum object_type object;     /* for a type of OBJECT */
    unsigned char size;
    unsigned char length;          /* of a list, or its limit if it is counted */
    unsigned char property_length; /* in a list that ends with 0 */
    bool gives_count, is_counted;  /* a list has as many items as the last count before it says */
    bool has_narrow_items;         /* of 32 bits */
    bool is_code, is_bitfield;     /* a code is shown in hexadecimal */
    bool may_be_null;
    bool can_be_carried; /* from one cycle to the next */
};

extern const struct type_traits opencl_types[OPENCL_TYPE_COUNT];

/* For a type that holds objects. */
static inline enum object_type object_type_of(enum opencl_type type)
{
    return opencl_types[opencl_types[type].holds].object;
}

const char *object_release_function(enum object_type type);

#endif
