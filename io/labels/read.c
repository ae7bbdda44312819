#include "io/labels/read.h"

#include <dirent.h>
#include <libavutil/avstring.h>

#include "io/file.h"
#include "io/labels/locate.h"
#include "io/labels/yolo.h"
#include "io/name.h"

/* COCO's own training set takes about 450. */
enum { MAX_MEBIBYTES = 512 };

/* Label files. */

static vf_status parse_file(const char *path, const char *category, vf_annotations *labels,
                            vf_error *err)
{
    vf_document document;
    vf_status status = vf_document_load(path, MAX_MEBIBYTES, &document, err);
    if (status == VF_OK)
        status = vf_annotations_parse(document, category, labels, err);
    vf_document_free(&document);
    return status;
}

/* COCO's and CVAT's files lie in annotations/, beside the folders of the images. */
static vf_status read_file(const vf_labels_request *request, vf_annotations *labels, vf_error *err)
{
    const char *path = request->path;
    VF_TRY(parse_file(path, request->category, labels, err));
    if (request->images)
        return vf_locate_images(labels, request->images, request->images, err);
    vf_path folder, searched;
    const int length = (int)(vf_path_last(path) - path), suffix = strlen("annotations/");
    snprintf(folder.text, sizeof folder.text, "%.*s", length, path);
    const bool in_annotations = length >= suffix &&
                                av_stristart(path + length - suffix, "annotations/", NULL) &&
                                (length == suffix || path[length - suffix - 1] == '/');
    snprintf(searched.text, sizeof searched.text, "%.*s", length - (in_annotations ? suffix : 0),
             path);
    return vf_locate_images(labels, folder.text, searched.text, err);
}

/* Folders. */

static bool file_contains(const char *path, const char *words)
{
    vf_document document;
    const bool contains = vf_document_load(path, 16, &document, &(vf_error){ 0 }) == VF_OK &&
                          strstr(document.text, words);
    vf_document_free(&document);
    return contains;
}

static vf_status refuse_other_sidecars(const char *image, vf_error *err)
{
    static const struct {
        const char *extension, *words, *format;
    } others[] = { { ".xml", "<bndbox>", "Pascal VOC" }, { ".json", "\"shapes\"", "LabelMe" } };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        vf_path path;
        snprintf(path.text, sizeof path.text, "%.*s%s", (int)(vf_path_extension(image) - image),
                 image, others[i].extension);
        if (file_contains(path.text, others[i].words))
            return vf_refuse(err, path.text, 0,
                             "%s labels are not read; export them as YOLO, COCO or CSV",
                             others[i].format);
    }
    return VF_OK;
}

static bool is_label_file(const char *path)
{
    vf_annotations labels = { 0 };
    if (av_match_name(vf_path_extension(path), ".csv,.json"))
        (void)!parse_file(path, NULL, &labels, &(vf_error){ 0 });
    const bool has_boxes = labels.box_count > 0;
    vf_annotations_free(&labels);
    return has_boxes;
}

/* Refuses a folder of crops that has labels, since whole scenes would be learnt as the objects. */
static vf_status refuse_labelled_scenes(const char *folder, const vf_annotations *labels,
                                        vf_error *err)
{
    for (int i = 0; i < labels->count; i++)
        VF_TRY(refuse_other_sidecars(labels->images[i].name, err));
    DIR *directory = opendir(folder);
    vf_status status = VF_OK;
    for (const struct dirent *entry;
         directory && status == VF_OK && (entry = readdir(directory));) {
        const vf_path path = vf_path_in(folder, entry->d_name);
        if (is_label_file(path.text))
            status =
                vf_refuse(err, folder, 0,
                          "the images have labels; give %s, or --box if they are crops", path.text);
    }
    if (directory)
        closedir(directory);
    return status;
}

/* A folder without images may hold the YOLO files for those in another. */
static vf_status read_folder(const vf_labels_request *request, vf_annotations *labels,
                             bool *are_crops, vf_error *err)
{
    const char *path = request->path, *images = path;
    const vf_path parallel = vf_replace_folder(path, "labels", "images");
    VF_TRY(vf_annotations_init(labels, NULL, request->category, err));
    vf_status status = vf_read_image_folder(path, labels, err);
    if (status == VF_ERR_INPUT && !labels->count &&
        (request->images || vf_is_directory(parallel.text))) {
        images = request->images ? request->images : parallel.text;
        status = vf_read_image_folder(images, labels, err);
    }
    VF_TRY(status);
    bool is_yolo;
    VF_TRY(vf_read_yolo_labels(labels, images, images == path ? NULL : path, &is_yolo, err));
    VF_TRY(vf_categories_check(labels, path, err));
    if (!is_yolo && images != path)
        return vf_refuse(err, path, 0,
                         "the folder holds no images, nor YOLO labels for those in %s", images);
    *are_crops = !is_yolo;
    return is_yolo || request->box.width ? VF_OK : refuse_labelled_scenes(path, labels, err);
}

vf_status vf_labels_read(const vf_labels_request *request, vf_annotations *labels, bool *are_crops,
                         vf_error *err)
{
    return vf_is_directory(request->path) ? read_folder(request, labels, are_crops, err)
                                          : read_file(request, labels, err);
}
