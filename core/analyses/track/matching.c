#include "core/analyses/track/matching.h"

size_t vf_add_object(vf_matching *t, vf_bounds box, const vf_object *parent)
{
    vf_object *o = &t->objects[t->count];
    *o = vf_object_at(box);
    o->track.serial = ++t->last_serial;
    o->track.parent = parent ? parent->track.serial : 0;
    for (int a = 0; parent && a < VF_AXES; a++)
        o->velocity[a] = parent->velocity[a];
    t->matches[t->count] = (vf_match){ .expected = box };
    return t->count++;
}

const vf_object *vf_parent_of(const vf_matching *t, vf_bounds box)
{
    for (size_t i = 0; i < t->count; i++)
        if (t->objects[i].age > 0 && !vf_object_is_scenery(&t->objects[i]) &&
            vf_bounds_inside(box, t->objects[i].box) > 0.5F)
            return &t->objects[i];
    return NULL;
}

vf_pair vf_pair_of(const vf_matching *t, size_t i, const vf_matched_blob *other)
{
    float heading[VF_AXES];
    vf_object_heading(&t->objects[i], heading);
    return vf_pair_in(t->matches[i].blob->source, other ? other->source : NULL, heading);
}
