/* Compares the settings that results were made with to those that are wanted now. */
#ifndef VF_IO_STORE_SETTINGS_H
#define VF_IO_STORE_SETTINGS_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    json_t *values;   /* an object, as a record's `settings` */
    json_t *given;    /* the keys of those that were not left to their defaults */
    json_t *relevant; /* the keys of all that can affect the output in question */
} vf_wanted_settings;

typedef enum {
    VF_SAME_SETTINGS,
    VF_OTHER_DEFAULTS, /* the same options were given, but vflow's defaults have changed */
    VF_OTHER_SETTINGS,
} vf_difference;

typedef struct {
    char text[256];
} vf_change;

/* With VF_OTHER_SETTINGS, describes the first that has changed, with its values as they are typed.
 */
vf_difference vf_settings_compare(const json_t *record, const vf_wanted_settings *wanted,
                                  vf_change *change);

/* Compares two values as they would be written. Either may be NULL. */
bool vf_same_setting(const json_t *a, const json_t *b);

#endif
