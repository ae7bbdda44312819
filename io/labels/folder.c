#include <stdlib.h>

#include "io/labels/annotations.h"
#include "io/listing/names.h"
#include "io/listing/search.h"
#include "io/path.h"

/* A job with inputs is a folder of images. The others are videos, or could not be read. */
static vf_status take_job(vf_annotations *labels, const vf_listed_job *job, vf_error *err)
{
    if (job->error && vf_media_by_name(job->name) != VF_MEDIA_VIDEO)
        return vf_refuse(err, job->name, 0, "%s", job->error);
    int index;
    for (int i = 0; i < job->input_count; i++)
        VF_TRY(vf_annotations_add_image(labels, job->inputs[i], (vf_source_location){ 0 }, &index,
                                        err));
    return VF_OK;
}

static int compare_names(const void *a, const void *b)
{
    return vf_natural_order(((const vf_annotated_image *)a)->name,
                            ((const vf_annotated_image *)b)->name);
}

vf_status vf_read_image_folder(const char *folder, vf_annotations *labels, vf_error *err)
{
    static const char empty[] = "";
    vf_listing_builder builder = { 0 };
    vf_status status =
        vf_search_directory(&builder, folder, (vf_folder_spec){ empty, empty, 0 }, err);
    for (int i = 0; status == VF_OK && i < builder.count; i++)
        status = take_job(labels, &builder.jobs[i].job, err);
    vf_builder_free(&builder);
    VF_TRY(status);
    if (!labels->count)
        return vf_refuse(err, folder, 0, "the folder holds no images");
    qsort(labels->images, (size_t)labels->count, sizeof *labels->images, compare_names);
    return VF_OK;
}
