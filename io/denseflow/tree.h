/* What denseflow writes for one video: the files in its folder or the HDF5 file beside that.
 * Each file appears whole, and nothing else is left. */
#ifndef VF_IO_DENSEFLOW_TREE_H
#define VF_IO_DENSEFLOW_TREE_H

#include "core/graph/sink.h"
#include "io/formats/clipping.h"
#include "io/store/folder.h"

typedef enum { VF_SAVE_JPG, VF_SAVE_PNG, VF_SAVE_H5 } vf_save_type;

typedef struct {
    const char *root;
    int step;          /* 0 for the frames themselves; negative for backward flow */
    vf_save_type type; /* of flow; h5 needs vf_hdf5 */
    int bound;         /* of jpg */
} vf_file_tree_settings;

/* Here and below, folder is a job's "[class/]stem". */
vf_path vf_file_tree_folder(const vf_file_tree_settings *settings, const char *folder);

typedef struct vf_file_tree vf_file_tree;

/* Fails if another process is writing files of the same names. The settings must outlast *opened,
 * which is to be closed unless it stays NULL. What it publishes is added to *written, and what its
 * bound clips to *clipping. */
vf_status vf_file_tree_open(const vf_file_tree_settings *settings, const char *folder, vf_size size,
                            vf_written *written, vf_clipping *clipping, vf_file_tree **opened,
                            vf_error *err);
vf_sink *vf_file_tree_sink(vf_file_tree *tree);
/* Publishes the HDF5 file, if there is one, and keeps the folder even if it is empty. */
vf_status vf_file_tree_finish(vf_file_tree *tree, vf_error *err);
void vf_file_tree_close(vf_file_tree *tree);

#endif
