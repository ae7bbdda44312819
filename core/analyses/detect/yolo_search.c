#include "core/analyses/detect/yolo_search.h"

#include <string.h>

#include "core/analyses/detect/box_grid.h"
#include "core/analyses/detect/overlap.h"

/* Larger passes are no faster, and the CPU's would leave its caches. */
enum { MAX_GPU_IMAGES = 32, MAX_CPU_IMAGES = 8 };

void vf_yolo_search_plan(vf_yolo_search *search, vf_yolo_network *network, double pixel_aspect,
                         int batch, vf_arena *arena)
{
    search->network = network;
    search->pixel_aspect = pixel_aspect;
    search->images = vf_min(batch, arena->host_is_device ? MAX_CPU_IMAGES : MAX_GPU_IMAGES);
    vf_nn_pass pass = vf_nn_trace(&search->plan, search->images, arena);
    vf_yolo_input(network, &pass);
    vf_yolo_forward(network, NULL, &pass);
    search->memory = vf_arena_device(arena, vf_nn_place(&search->plan));
    if (!arena->host_is_device)
        search->weights = vf_arena_mirror(arena, vf_yolo_packed_bytes(network, false));
}

vf_status vf_yolo_search_start(vf_yolo_search *search, vf_backend *be, vf_error *err)
{
    search->packed = vf_yolo_packed(search->network, be->host_is_device);
    if (!search->packed)
        return vf_fail_memory(err);
    if (be->host_is_device)
        return VF_OK;
    const size_t bytes = vf_yolo_packed_bytes(search->network, false);
    memcpy(search->weights.host, search->packed, bytes);
    be->ops->upload(be, search->weights, bytes);
    search->packed = search->weights.device;
    return VF_OK;
}

/* Where a part lies in the network's picture. YOLOX rounds down and keeps to the top left, and
 * Ultralytics rounds and centres. */
static vf_rect letterboxed(const vf_yolo_search *search, vf_rect part)
{
    const vf_size size = search->network->size;
    const bool centres = search->network->family != VF_YOLOX;
    const double width = part.width * search->pixel_aspect, rounding = centres ? 0.5 : 1e-6;
    const double ratio = fmin(size.width / width, (double)size.height / part.height);
    vf_rect to = { 0, 0, vf_clamp((int)(width * ratio + rounding), 1, size.width),
                   vf_clamp((int)(part.height * ratio + rounding), 1, size.height) };
    if (centres)
        to.x = (size.width - to.width) / 2, to.y = (size.height - to.height) / 2;
    return to;
}

void vf_yolo_search_run(const vf_yolo_search *search, vf_backend *be,
                        const vf_yolo_picture *pictures, int count, vf_yolo_prediction *out)
{
    const vf_yolo_network *network = search->network;
    const bool is_yolox = network->family == VF_YOLOX;
    for (int first = 0; first < count; first += search->images) {
        const int images = vf_min(search->images, count - first);
        vf_nn_pass pass = vf_nn_begin(&search->plan, search->memory, be, images);
        const vf_nn_tensor input = vf_yolo_input(network, &pass);
        for (int i = 0; i < images; i++) {
            const vf_yolo_picture *p = &pictures[first + i];
            be->yolo->letterbox(be, &(vf_yolo_letterbox){ p->frame, p->part,
                                                          letterboxed(search, p->part), is_yolox,
                                                          is_yolox ? 1 : 1.0F / 255, input, i });
        }
        const vf_yolo_array output = vf_yolo_forward(network, search->packed, &pass);
        be->yolo->classify(
            be, &(vf_yolo_classification){ output, network->rows, network->classes,
                                           network->family != VF_YOLOV8,
                                           out + (size_t)first * (size_t)network->rows, images });
    }
}

vf_rect vf_yolo_part_around(const vf_yolo_search *search, vf_rect moving, vf_size frame)
{
    const double margin = 1.5; /* for the parts of a thing that keep still */
    const vf_size size = search->network->size;
    const double width = size.width / search->pixel_aspect;
    const double zoom =
        fmax(1, margin * fmax(moving.width / width, (double)moving.height / size.height));
    vf_rect part = { .width = (int)fmin(ceil(zoom * width), frame.width),
                     .height = (int)fmin(ceil(zoom * size.height), frame.height) };
    part.x = vf_clamp(moving.x + (moving.width - part.width) / 2, 0, frame.width - part.width);
    part.y = vf_clamp(moving.y + (moving.height - part.height) / 2, 0, frame.height - part.height);
    return part;
}

/* In the network's picture. */
static vf_box box_of(const vf_yolo_network *network, const float *v, int row)
{
    vf_box box = { v[0], v[1], v[2], v[3] };
    for (int stride = network->first_stride; stride && stride <= network->last_stride;
         stride *= 2) {
        const int columns = network->size.width / stride;
        const int cells = columns * (network->size.height / stride);
        if (row < cells) {
            const int x = row % columns, y = row / columns;
            const float s = (float)stride;
            box = (vf_box){ (v[0] + (float)x) * s, (v[1] + (float)y) * s, expf(v[2]) * s,
                            expf(v[3]) * s };
            break;
        }
        row -= cells;
    }
    return (vf_box){ box.x - box.width / 2, box.y - box.height / 2, box.width, box.height };
}

static float in_frame(float at, int to, int to_length, int from, int from_length)
{
    const float scaled = (at - (float)to) * (float)from_length / (float)to_length;
    return (float)from + vf_clampf(scaled, 0, (float)from_length);
}

typedef struct {
    const vf_detection *kept, *judged;
    float iou;
} suppression;

static bool hides(void *context, size_t number)
{
    const suppression *s = context;
    return s->kept[number].model == s->judged->model &&
           vf_box_iou(s->kept[number].box, s->judged->box) > s->iou;
}

static vf_status suppress(vf_detections *list, float iou, vf_error *err)
{
    vf_box_grid *grid = vf_box_grid_open(list);
    if (!grid)
        return vf_fail_memory(err);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const vf_detection one = list->items[i];
        if (vf_box_grid_visit_intersecting(grid, one.box, hides,
                                           &(suppression){ list->items, &one, iou }))
            continue;
        list->items[kept++] = one;
        vf_box_grid_add(grid, one.box);
    }
    list->count = kept;
    vf_box_grid_close(grid);
    return VF_OK;
}

vf_status vf_yolo_pick(const vf_yolo_search *search, const vf_yolo_prediction *predictions,
                       vf_rect part, float least, float iou, vf_detections *found, vf_error *err)
{
    const vf_rect to = letterboxed(search, part);
    for (int row = 0; row < search->network->rows; row++) {
        const vf_yolo_prediction *p = &predictions[row];
        if (!(p->score >= least))
            continue;
        const vf_box b = box_of(search->network, p->box, row);
        if (!isfinite(b.x + b.y + b.width + b.height + p->score))
            continue;
        const float left = in_frame(b.x, to.x, to.width, part.x, part.width);
        const float top = in_frame(b.y, to.y, to.height, part.y, part.height);
        const vf_box box = { left, top,
                             in_frame(b.x + b.width, to.x, to.width, part.x, part.width) - left,
                             in_frame(b.y + b.height, to.y, to.height, part.y, part.height) - top };
        if (box.width >= 1 && box.height >= 1)
            VF_TRY(vf_detections_add(found, (vf_detection){ box, p->score, .model = p->best_class },
                                     err));
    }
    vf_detections_sort(found);
    return found->count && iou < 1 ? suppress(found, iou, err) : VF_OK;
}
