/* What a command is to write, and where. */
#ifndef VF_IO_WRITE_SETTINGS_H
#define VF_IO_WRITE_SETTINGS_H

#include "io/formats/npy.h"

/* The options that take a directory. sinks/kinds.c says which files each has. */
typedef enum {
    VF_TO_FLOW,
    VF_TO_DETECT,
    VF_TO_DIFF,
    VF_TO_MOTION,
    VF_TO_TENSOR,
    VF_TO_ANNOTATE,
    VF_DESTINATIONS,
} vf_destination;

/* Bit i of a set of formats stands for name i of its list, which ends with NULL. */
enum {
    VF_FLOW_FLO = 1 << 0,
    VF_FLOW_COLOR = 1 << 1,
    VF_FLOW_KITTI = 1 << 2,
    VF_FLOW_NPY = 1 << 3,
    VF_FLOW_XY = 1 << 4,
};
enum {
    VF_DETECT_PNG = 1 << 0,
    VF_DETECT_CSV = 1 << 1,
    VF_DETECT_MOT = 1 << 2,
    VF_DETECT_COCO = 1 << 3,
};
enum {
    VF_MOTION_EVENTS = 1 << 0,
    VF_MOTION_PLOT = 1 << 1,
    VF_MOTION_STILLS = 1 << 2,
    VF_MOTION_CLIPS = 1 << 3,
    VF_MOTION_MASKS = 1 << 4,
    VF_MOTION_HEATMAP = 1 << 5,
};
enum {
    VF_ANNOTATE_PNG = 1 << 0,
    VF_ANNOTATE_Y4M = 1 << 1,
    VF_ANNOTATE_MP4 = 1 << 2,
    VF_ANNOTATE_MKV = 1 << 3,
};
enum { VF_SOLE_FORMAT = 1 }; /* of a destination that has no list */
extern const char *const vf_flow_format_names[];
extern const char *const vf_detect_format_names[];
extern const char *const vf_motion_format_names[];
extern const char *const vf_annotate_format_names[];
extern const char *const vf_dtype_names[];

typedef struct {
    const char *name;         /* of its option, without the dashes */
    const char *content;      /* what it gets, for messages */
    unsigned usual, streamed; /* the default formats of a directory, and of standard output */
    const char *streams;      /* the formats that it can stream, for messages */
} vf_destination_facts;

extern const vf_destination_facts vf_destinations[VF_DESTINATIONS];

/* A name is NULL if it is not wanted, and "-" for standard output. A stream has one format, of
 * those that can be streamed, and none of stack, backward and occlusion. */
typedef struct {
    const char *to[VF_DESTINATIONS];
    unsigned formats[VF_DESTINATIONS];
    vf_dtype flow_dtype, tensor_dtype;
    double bound;
    bool stack, backward, occlusion;
    bool rejected; /* the table of the events that --require turns down */
    const char *json, *csv;
    bool needs_pair; /* nothing comes of a job that has none */
    bool overwrite, resume;
} vf_write_settings;

typedef enum {
    VF_ROUTE_NONE,
    VF_ROUTE_FOLDERS, /* one for each job, in or below the directory */
    VF_ROUTE_STREAM,
    VF_ROUTE_VIDEO, /* a file, of the one job */
} vf_route;

vf_route vf_route_of(const vf_write_settings *settings, vf_destination to);
/* Of destinations. */
int vf_count_routes(const vf_write_settings *settings, vf_route route);

#endif
