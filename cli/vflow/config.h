/* What a command line asks of vflow. */
#ifndef VF_CLI_VFLOW_CONFIG_H
#define VF_CLI_VFLOW_CONFIG_H

#include "cli/args/parser.h"
#include "cli/memory.h"
#include "cli/vflow/analyses.h"
#include "cli/vflow/device.h"
#include "cli/vflow/models.h"
#include "cli/vflow/option_types.h"
#include "core/settings.h"
#include "io/directory.h"
#include "io/ffmpeg/trust.h"
#include "io/input/input.h"
#include "io/listing/listing.h"
#include "io/write/job_writer.h"

typedef struct {
    vf_args args;
    vf_listing_request inputs;
    double timeout; /* negative unless it was given */
    vf_trust trust;
    vf_settings settings;
    vf_models models;
    vf_region_files region_files;
    vf_write_settings output;
    vf_path video_directory; /* for the folders of jobs that cannot share one video file */
    vf_path numbered_video;  /* for a live source whose video file is taken */
    unsigned measure;        /* bit i stands for vf_measure_names[i] */
    vf_device_list device;
    vf_decoder_choice decoder;
    int threads;
    vf_memory memory;
    int jobs; /* 0 leaves it to the batch */
    bool dry_run;
    bool quiet, verbose, stats;
    bool short_help, help, version, list_maps, list_devices;
} vf_config;

/* Its offsets are into a vf_config. */
extern const vf_option vf_options[];

/* Reads the arguments as vf_args_parse() does. Unless they ask for help, the version or a list,
 * it then works out the defaults that depend on others, refuses what cannot be done with
 * VF_ERR_USAGE, loads the models and region files, and sets which servers are trusted. The
 * configuration stays at its address, and needs vf_config_free() even after a failure. */
vf_status vf_config_parse(const char **argv, bool stdout_is_terminal, vf_config *config,
                          vf_error *err);
void vf_config_free(vf_config *config);

/* Whether nothing relates one frame to another, so that each image may keep its own size. */
bool vf_config_frames_are_independent(const vf_config *config);

/* The seconds for which an input may stall; 0 for ever. */
double vf_config_timeout(const vf_config *config, const char *input);

#endif
