#include "io/denseflow/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/analyses/flow/flow.h"
#include "core/analyses/picture/picture.h"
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

struct vf_file_tree {
    vf_sink sink;
    const vf_file_tree_settings *settings;
    const series *series;
    char infix[16]; /* the step, as names have it */
    vf_written *written;
    vf_clipping *clipping;

    vf_path path, parent_path;
    vf_directory folder, parent;
    vf_temporary lock;
    vf_h5 *h5;
    vf_temporary h5_file;
};

static const vf_output *output_for(int step)
{
    return step ? &vf_field_outputs[step < 0 ? VF_BACKWARD : VF_FORWARD] : &vf_picture_output;
}

static const float *field_of(const vf_file_tree *tree, const vf_result *result)
{
    return vf_data_of(result, output_for(tree->settings->step));
}

static void write_frame(vf_file *file, const vf_file_tree *tree, const vf_result *result, int part)
{
    (void)tree, (void)part;
    vf_jpeg_write_picture(file, vf_data_of(result, &vf_picture_output), result->geometry.size);
}

static void write_jpg(vf_file *file, const vf_file_tree *tree, const vf_result *result, int part)
{
    const vf_size size = result->geometry.size;
    const int64_t clipped =
        vf_jpeg_write_flow(file, field_of(tree, result), size, part, tree->settings->bound);
    vf_clipping_add(tree->clipping, clipped, vf_area(size));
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
static vf_name name_of(const vf_file_tree *tree, int64_t index, int part)
{
    const int step = tree->settings->step;
    vf_name name;
    snprintf(name.text, sizeof name.text, "%s%s_%05lld%s", tree->series->parts[part], tree->infix,
             (long long)(step < 0 ? index - step : index), tree->series->extension);
    return name;
}

/* One frame's files, from encoding until they are committed. */
typedef struct {
    vf_temporary parts[2];
} frame_files;

static void discard_files(vf_sink *sink, void *work)
{
    (void)sink;
    frame_files *files = work;
    vf_temporary_discard(&files->parts[0]);
    vf_temporary_discard(&files->parts[1]);
    free(files);
}

static vf_status encode_files(vf_sink *sink, const vf_result *result, void **work, vf_error *err)
{
    const vf_file_tree *tree = (vf_file_tree *)sink;
    if (tree->settings->step && !result->has_pair)
        return VF_OK;
    frame_files *files = calloc(1, sizeof *files);
    if (!files)
        return vf_fail_memory(err);
    vf_status status = VF_OK;
    for (int part = 0; status == VF_OK && tree->series->parts[part]; part++) {
        const vf_name name = name_of(tree, result->index, part);
        files->parts[part] = vf_temporary_open(&tree->folder, name.text);
        tree->series->write(&files->parts[part].file, tree, result, part);
        status = vf_temporary_close(&files->parts[part], err);
    }
    if (status == VF_OK)
        *work = files;
    else
        discard_files(sink, files);
    return status;
}

static vf_status commit_files(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)result;
    const vf_file_tree *tree = (vf_file_tree *)sink;
    frame_files *files = work;
    if (!files)
        return VF_OK;
    vf_status status = VF_OK;
    for (int part = 0; status == VF_OK && tree->series->parts[part]; part++) {
        status = vf_temporary_publish(&files->parts[part], false, err);
        tree->written->files += status == VF_OK;
        tree->written->bytes += status == VF_OK ? files->parts[part].file.offset : 0;
    }
    discard_files(sink, files);
    return status;
}

static vf_status h5_status(const vf_file_tree *tree, int error, vf_error *err)
{
    return vf_directory_status(&tree->parent, tree->h5_file.name.text, error, err);
}

static vf_status commit_datasets(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    const vf_file_tree *tree = (vf_file_tree *)sink;
    int error = 0;
    for (int part = 0; !error && result->has_pair && tree->series->parts[part]; part++) {
        const vf_name name = name_of(tree, result->index, part);
        error = vf_hdf5->add(tree->h5, name.text, field_of(tree, result) + part);
    }
    return h5_status(tree, error, err);
}

vf_path vf_file_tree_folder(const vf_file_tree_settings *settings, const char *folder)
{
    return vf_path_in(settings->root, folder);
}

/* Each series has a lock of its own, so one process may write frames while another writes flow. */
static vf_name lock_of(const vf_file_tree *tree)
{
    vf_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s.lock", tree->series->parts[0], tree->infix,
             tree->series->extension);
    return name;
}

static vf_status open_h5(vf_file_tree *tree, const char *stem, vf_size size, vf_error *err)
{
    tree->parent_path = vf_path_parent(tree->path.text);
    VF_TRY(vf_directory_open(&tree->parent, tree->parent_path.text, err));
    vf_name *name = &tree->h5_file.name;
    if (snprintf(name->text, sizeof name->text, "%s%s.h5", stem, tree->infix) > NAME_MAX)
        return h5_status(tree, ENAMETOOLONG, err);
    /* The library opens the temporary file again, by its name. */
    tree->h5_file = vf_temporary_open(&tree->parent, name->text);
    VF_TRY(vf_temporary_close(&tree->h5_file, err));
    const vf_name hidden = vf_temporary_name(name->text);
    const vf_path path = vf_directory_path(&tree->parent, hidden.text);
    return h5_status(tree, vf_hdf5->create(path.text, size, &tree->h5), err);
}

static vf_sink sink_for(const series *written, int step)
{
    vf_sink sink = { .commit = commit_datasets };
    if (written->write)
        sink =
            (vf_sink){ .encode = encode_files, .commit = commit_files, .discard = discard_files };
    vf_inputs_add(&sink.inputs, output_for(step), VF_ON_HOST);
    return sink;
}

vf_status vf_file_tree_open(const vf_file_tree_settings *settings, const char *folder, vf_size size,
                            vf_written *written, vf_clipping *clipping, vf_file_tree **opened,
                            vf_error *err)
{
    vf_file_tree *tree = *opened = malloc(sizeof *tree);
    if (!tree)
        return vf_fail_memory(err);
    const int step = settings->step;
    *tree = (vf_file_tree){ .settings = settings,
                            .series = step ? &flows[settings->type] : &frames,
                            .written = written,
                            .clipping = clipping,
                            .path = vf_file_tree_folder(settings, folder),
                            .parent.fd = -1 };
    tree->sink = sink_for(tree->series, step);
    if (step < 0 || step > 1)
        snprintf(tree->infix, sizeof tree->infix, "_%c%d", step < 0 ? 'm' : 'p', abs(step));

    VF_TRY(vf_directory_open(&tree->folder, tree->path.text, err));
    const vf_name lock = lock_of(tree);
    tree->lock = vf_temporary_lock(&tree->folder, lock.text);
    VF_TRY(vf_file_status(tree->path.text, tree->lock.file.error, err));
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
    VF_TRY(vf_temporary_publish(&tree->h5_file, false, err));
    struct stat about;
    if (fstatat(tree->parent.fd, tree->h5_file.name.text, &about, 0) == 0)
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
    vf_temporary_discard(&tree->h5_file);
    vf_temporary_discard(&tree->lock);
    vf_directory_close(&tree->parent);
    vf_directory_close(&tree->folder);
    free(tree);
}
