#include <stdlib.h>

#include "io/labels/annotations.h"
#include "io/listing/names.h"
#include "io/listing/search.h"
#include "io/path.h"

/* A job with inputs is a folder of images. The others are videos, or could not be read. */
static vf_status take_job(vf_sheet *sheet, const vf_listed_job *job, vf_error *err)
{
    if (job->error && vf_media_by_name(job->name) != VF_MEDIA_VIDEO)
        return vf_refuse(err, job->name, 0, "%s", job->error);
    int index;
    for (int i = 0; i < job->input_count; i++)
        VF_TRY(vf_sheet_mention(sheet, job->inputs[i], (vf_spot){ 0 }, &index, err));
    return VF_OK;
}

static int compare_names(const void *a, const void *b)
{
    return vf_natural_order(((const vf_sheet_image *)a)->name, ((const vf_sheet_image *)b)->name);
}

vf_status vf_sheet_folder(const char *folder, vf_sheet *sheet, vf_error *err)
{
    static const char nowhere[] = "";
    vf_found found = { 0 };
    vf_status status =
        vf_search_directory(&found, folder, (vf_folder_spec){ nowhere, nowhere, 0 }, err);
    for (int i = 0; status == VF_OK && i < found.count; i++)
        status = take_job(sheet, &found.jobs[i].job, err);
    vf_found_free(&found);
    VF_TRY(status);
    if (!sheet->count)
        return vf_refuse(err, folder, 0, "the folder holds no images");
    qsort(sheet->images, (size_t)sheet->count, sizeof *sheet->images, compare_names);
    return VF_OK;
}
