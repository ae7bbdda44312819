#include "core/train/predict.h"

#include "core/analyses/detect/pick.h"
#include "core/settings.h"
#include "core/train/detector.h"

typedef struct {
    const vf_model *model;
    float threshold;
    vf_detections *found;
} detecting;

static vf_status detect(void *context, vf_train_detector *viewer, int index, vf_byte_planes frame,
                        vf_error *err)
{
    const detecting *d = context;
    VF_TRY(vf_train_detector_begin(viewer, d->model, frame,
                                   (vf_search_range){ .step = VF_DEFAULT_SCALE_STEP }, err));
    for (int i = 0; i < viewer->search.scale_count; i++)
        vf_search_pass(&viewer->search, viewer->be, i, viewer->scores);
    return vf_pick(&viewer->search, 1, viewer->scores, d->threshold, (float)VF_DEFAULT_NMS,
                   &d->found[index], err);
}

vf_status vf_detect_in_images(const vf_model *model, const vf_images *images, float threshold,
                              const vf_train_context *workshop, vf_detections *found, vf_error *err)
{
    return vf_visit_images(images, "testing", workshop, detect,
                           &(detecting){ model, threshold, found }, err);
}
