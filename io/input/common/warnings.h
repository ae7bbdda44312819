/* Warnings about an input that is still read. They wait until they are delivered, so
 * that an input that cannot be opened gets its one error and nothing else. */
#ifndef VF_IO_INPUT_COMMON_WARNINGS_H
#define VF_IO_INPUT_COMMON_WARNINGS_H

#include "io/input/common/request.h"

enum { VF_MAX_INPUT_WARNINGS = 8 };

typedef struct {
    const char *file;
    char text[256];
} vf_input_warning;

/* Starts as all zero. */
typedef struct {
    vf_input_warning items[VF_MAX_INPUT_WARNINGS];
    int count, delivered;
    int damaged_places;
    const vf_input_warning *first_damage;
} vf_input_warnings;

/* The file's name must outlast the warnings. */
void vf_warn(vf_input_warnings *warnings, const char *file, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for damage, of which only the first few places are reported. */
void vf_warn_of_damage(vf_input_warnings *warnings, const char *file, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Passes the new warnings to the request's warn. */
void vf_input_warnings_deliver(vf_input_warnings *warnings, const vf_input_request *request);

#endif
