/* The positive, negative and test images that a command names. */
#ifndef VF_CLI_TRAIN_DATA_SET_H
#define VF_CLI_TRAIN_DATA_SET_H

#include "cli/train/options.h"

/* A set that the command does not name is NULL. */
typedef struct {
    vf_images *positives, *negatives, *test;
    const char *label; /* for the model that is trained */
} vf_data_set;

/* Opens them all, and fails before training on labels that cannot be read or a model that could not
 * be saved. A failure's message names the file. The data set needs vf_data_set_close() even then.
 */
vf_status vf_data_set_open(const vf_train_config *config, vf_data_set *data, vf_error *err);
void vf_data_set_close(vf_data_set *data);

#endif
