#include "core/analyses/events/labels.h"

#include "core/analyses/detect/detect.h"
#include "core/analyses/motion/motion.h"

/* A box is sampled at a grid of points, whatever its size. */
enum {
    SIDE = 20,
    LEAST_MOVING = SIDE * SIDE / 5,
    LEAST_IN_REGION = SIDE * SIDE / 20,
};

static bool moves_at(const vf_result *result, vf_point point)
{
    const vf_size size = result->geometry.size;
    const int x = vf_clamp((int)point.x, 0, size.width - 1);
    const int y = vf_clamp((int)point.y, 0, size.height - 1);
    return vf_motion_mask_at(vf_data_of(result, &vf_motion_mask_output), size.width, x, y);
}

static bool holds(const vf_polygon *polygon, vf_point p)
{
    bool inside = false;
    for (int i = 0; i < polygon->count; i++) {
        const vf_point a = polygon->points[i], b = polygon->points[(i + 1) % polygon->count];
        if ((a.y <= p.y) != (b.y <= p.y))
            inside ^= a.x + (p.y - a.y) * (b.x - a.x) / (b.y - a.y) <= p.x;
    }
    return inside;
}

static bool box_moves(const vf_result *result, vf_box box, const vf_polygon *region)
{
    int moving = 0, in_region = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            const vf_point point = { box.x + box.width * (column + 0.5) / SIDE,
                                     box.y + box.height * (row + 0.5) / SIDE };
            if (!moves_at(result, point))
                continue;
            moving++;
            if (in_region < LEAST_IN_REGION)
                in_region += !region || holds(region, vf_to_source(&result->geometry, point));
        }
    return moving >= LEAST_MOVING && in_region >= LEAST_IN_REGION;
}

vf_class_set vf_labels_moving(const vf_result *result, const vf_settings *settings, int region)
{
    const vf_polygon *polygon = settings->regions.count ? &settings->regions.items[region] : NULL;
    const vf_models *models = &VF_SETTINGS_OF(settings, detect)->models;
    vf_class_set labels = { 0 };
    const vf_value detections = vf_value_of(result, &vf_detections_output);
    for (size_t i = 0; i < detections.count; i++) {
        const vf_detection *detection = (const vf_detection *)detections.data + i;
        const int label = vf_class_of(models, detection->label);
        if (!vf_class_set_has(&labels, label) && box_moves(result, detection->box, polygon))
            vf_class_set_add(&labels, label);
    }
    return labels;
}
