/* What converting and comparing share: going through fields, and writing a file for each. */
#ifndef VF_CLI_FIELD_BATCH_H
#define VF_CLI_FIELD_BATCH_H

#include "cli/field/options.h"
#include "io/directory.h"
#include "io/field/list.h"
#include "io/store/save.h"

typedef struct {
    const vf_field_config *config;
    vf_field_list flows, truths; /* converting leaves the second empty */
    bool writes_folder;          /* the output is a folder */
    size_t done, failed;
} vf_field_batch;

/* Lists the fields in an input, and says how many were left out. */
vf_status vf_field_batch_list(const vf_field_batch *batch, const char *path, vf_field_list *list,
                              vf_error *err);

/* Decides whether the output is a file or a folder. `several` is whether the inputs could have
 * given more than one file, as a folder or a stack can, and `count` is how many they do give. */
vf_status vf_choose_field_output(vf_field_batch *batch, bool several, size_t count, vf_error *err);
/* The file that is written for a field. */
vf_path vf_field_output_path(const vf_field_batch *batch, const vf_listed_field *field);
/* Refuses an output that would replace an input. */
vf_status vf_protect_field_inputs(const vf_field_batch *batch, const vf_listed_field *field,
                                  vf_error *err);

/* Calls step for 0 to count - 1. Bad input is named, counted and skipped; any other failure, or
 * a signal, ends it. */
typedef vf_status vf_field_step(void *context, size_t i, vf_error *err);
vf_status vf_field_batch_run(vf_field_batch *batch, size_t count, vf_field_step *step,
                             void *context, vf_error *err);

/* A field's name for messages: its file, and in a stack its position, as in flow.npy[3]. */
vf_path vf_field_label(const vf_listed_field *field);

/* Writes a whole file, and replaces a different one only with --overwrite. A signal waits for that,
 * so that no temporary file remains. */
vf_status vf_field_batch_write(const vf_field_batch *batch, const char *path,
                               vf_content_writer *fill, const void *content, vf_error *err);

#endif
