/* Names of files in a job's folder: flow.npy alone, or flow_000000.flo and so on. */
#ifndef VF_IO_OUTPUT_FOLDER_SERIES_H
#define VF_IO_OUTPUT_FOLDER_SERIES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* What stands for the number of a frame, and of an event, in a pattern. */
#define VF_NUMBER "%06d"
#define VF_EVENT_NUMBER "%04d"

typedef enum { VF_UNNUMBERED, VF_BY_FRAME, VF_BY_EVENT, VF_NUMBERINGS } vf_numbering;

typedef struct {
    char text[NAME_MAX + 1];
} vf_name;

/* first, first + every, ... as far as last; none if last is below first. */
typedef struct {
    int64_t first, last, every;
} vf_numbers;

#define VF_NO_NUMBERS ((vf_numbers){ 0, -1, 1 })

typedef struct {
    vf_name pattern;    /* a file's name, in which one of those may stand once */
    vf_numbers numbers; /* a name without a number counts as number 0 */
    char *marks; /* for each of the numbers, '1' if it is in the series; NULL if they all are */
} vf_series;

bool vf_numbers_hold(vf_numbers numbers, int64_t number);
int64_t vf_numbers_count(vf_numbers numbers);
/* The fewest that hold both. */
vf_numbers vf_numbers_join(vf_numbers a, vf_numbers b);

vf_numbering vf_pattern_numbering(const vf_name *pattern);
bool vf_pattern_is_numbered(const vf_name *pattern);
vf_name vf_pattern_name(const vf_name *pattern, int64_t number);
/* The number for which the pattern gives exactly this name, or -1. */
int64_t vf_pattern_number(const vf_name *pattern, const char *name);

bool vf_series_holds(const vf_series *series, const char *name);
int64_t vf_series_count(const vf_series *series);

#endif
