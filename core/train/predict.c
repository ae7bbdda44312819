#include "core/train/predict.h"

#include "core/analyses/detect/detect.h"
#include "core/analyses/detect/pick.h"
#include "core/train/detector.h"

typedef struct {
    const vf_model *model;
    float threshold;
    vf_detections *found;
} prediction;

static vf_status detect(void *user, vf_train_detector *detector, int index, vf_byte_planes frame,
                        vf_error *err)
{
    const prediction *p = user;
    VF_TRY(vf_train_detector_begin(detector, p->model, frame,
                                   (vf_search_range){ .step = VF_DEFAULT_SCALE_STEP }, err));
    for (int i = 0; i < detector->search.scale_count; i++)
        vf_search_pass(&detector->search, detector->be, i, detector->scores);
    return vf_pick(&detector->search, 1, detector->scores, p->threshold, (float)VF_DEFAULT_NMS,
                   &p->found[index], err);
}

vf_status vf_detect_in_images(const vf_model *model, const vf_images *images, float threshold,
                              const vf_train_context *context, vf_detections *found, vf_error *err)
{
    return vf_visit_images(images, "testing", context, detect,
                           &(prediction){ model, threshold, found }, err);
}
