#include "core/analyses/shots/stills.h"

#include <stdlib.h>
#include <string.h>

#include "core/analyses/picture/picture.h"

static void drop_every_other(vf_stills *stills)
{
    for (int i = 1; i < VF_KEPT_STILLS / 2; i++) {
        const struct vf_kept_still dropped = stills->kept[i];
        stills->kept[i] = stills->kept[2 * i];
        stills->kept[2 * i] = dropped;
    }
    stills->count = VF_KEPT_STILLS / 2;
    stills->halvings++;
}

vf_status vf_stills_offer(vf_stills *stills, const vf_result *result, vf_error *err)
{
    if (stills->count && (result->index - stills->kept[0].index) % (1LL << stills->halvings))
        return VF_OK;
    if (stills->count == VF_KEPT_STILLS)
        drop_every_other(stills);
    const vf_value picture = vf_value_of(result, &vf_picture_output);
    struct vf_kept_still *kept = &stills->kept[stills->count];
    if (!kept->rgb && !(kept->rgb = malloc(picture.bytes)))
        return vf_fail_memory(err);
    memcpy(kept->rgb, picture.data, picture.bytes);
    kept->index = result->index;
    stills->count++;
    return VF_OK;
}

const uint8_t *vf_stills_take(vf_stills *stills, int64_t index)
{
    const struct vf_kept_still *nearest = stills->kept;
    for (int i = 1; i < stills->count; i++)
        if (llabs(stills->kept[i].index - index) < llabs(nearest->index - index))
            nearest = &stills->kept[i];
    stills->count = stills->halvings = 0;
    return nearest->rgb;
}

void vf_stills_free(vf_stills *stills)
{
    for (int i = 0; i < VF_KEPT_STILLS; i++)
        free(stills->kept[i].rgb);
}
