/* Reads when a video began, as recorders and phones spell that in its name and its tags. What could
 * be read in two ways gives no date. */
#ifndef VF_IO_DATES_H
#define VF_IO_DATES_H

#include "core/date.h"

struct AVDictionary;

/* Reads a day, a time and perhaps a zone, and moves the text on past them. */
bool vf_scan_date(const char **text, vf_date *date);

typedef struct {
    vf_date date;
    const char *first,
        *end; /* its text in the file's name, or the time's if the day is elsewhere */
} vf_named_date;

vf_named_date vf_date_in_name(const char *path);
vf_date vf_date_in_tags(const struct AVDictionary *tags);

#endif
