/* The names that the user gives for inputs and outputs. */
#ifndef VF_IO_NAME_H
#define VF_IO_NAME_H

#include <stdbool.h>
#include <string.h>

/* Whether a name, which may be NULL, stands for standard input or output. */
static inline bool vf_is_standard_stream(const char *name)
{
    return name && strcmp(name, "-") == 0;
}

/* The name that messages use for an input or an output. */
static inline const char *vf_input_label(const char *name)
{
    return vf_is_standard_stream(name) ? "standard input" : name;
}

static inline const char *vf_output_label(const char *name)
{
    return vf_is_standard_stream(name) ? "standard output" : name;
}

/* What follows the last slash. */
static inline const char *vf_path_last(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
