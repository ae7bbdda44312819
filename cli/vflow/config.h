/* What a command line asks of vflow. */
#ifndef VF_CLI_VFLOW_CONFIG_H
#define VF_CLI_VFLOW_CONFIG_H

#include "cli/args/parser.h"
#include "cli/memory.h"
#include "cli/vflow/device.h"
#include "cli/vflow/option_types.h"
#include "core/settings.h"
#include "io/directory.h"
#include "io/ffmpeg/trust.h"
#include "io/input/input.h"
#include "io/listing/listing.h"
#include "io/write/job_writer.h"

typedef struct {
    vf_settings
        settings; /* first, since the needs of the analyses' options are given its address */
    vf_args args;
    vf_listing_request inputs;
    double timeout; /* negative unless it was given */
    vf_clock_choice clock;
    vf_trust trust;
    vf_region_files region_files;
    vf_write_settings output;
    vf_path video_directory; /* for the folders of jobs that cannot share one video file */
    vf_path numbered_video;  /* for a live source whose video file is taken */
    unsigned measure;        /* bit i stands for choice i */
    vf_device_list device;
    vf_decoder_choice decoder;
    int threads;
    vf_memory memory;
    int jobs; /* 0 leaves it to the batch */
    bool watch, dry_run;
    bool quiet, verbose, stats;
    bool short_help, help, version, list_maps, list_devices;
} vf_config;

/* Its offsets are into a vf_config. */
const vf_option *vf_options(void);

/* Whether nothing relates one frame to another, so that each image may keep its own size. */
bool vf_config_frames_are_independent(const vf_config *config);

/* The seconds for which an input may stall; 0 for ever. */
double vf_config_timeout(const vf_config *config, const char *input);

#endif
