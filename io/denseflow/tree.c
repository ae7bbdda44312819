#include "io/denseflow/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/denseflow/h5.h"
#include "io/denseflow/packed.h"
#include "io/formats/jpeg.h"
#include "io/name.h"

/* What is written of each frame: files, or without a writer, datasets. */
typedef struct {
    const char *parts[3]; /* how the names begin, up to a NULL */
    const char *extension;
    void (*write)(vf_file *file, const vf_file_tree *tree, const vf_result *result, int part);
} series;

typedef struct {
    char text[NAME_MAX + 1];
} entry_name;

struct vf_file_tree {
    vf_sink sink;
    const vf_file_tree_settings *settings;
    const series *series;
    char infix[16]; /* the step, as names have it */
    vf_written *written;

    vf_path path, parent_path;
    vf_directory folder, parent;
    vf_file lock;
    vf_h5 *h5;
    entry_name h5_name;
};

static const float *field_of(const vf_file_tree *tree, const vf_result *result)
{
    return result->flow.field[tree->settings->step < 0 ? VF_BACKWARD : VF_FORWARD];
}

static void write_frame(vf_file *file, const vf_file_tree *tree, const vf_result *result, int part)
{
    (void)tree, (void)part;
    vf_jpeg_write_picture(file, result->picture, result->geometry.size);
}

static void write_jpg(vf_file *file, const vf_file_tree *tree, const vf_result *result, int part)
{
    vf_jpeg_write_flow(file, field_of(tree, result), result->geometry.size, part,
                       tree->settings->bound);
}

static void write_png(vf_file *file, const vf_file_tree *tree, const vf_result *result, int part)
{
    (void)part;
    vf_packed_write(file, field_of(tree, result), result->geometry.size);
}

static const series frames = { { "img" }, ".jpg", write_frame };
static const series flows[] = {
    [VF_SAVE_JPG] = { { "flow_x", "flow_y" }, ".jpg", write_jpg },
    [VF_SAVE_PNG] = { { "flow" }, ".png", write_png },
    [VF_SAVE_H5] = { { "flow_x", "flow_y" }, "", NULL },
};

/* Flow is numbered by the frame that it starts from. */
static entry_name name_of(const vf_file_tree *tree, int64_t index, int part)
{
    const int step = tree->settings->step;
    entry_name name;
    snprintf(name.text, sizeof name.text, "%s%s_%05lld%s", tree->series->parts[part], tree->infix,
             (long long)(step < 0 ? index - step : index), tree->series->extension);
    return name;
}

/* The work on a frame's files. */
typedef struct {
    int64_t index, bytes;
} drafts;

static void discard_files(vf_sink *sink, void *work)
{
    const vf_file_tree *tree = (vf_file_tree *)sink;
    for (int part = 0; tree->series->parts[part]; part++) {
        const entry_name name = name_of(tree, ((drafts *)work)->index, part);
        vf_draft_discard(&tree->folder, name.text);
    }
    free(work);
}

static vf_status encode_files(vf_sink *sink, const vf_result *result, void **work, vf_error *err)
{
    const vf_file_tree *tree = (vf_file_tree *)sink;
    if (tree->settings->step && !result->has_pair)
        return VF_OK;
    drafts *made = malloc(sizeof *made);
    if (!made)
        return vf_fail_memory(err);
    *made = (drafts){ .index = result->index };
    vf_status status = VF_OK;
    for (int part = 0; status == VF_OK && tree->series->parts[part]; part++) {
        const entry_name name = name_of(tree, result->index, part);
        vf_file file = vf_draft_open(&tree->folder, name.text);
        tree->series->write(&file, tree, result, part);
        vf_file_truncate(&file, file.offset); /* a killed run may have left a longer draft */
        made->bytes += file.offset;
        status = vf_draft_close(&tree->folder, name.text, &file, err);
    }
    if (status == VF_OK)
        *work = made;
    else
        discard_files(sink, made);
    return status;
}

static vf_status commit_files(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    const vf_file_tree *tree = (vf_file_tree *)sink;
    if (!work)
        return VF_OK;
    for (int part = 0; tree->series->parts[part]; part++) {
        const entry_name name = name_of(tree, result->index, part);
        const vf_status status = vf_draft_publish(&tree->folder, name.text, err);
        if (status != VF_OK) {
            discard_files(sink, work);
            return status;
        }
        tree->written->files++;
    }
    tree->written->bytes += ((drafts *)work)->bytes;
    free(work);
    return VF_OK;
}

static vf_status h5_status(const vf_file_tree *tree, int error, vf_error *err)
{
    return vf_directory_status(&tree->parent, tree->h5_name.text, error, err);
}

static vf_status commit_datasets(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    const vf_file_tree *tree = (vf_file_tree *)sink;
    int error = 0;
    for (int part = 0; !error && result->has_pair && tree->series->parts[part]; part++) {
        const entry_name name = name_of(tree, result->index, part);
        error = vf_hdf5->add(tree->h5, name.text, field_of(tree, result) + part);
    }
    return h5_status(tree, error, err);
}

vf_path vf_file_tree_folder(const vf_file_tree_settings *settings, const char *folder)
{
    return vf_path_in(settings->root, folder);
}

/* Each series has a lock of its own, so one process may write frames while another writes flow. */
static entry_name lock_of(const vf_file_tree *tree)
{
    entry_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s.lock", tree->series->parts[0], tree->infix,
             tree->series->extension);
    return name;
}

static vf_status open_h5(vf_file_tree *tree, const char *stem, vf_size size, vf_error *err)
{
    tree->parent_path = vf_path_parent(tree->path.text);
    VF_TRY(vf_directory_open(&tree->parent, tree->parent_path.text, err));
    entry_name *name = &tree->h5_name;
    if (snprintf(name->text, sizeof name->text, "%s%s.h5", stem, tree->infix) > NAME_MAX)
        return h5_status(tree, ENAMETOOLONG, err);
    const vf_path draft = vf_draft_path(&tree->parent, name->text);
    return h5_status(tree, vf_hdf5->create(draft.text, size, &tree->h5), err);
}

static vf_sink sink_for(const series *written, int step)
{
    const unsigned products = step > 0   ? VF_PRODUCT_FLOW
                              : step < 0 ? VF_PRODUCT_BACKWARD
                                         : VF_PRODUCT_PICTURE;
    return written->write ? (vf_sink){ products, encode_files, commit_files, discard_files }
                          : (vf_sink){ .products = products, .commit = commit_datasets };
}

vf_status vf_file_tree_open(const vf_file_tree_settings *settings, const char *folder, vf_size size,
                            vf_written *written, vf_file_tree **opened, vf_error *err)
{
    vf_file_tree *tree = *opened = malloc(sizeof *tree);
    if (!tree)
        return vf_fail_memory(err);
    const int step = settings->step;
    *tree = (vf_file_tree){ .settings = settings,
                            .series = step ? &flows[settings->type] : &frames,
                            .written = written,
                            .path = vf_file_tree_folder(settings, folder),
                            .parent.fd = -1,
                            .lock.fd = -1 };
    tree->sink = sink_for(tree->series, step);
    if (step < 0 || step > 1)
        snprintf(tree->infix, sizeof tree->infix, "_%c%d", step < 0 ? 'm' : 'p', abs(step));

    VF_TRY(vf_directory_open(&tree->folder, tree->path.text, err));
    const entry_name lock = lock_of(tree);
    tree->lock = vf_draft_lock(&tree->folder, lock.text);
    VF_TRY(vf_file_status(tree->path.text, tree->lock.error, err));
    return tree->series->write ? VF_OK : open_h5(tree, vf_path_last(folder), size, err);
}

vf_sink *vf_file_tree_sink(vf_file_tree *tree)
{
    return &tree->sink;
}

static vf_status publish_h5(vf_file_tree *tree, vf_error *err)
{
    const int error = vf_hdf5->close(tree->h5);
    tree->h5 = NULL;
    VF_TRY(h5_status(tree, error, err));
    VF_TRY(vf_draft_publish(&tree->parent, tree->h5_name.text, err));
    struct stat about;
    if (fstatat(tree->parent.fd, tree->h5_name.text, &about, 0) == 0)
        *tree->written = (vf_written){ 1, about.st_size };
    return VF_OK;
}

vf_status vf_file_tree_finish(vf_file_tree *tree, vf_error *err)
{
    if (tree->h5)
        VF_TRY(publish_h5(tree, err));
    tree->folder.removable = 0;
    return VF_OK;
}

void vf_file_tree_close(vf_file_tree *tree)
{
    if (tree->h5)
        vf_hdf5->close(tree->h5);
    if (tree->parent.fd >= 0)
        vf_draft_discard(&tree->parent, tree->h5_name.text);
    if (tree->lock.fd >= 0) {
        const entry_name lock = lock_of(tree);
        vf_draft_discard(&tree->folder, lock.text);
    }
    vf_file_close(&tree->lock);
    vf_directory_close(&tree->parent);
    vf_directory_close(&tree->folder);
    free(tree);
}
