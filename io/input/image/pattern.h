/* Numbered file names such as frames/%05d.png: one %d or %0Nd, with %% for a percent sign. */
#ifndef VF_IO_INPUT_IMAGE_PATTERN_H
#define VF_IO_INPUT_IMAGE_PATTERN_H

#include "core/shapes.h"
#include "core/status.h"

typedef struct {
    char **names; /* from the lowest number that exists up to the first that does not */
    int count;
    long long missing; /* that number */
    int left_out;      /* files after it */
} vf_numbered_files;

/* Whether the name's last part is a pattern for images, and no file has that very name. */
bool vf_is_pattern(const char *name);

/* Fails if no file matches. files starts as zero, and is freed even after a failure. */
vf_status vf_pattern_expand(const char *pattern, vf_numbered_files *files, vf_error *err);
void vf_numbered_files_free(vf_numbered_files *files);

#endif
