/* Compares the settings that results were made with, as vflow.json and start records hold them. */
#ifndef VF_IO_OUTPUT_SETTINGS_H
#define VF_IO_OUTPUT_SETTINGS_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    char text[256];
} vf_change;

/* Compares them as they would be written, and describes the first that has changed, with its values
 * as they are typed. */
bool vf_settings_differ(json_t *before, json_t *now, vf_change *change);

#endif
