/* Numbered file names such as frames/%05d.png: one %d or %0Nd, with %% for a percent sign. */
#ifndef VF_IO_INPUT_IMAGE_PATTERN_H
#define VF_IO_INPUT_IMAGE_PATTERN_H

#include "core/shapes.h"
#include "core/status.h"

typedef struct {
    char **names; /* in the order of their numbers */
    int count;
    long long first_missing; /* of numbers that would continue the smallest step between files */
    int gaps;
} vf_numbered_files;

/* Whether the name's last part is a pattern for images, and no file has that very name. */
bool vf_is_pattern(const char *name);

/* Fails if no file matches. files starts as zero, and is freed even after a failure. */
vf_status vf_pattern_expand(const char *pattern, vf_numbered_files *files, vf_error *err);
void vf_numbered_files_free(vf_numbered_files *files);

#endif
