/* An error is returned as a status and a message. Only cli/ prints or exits. */
#ifndef VF_CORE_STATUS_H
#define VF_CORE_STATUS_H

#include <stdbool.h>

typedef enum {
    VF_OK,
    VF_ERR_USAGE,
    VF_ERR_INPUT,
    VF_ERR_OUTPUT,
    VF_ERR_DEVICE,
    VF_ERR_MEMORY,
    VF_ERR_CLOSED_PIPE, /* whoever read our output has gone */
    VF_ERR_INTERRUPTED,
} vf_status;

/* The cause of a failure, without a full stop. VF_ERR_OUTPUT messages begin with the file's name;
 * the others leave the input's name to whoever reports them. Names are raw bytes. */
typedef struct {
    char message[1024];
    bool ends_batch; /* as a full disk or unwritable records do; vf_fail() clears it */
    bool damaged;    /* see vf_fail_damaged(); vf_fail() clears it */
} vf_error;

/* Formats the reason into err and returns status. */
vf_status vf_fail(vf_error *err, vf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), warn_unused_result));

/* Fails with VF_ERR_INPUT and sets err->damaged: the input's own bytes are the cause, so a retry
 * would fail at the same place. Any other VF_ERR_INPUT may be transient, like a read error. */
vf_status vf_fail_damaged(vf_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3), warn_unused_result));

vf_status vf_fail_memory(vf_error *err) __attribute__((warn_unused_result));

/* Returns from the calling function if the call fails. */
#define VF_TRY(call)                                                                               \
    do {                                                                                           \
        const vf_status tried = (call);                                                            \
        if (tried != VF_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Keeps the first of several failures, for steps that must all be tried:
 * vf_note(&failures, step(vf_next_error(&failures))). */
typedef struct {
    vf_status status;
    vf_error *first, later;
} vf_failures;

static inline vf_error *vf_next_error(vf_failures *failures)
{
    return failures->status == VF_OK ? failures->first : &failures->later;
}

static inline void vf_note(vf_failures *failures, vf_status status)
{
    if (failures->status == VF_OK)
        failures->status = status;
}

#endif
