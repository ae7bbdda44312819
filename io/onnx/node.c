#include "io/onnx/node.h"

#include <string.h>

#include "core/half.h"

enum { LARGEST = 1 << 30 };

const Onnx__AttributeProto *vf_attribute(const vf_onnx_node *n, const char *name)
{
    for (size_t i = 0; name && i < n->proto->n_attribute; i++)
        if (n->proto->attribute[i]->name && strcmp(n->proto->attribute[i]->name, name) == 0)
            return n->proto->attribute[i];
    return NULL;
}

static int64_t limited(double value)
{
    return (int64_t)fmin(fmax(value, -LARGEST), LARGEST);
}

int64_t vf_integer_attribute(const vf_onnx_node *n, const char *name, int64_t otherwise)
{
    const Onnx__AttributeProto *attribute = vf_attribute(n, name);
    return attribute ? limited((double)attribute->i) : otherwise;
}

bool vf_attribute_is(const vf_onnx_node *n, const char *name, const char *text, const char *usual)
{
    const Onnx__AttributeProto *a = vf_attribute(n, name);
    return a ? a->s.len == strlen(text) && memcmp(a->s.data, text, a->s.len) == 0
             : strcmp(text, usual) == 0;
}

vf_status vf_node_integers(const vf_builder *b, const vf_onnx_node *n, const char *name, int input,
                           vf_integers *list)
{
    const Onnx__AttributeProto *attribute = vf_attribute(n, name);
    const vf_onnx_view *view = input >= 0 && n->in[input].storage ? &n->in[input] : NULL;
    VF_REQUIRE(b, !view || vf_view_is(b, view, VF_STORAGE_CONSTANT),
               "its shape depends on the picture");
    const int64_t count = view        ? vf_view_elements(view)
                          : attribute ? (int64_t)attribute->n_ints
                                      : 0;
    VF_REQUIRE(b, count <= VF_ONNX_MAX_LIST, "a list has more than %d numbers", VF_ONNX_MAX_LIST);
    *list = (vf_integers){ .count = (int)count };
    for (int i = 0; i < count; i++)
        list->at[i] = limited(view ? *vf_view_at(b, view, i) : (double)attribute->ints[i]);
    return VF_OK;
}

vf_status vf_resolve_axis(const vf_builder *b, int64_t axis, int rank, int *resolved)
{
    *resolved = (int)(axis < 0 ? axis + rank : axis);
    VF_REQUIRE(b, axis >= -rank && axis < rank, "there is no axis %lld", (long long)axis);
    return VF_OK;
}

/* The bytes of one raw value, or 0 for a type that no detector has. */
static size_t raw_bytes(int type)
{
    switch (type) {
    case ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT16:
        return 2;
    case ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT:
    case ONNX__TENSOR_PROTO__DATA_TYPE__INT32:
        return 4;
    case ONNX__TENSOR_PROTO__DATA_TYPE__INT64:
        return 8;
    default:
        return 0;
    }
}

static float value_at(const Onnx__TensorProto *t, size_t i)
{
    const void *raw = t->raw_data.len ? t->raw_data.data : NULL;
    switch (t->data_type) {
    case ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT16:
        return vf_float_of_half(raw ? ((const uint16_t *)raw)[i] : (uint16_t)t->int32_data[i]);
    case ONNX__TENSOR_PROTO__DATA_TYPE__INT32:
        return (float)(raw ? (const int32_t *)raw : t->int32_data)[i];
    default:
        return (float)(raw ? (const int64_t *)raw : t->int64_data)[i];
    }
}

vf_status vf_read_tensor(vf_builder *b, const Onnx__TensorProto *t, vf_onnx_view *view)
{
    VF_REQUIRE(b, t->data_location != ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL,
               "its weights are in another file; save the model without external data");
    const size_t bytes = raw_bytes(t->data_type);
    VF_REQUIRE(b, bytes,
               "a tensor has ONNX's data type %d; export the model in float32 or float16, "
               "without quantising it",
               t->data_type);
    VF_REQUIRE(b, t->n_dims <= VF_YOLO_AXES, "a tensor has more than %d axes", VF_YOLO_AXES);
    const bool is_float = t->data_type == ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT;
    *view = (vf_onnx_view){ .rank = (int)t->n_dims, .is_integer = !is_float && bytes > 2 };
    for (int i = 0; i < view->rank; i++)
        view->sizes[i] = t->dims[i];
    VF_TRY(vf_view_check(b, view));
    const size_t count = (size_t)vf_view_elements(view);
    const size_t listed = is_float     ? t->n_float_data
                          : bytes == 8 ? t->n_int64_data
                                       : t->n_int32_data;
    VF_REQUIRE(b, t->raw_data.len ? t->raw_data.len == count * bytes : listed == count,
               "a tensor's values do not match its shape");
    if (is_float)
        return vf_new_constant(b, view, true,
                               t->raw_data.len ? (float *)t->raw_data.data : t->float_data);
    VF_TRY(vf_new_constant(b, view, true, NULL));
    for (size_t i = 0; i < count; i++)
        b->storages[view->storage].values[i] = value_at(t, i);
    return VF_OK;
}
