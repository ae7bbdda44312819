/* Names of files in a job's folder: flow.npy alone, or flow_000000.flo and so on. */
#ifndef VF_IO_STORE_SERIES_H
#define VF_IO_STORE_SERIES_H

#include <stdbool.h>
#include <stdint.h>

#include "io/path.h"

/* What stands for a number in a pattern: that of a frame, an event, or a run of a live source. */
#define VF_FRAME_NUMBER "%06d"
#define VF_EVENT_NUMBER "%04d"
#define VF_RUN_NUMBER "%03d"

/* first, first + every, ... as far as last; none if last is below first. */
typedef struct {
    int64_t first, last, every;
} vf_numbers;

#define VF_NO_NUMBERS ((vf_numbers){ 0, -1, 1 })
#define VF_ALL_NUMBERS ((vf_numbers){ 0, (1LL << 53) - 1, 1 })

bool vf_numbers_hold(vf_numbers numbers, int64_t number);
int64_t vf_numbers_count(vf_numbers numbers);

typedef struct {
    vf_name text;
    bool is_numbered; /* or else it is one file's name, which counts as number 0 */
} vf_pattern;

vf_name vf_pattern_name(const vf_pattern *pattern, int64_t number);
/* The number for which the pattern gives exactly this name, or -1. */
int64_t vf_pattern_number(const vf_pattern *pattern, const char *name);

typedef struct {
    char output[16]; /* the option that wrote it */
    vf_pattern pattern;
    vf_numbers numbers;
    char *present; /* for each of the numbers, '1' if it is in the series; NULL if they all are */
    int64_t bytes; /* of all its files; -1 if that is not known */
} vf_series;

bool vf_series_holds(const vf_series *series, int64_t number);

/* A set of numbers that can grow, at one bit for each up to the highest. It starts as zero. */
typedef struct {
    uint8_t *bits;
    int64_t bytes, count;
    vf_numbers span; /* the narrowest that holds them all, if there are any */
} vf_bitmap;

/* These two return false without memory. */
bool vf_bitmap_add(vf_bitmap *bitmap, int64_t number);
/* Makes a series whose `present` is still NULL hold these numbers and no others. */
bool vf_bitmap_describe(const vf_bitmap *bitmap, vf_series *series);
bool vf_bitmap_holds(const vf_bitmap *bitmap, int64_t number);

#endif
