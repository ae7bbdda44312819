#include "core/train/mining.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/overlap.h"
#include "core/train/augment.h"
#include "core/train/random.h"
#include "core/train/window.h"

/* The heights of an object's parts, as shares of its own, and how much of a part lies within it. */
static const float least_part = 0.3F, largest_part = 0.6F, least_inside = 0.7F;

typedef struct {
    float priority;
    uint64_t id; /* breaks ties, so that the order of the images does not matter */
    int row;
} mined_window;

typedef struct {
    const vf_model *model;
    const vf_images *images;
    vf_mining_settings settings;
    pthread_mutex_t lock;
    vf_samples rows;
    mined_window *heap; /* of the best so far, with the worst on top */
    _Atomic float worst;
} miner;

static bool is_worse(mined_window a, mined_window b)
{
    return a.priority < b.priority || (a.priority == b.priority && a.id < b.id);
}

static void replace_worst(miner *m, mined_window better)
{
    int at = 0;
    for (int child = 1; child < m->settings.wanted; at = child, child = 2 * at + 1) {
        child += child + 1 < m->settings.wanted && is_worse(m->heap[child + 1], m->heap[child]);
        if (!is_worse(m->heap[child], better))
            break;
        m->heap[at] = m->heap[child];
    }
    m->heap[at] = better;
    m->worst = m->heap[0].priority;
}

static bool is_peak(const float *scores, vf_size size, int x, int y)
{
    for (int j = vf_max(y - 1, 0); j <= vf_min(y + 1, size.height - 1); j++)
        for (int i = vf_max(x - 1, 0); i <= vf_min(x + 1, size.width - 1); i++)
            if (scores[j * size.width + i] > scores[y * size.width + x])
                return false;
    return true;
}

/* Of one labelled object, without being most of another. */
static bool is_part(vf_box window, const vf_labelled *image)
{
    bool inside = false;
    for (const vf_box *box = image->boxes; box < image->boxes + image->box_count; box++) {
        if (vf_box_iou(window, *box) > largest_part * largest_part)
            return false;
        inside |= vf_box_intersection(window, *box) >= least_inside * window.width * window.height;
    }
    return inside;
}

static void mine_scale(miner *m, vf_train_detector *detector, int index, const vf_labelled *image,
                       uint64_t seed)
{
    const vf_scale *scale =
        vf_search_pass(&detector->search, detector->be, index, detector->scores).on_host;
    const float *scores = detector->scores + scale->first_window;
    for (size_t i = 0; i < vf_area(scale->windows); i++) {
        if (scores[i] == VF_NO_SCORE)
            continue;
        const int x = (int)(i % (size_t)scale->windows.width),
                  y = (int)(i / (size_t)scale->windows.width);
        const uint64_t id = vf_seed_for(seed, scale->first_window + i);
        mined_window found = { m->settings.at_random ? (float)id : scores[i], id, 0 };
        if (found.priority < m->worst ||
            !(m->settings.at_random || is_peak(scores, scale->windows, x, y)))
            continue;
        if (m->settings.parts && !is_part(vf_search_box(&detector->search, index, x, y), image))
            continue;
        pthread_mutex_lock(&m->lock);
        if (is_worse(m->heap[0], found)) {
            found.row = m->heap[0].row;
            vf_sample_take(vf_sample_at(&m->rows, found.row), &detector->search, scale, x, y);
            replace_worst(m, found);
        }
        pthread_mutex_unlock(&m->lock);
    }
}

static void flip(vf_byte_planes frame)
{
    for (int plane = 0; plane < VF_COLOUR_PLANES; plane++) {
        for (int y = 0; y < frame.height; y++) {
            uint8_t *left = vf_byte_row(frame, plane, y), *right = left + frame.width - 1;
            for (; left < right; left++, right--) {
                const uint8_t swapped = *left;
                *left = *right;
                *right = swapped;
            }
        }
    }
}

static vf_search_range background_range(const miner *m, uint64_t *seed)
{
    /* A coarse step covers as much ground for less; random windows need hardly any. */
    const double step = 1 + vf_random(seed, 1, 1.5) * (m->settings.at_random ? 0.4 : 0.1);
    /* Enlarged scales cost the most and show the least, so each image gets only some of them. */
    const double least = vf_least_training_height(m->model);
    const double enlargement = fmax(m->model->object.height / least, 1);
    const double power = m->settings.at_random ? 0 : vf_random(seed, 0, 1);
    return (vf_search_range){ least * pow(enlargement, power), .step = step };
}

/* Suits one of the image's objects, which bounds the scales where their sizes differ widely. */
static vf_search_range parts_range(const miner *m, const vf_labelled *image, uint64_t *seed)
{
    const double height = image->boxes[vf_random_below(seed, image->box_count)].height;
    const double least = fmax(least_part * height, m->model->min_height);
    return (vf_search_range){ least, fmax(largest_part * height, least),
                              .step = vf_random(seed, 1.15, 1.25) };
}

static vf_status mine_image(void *user, vf_train_detector *detector, int index,
                            vf_byte_planes frame, vf_error *err)
{
    miner *m = user;
    const vf_labelled *image = &m->images->items[index];
    if (m->settings.parts && !image->box_count)
        return VF_OK;
    uint64_t seed = vf_seed_for(m->settings.seed, (uint64_t)index);
    if (!m->settings.parts && vf_random_below(&seed, 2))
        flip(frame);
    if (m->settings.augment && vf_random_below(&seed, 2))
        vf_augment(frame, &seed);
    vf_maybe_drop_colour(frame, &seed);
    const vf_search_range range =
        m->settings.parts ? parts_range(m, image, &seed) : background_range(m, &seed);
    VF_TRY(vf_train_detector_begin(detector, m->model, frame, range, err));
    for (int i = 0; i < detector->search.scale_count; i++)
        mine_scale(m, detector, i, image, seed);
    return VF_OK;
}

static int by_priority(const void *a, const void *b)
{
    return is_worse(*(const mined_window *)a, *(const mined_window *)b) -
           is_worse(*(const mined_window *)b, *(const mined_window *)a);
}

static vf_status keep_candidates(miner *m, vf_samples *samples, vf_error *err)
{
    VF_TRY(vf_samples_reserve(samples, m->settings.wanted, err));
    qsort(m->heap, (size_t)m->settings.wanted, sizeof *m->heap, by_priority);
    for (int i = 0; i < m->settings.wanted && m->heap[i].priority != VF_NO_SCORE; i++)
        memcpy(vf_sample_at(samples, samples->count++), vf_sample_at(&m->rows, m->heap[i].row),
               samples->row_bytes);
    return VF_OK;
}

vf_status vf_mine(const vf_model *model, const vf_images *images, vf_mining_settings settings,
                  const vf_train_context *context, vf_samples *samples, vf_error *err)
{
    miner m = { model,
                images,
                settings,
                PTHREAD_MUTEX_INITIALIZER,
                vf_samples_for(model),
                calloc((size_t)settings.wanted, sizeof *m.heap),
                VF_NO_SCORE };
    if (!m.heap)
        return vf_fail_memory(err);
    for (int i = 0; i < settings.wanted; i++)
        m.heap[i] = (mined_window){ VF_NO_SCORE, 0, i };
    vf_status status = vf_samples_reserve(&m.rows, settings.wanted, err);
    if (status == VF_OK)
        status = vf_visit_images(images,
                                 settings.at_random ? "taking negatives" : "mining hard negatives",
                                 context, mine_image, &m, err);
    if (status == VF_OK)
        status = keep_candidates(&m, samples, err);
    free(m.rows.rows);
    free(m.heap);
    return status;
}
