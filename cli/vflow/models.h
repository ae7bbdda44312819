/* The detector's models, as the value of --model. */
#ifndef VF_CLI_VFLOW_MODELS_H
#define VF_CLI_VFLOW_MODELS_H

#include "core/options/option.h"
#include "core/settings.h"

typedef struct {
    const char *paths[VF_MAX_MODELS]; /* NULL for the built-in one */
    vf_model items[VF_MAX_MODELS];    /* clear until they are loaded */
    int count;
} vf_models;

/* Each use adds a path. Models are described by their labels and checksums. */
extern const vf_option_type vf_models_type;

/* Reads the models, or the built-in one if none is named, and gives them to the settings. Fails as
 * vf_model_read() does, or with VF_ERR_USAGE if the settings do not suit a model. */
vf_status vf_models_load(vf_models *models, vf_detect_settings *settings, vf_error *err);

#endif
