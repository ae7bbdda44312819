/* The frame numbers for which a series has files, at one bit for each frame of the source. */
#ifndef VF_IO_OUTPUT_FOLDER_ROLL_H
#define VF_IO_OUTPUT_FOLDER_ROLL_H

#include <stddef.h>

#include "core/status.h"
#include "io/output/folder/series.h"

/* It starts as zero. */
typedef struct {
    uint8_t *bits;
    size_t bytes;
    int64_t count;
    vf_numbers span; /* the narrowest that holds them all, if there are any */
} vf_roll;

/* Takes each number once, in any order. */
vf_status vf_roll_add(vf_roll *roll, int64_t number, vf_error *err);
/* Makes a series that has no marks yet hold these numbers and no others. */
vf_status vf_roll_describe(const vf_roll *roll, vf_series *series, vf_error *err);
void vf_roll_free(vf_roll *roll);

#endif
