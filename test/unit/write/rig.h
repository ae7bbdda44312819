/* A stand-in for the pipeline, and a reader of the pictures that it writes. */
#ifndef VF_TEST_UNIT_WRITE_RIG_H
#define VF_TEST_UNIT_WRITE_RIG_H

#include <jansson.h>

#include "core/analyses/flow/flow.h"
#include "io/write/job_writer.h"
#include "io/write/resume.h"
#include "test/support/files.h"

/* enter_scratch(), with the input in.mp4 as the only file. */
void rig_enter(void);

/* Decodes with libpng, and fails the test unless the PNG has this shape. */
uint8_t *rig_read_png(const char *path, vf_size size, int channels, int depth);
/* Memory that lasts until the test ends. */
void *rig_alloc(size_t size);

enum { RIG_WIDTH = 5, RIG_HEIGHT = 3, RIG_PIXELS = RIG_WIDTH * RIG_HEIGHT };

typedef struct {
    const char *input, *device;
    vf_settings settings;
    vf_source source;
    vf_write_settings wanted;
    int64_t first_number;

    vf_listed_job listed;
    vf_listing listing;
    vf_recorded_settings recorded;
    vf_identity identity;
    vf_records *records;
    vf_job_writer *output;
    vf_sink *sinks[VF_MAX_SINKS];
    int sink_count;
    int64_t frames;     /* committed */
    vf_written written; /* to the flow's destination */
    vf_error err;
} rig;

/* A job that writes .flo files of in.mp4 to out. */
rig rig_job(void);
vf_analysis_settings *rig_flow(rig *r);
vf_destination rig_destination(rig *r);
/* Takes a list as --flow-format does. */
void rig_set_formats(rig *r, const char *list);
/* Value i of a pair's field. Its colours are that as bytes. */
float rig_value(int64_t index, vf_direction direction, int i);

vf_status rig_open(rig *r);
/* Encodes pairs last to first, commits the first few, and discards the rest. */
vf_status rig_feed(rig *r, int encoded, int committed);
vf_status rig_close(rig *r, vf_job_status status);
/* A whole job: so many pairs, and then the frame that has none. */
vf_status rig_run(rig *r, int pairs);

#endif
