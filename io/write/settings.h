/* How a command writes. Where each analysis writes, and which formats, is in its vf_settings. */
#ifndef VF_IO_WRITE_SETTINGS_H
#define VF_IO_WRITE_SETTINGS_H

#include "core/graph/output.h"

/* The index of an analysis in the settings, as the owner of a directory. */
typedef int vf_destination;

/* A name is NULL if it is not wanted, and "-" for standard output. */
typedef struct {
    vf_dtype field_dtype;
    double bound;
    bool stack;
    const char *json, *csv, *summary;
    bool needs_pair; /* nothing comes of a job that has none */
    bool overwrite, resume;
} vf_write_settings;

typedef enum {
    VF_ROUTE_NONE,
    VF_ROUTE_FOLDERS, /* one for each job, in or below the directory */
    VF_ROUTE_STREAM,
    VF_ROUTE_VIDEO, /* a file, of the one job */
} vf_route;

#endif
