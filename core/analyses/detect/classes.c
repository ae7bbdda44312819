#include "core/analyses/detect/classes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

bool vf_class_sets_meet(const vf_class_set *a, const vf_class_set *b)
{
    uint64_t shared = 0;
    for (int i = 0; i < VF_MAX_CLASSES / 64; i++)
        shared |= a->words[i] & b->words[i];
    return shared;
}

int vf_network_count(const vf_models *models)
{
    int count = 0;
    for (int m = 0; m < models->count; m++)
        count += models->networks[m] != NULL;
    return count;
}

static int classes_of(const vf_models *models, int model)
{
    return models->networks[model] ? models->networks[model]->classes : 1;
}

int vf_first_class(const vf_models *models, int model)
{
    int first = 0;
    for (int m = 0; m < model; m++)
        first += classes_of(models, m);
    return first;
}

const char *vf_class_label(const vf_models *models, int number)
{
    int m = 0;
    while (number >= classes_of(models, m))
        number -= classes_of(models, m++);
    return models->networks[m] ? models->networks[m]->labels[number].text : models->items[m].label;
}

int vf_class_of(const vf_models *models, const char *label)
{
    for (int i = 0, count = vf_first_class(models, models->count); i < count; i++)
        if (strcmp(vf_class_label(models, i), label) == 0)
            return i;
    return -1;
}

static bool add_label(const vf_models *models, const char *text, size_t length, vf_class_set *set)
{
    bool is_known = false;
    for (int i = 0, count = vf_first_class(models, models->count); i < count; i++) {
        const char *label = vf_class_label(models, i);
        if (strlen(label) == length && memcmp(label, text, length) == 0) {
            vf_class_set_add(set, i);
            is_known = true;
        }
    }
    return is_known;
}

static int comparable(char c)
{
    return c == '_' || c == '-' ? ' ' : tolower((unsigned char)c);
}

/* The label that begins most like a text, or NULL if none has four letters or all its own alike. */
static const char *nearest_label(const vf_models *models, const char *text, int length)
{
    const char *nearest = NULL;
    for (int i = 0, most = 0, count = vf_first_class(models, models->count); i < count; i++) {
        const char *label = vf_class_label(models, i);
        int alike = 0;
        while (alike < length && comparable(label[alike]) == comparable(text[alike]))
            alike++;
        if (alike > most && (alike >= 4 || (!label[alike] && length <= alike + 1)))
            nearest = label, most = alike;
    }
    return nearest;
}

static vf_status refuse(const vf_models *models, const char *option, const char *label, int length,
                        vf_error *err)
{
    enum { SHOWN = 8 };
    const char *nearest = nearest_label(models, label, length);
    char hint[VF_MAX_LABEL + 32] = "";
    if (nearest)
        sprintf(hint, "did you mean '%s'? If not, ", nearest);
    const int count = vf_first_class(models, models->count);
    char known[SHOWN * (VF_MAX_LABEL + 4) + 32] = "";
    int used = 0;
    for (int i = 0; i < vf_min(count, SHOWN); i++)
        used += sprintf(known + used, "%s'%s'", i ? ", " : "", vf_class_label(models, i));
    if (count > SHOWN)
        sprintf(known + used, " and %d more", count - SHOWN);
    return vf_fail(
        err, VF_ERR_USAGE,
        "%s: no model finds '%.*s', only %s; %sadd one with --model: YOLOX finds vehicles "
        "and pets, and MegaDetector wildlife (see NEURAL DETECTORS in 'man vflow')",
        option, vf_min(length, 2 * VF_MAX_LABEL), label, known, hint);
}

vf_status vf_classes_in(const vf_models *models, const char *option, const char *list,
                        vf_class_set *set, vf_error *err)
{
    *set = (vf_class_set){ 0 };
    if (add_label(models, list, strlen(list), set))
        return VF_OK;
    do {
        list += strspn(list, " ");
        const size_t span = strcspn(list, ",");
        size_t length = span;
        while (length && list[length - 1] == ' ')
            length--;
        if (!add_label(models, list, length, set))
            return refuse(models, option, list, (int)length, err);
        list += span;
    } while (*list++);
    return VF_OK;
}
