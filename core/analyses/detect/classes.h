/* A run's models, and their classes: one for a HOG model, and any number for a network. Classes are
 * numbered through all the models in order. */
#ifndef VF_CORE_ANALYSES_DETECT_CLASSES_H
#define VF_CORE_ANALYSES_DETECT_CLASSES_H

#include "core/analyses/detect/model.h"
#include "core/analyses/detect/yolo/network.h"

enum { VF_MAX_MODELS = 16 };

/* The program loads the models from the paths. */
typedef struct {
    const char *paths[VF_MAX_MODELS]; /* NULL for the built-in one */
    vf_model items[VF_MAX_MODELS];    /* all zero where there is a network */
    vf_yolo_network *networks[VF_MAX_MODELS];
    int count;
} vf_models;

/* Of up to VF_MAX_CLASSES classes. */
typedef struct {
    uint64_t words[VF_MAX_CLASSES / 64];
} vf_class_set;

static inline bool vf_class_set_has(const vf_class_set *set, int number)
{
    return set->words[number / 64] >> number % 64 & 1;
}

static inline void vf_class_set_add(vf_class_set *set, int number)
{
    set->words[number / 64] |= UINT64_C(1) << number % 64;
}

bool vf_class_sets_meet(const vf_class_set *a, const vf_class_set *b);

int vf_network_count(const vf_models *models);
/* That of model `count` is how many classes there are. */
int vf_first_class(const vf_models *models, int model);
const char *vf_class_label(const vf_models *models, int number);
/* The first class that has this label, or -1. */
int vf_class_of(const vf_models *models, const char *label);

/* The classes of a list of labels, joined by commas. A label that has commas is a list of one. An
 * unknown label fails with VF_ERR_USAGE, and a message that begins with the option. */
vf_status vf_classes_in(const vf_models *models, const char *option, const char *list,
                        vf_class_set *set, vf_error *err);

#endif
