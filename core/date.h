/* A date with its time of day, as a camera's clock shows it. */
#ifndef VF_CORE_DATE_H
#define VF_CORE_DATE_H

#include <stdbool.h>

/* All zero, it is not known. */
typedef struct {
    double seconds; /* from 1970-01-01 00:00 on that same clock */
    bool is_known, has_zone;
    int zone; /* the seconds by which the clock is ahead of UTC */
} vf_date;

static inline vf_date vf_date_after(vf_date date, double seconds)
{
    date.seconds += date.is_known ? seconds : 0;
    return date;
}

/* In seconds. Zones count only if both have one. */
static inline double vf_date_difference(vf_date later, vf_date earlier)
{
    return later.seconds - earlier.seconds -
           (later.has_zone && earlier.has_zone ? later.zone - earlier.zone : 0);
}

/* The system's, in its own zone. */
vf_date vf_date_now(void);

typedef struct {
    char text[48];
} vf_date_text;

/* As in 2024-05-17T14:30:05.250+02:00, with a zone only if it has one. */
vf_date_text vf_date_iso(vf_date date);
/* By strftime(), in whole seconds. */
vf_date_text vf_date_format(vf_date date, const char *format)
    __attribute__((format(strftime, 2, 0)));

#endif
