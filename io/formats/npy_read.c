/* The header of a .npy file is a Python dictionary of three keys, in any order. */
#include "io/formats/npy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* NumPy's own limits. */
enum { MAX_HEADER = 10000, MAX_DIMENSIONS = 64 };

typedef struct {
    char type[16]; /* empty for records */
    bool fortran_order;
    int64_t shape[MAX_DIMENSIONS];
    int dimensions;
    const char *shape_text;
    int shape_length;
} array;

/* Steps over white space, and then the word if it is there. */
static bool take(const char **text, const char *word)
{
    *text += strspn(*text, " \t\r\n");
    const bool there = strncmp(*text, word, strlen(word)) == 0;
    *text += there ? strlen(word) : 0;
    return there;
}

static const char *value_of(const char *dictionary, const char *key)
{
    const char *text = strstr(dictionary, key);
    if (!text)
        return "";
    text += strlen(key);
    return (take(&text, "'") || take(&text, "\"")) && take(&text, ":") ? text : "";
}

static bool parse_type(const char *text, array *a)
{
    return take(&text, "[") || sscanf(text, "%*1['\"]%15[][<>|=a-zA-Z0-9]", a->type) == 1;
}

static bool parse_order(const char *text, array *a)
{
    a->fortran_order = take(&text, "True");
    return a->fortran_order || take(&text, "False");
}

static bool parse_shape(const char *text, array *a)
{
    if (!take(&text, "("))
        return false;
    a->shape_text = text - 1;
    while (!take(&text, ")")) {
        char *end;
        errno = 0;
        const int64_t side = strtoll(text, &end, 10);
        if (end == text || errno || side < 0 || a->dimensions == MAX_DIMENSIONS)
            return false;
        a->shape[a->dimensions++] = side;
        text = end;
        take(&text, "L"); /* from Python 2 */
        take(&text, ",");
    }
    a->shape_length = (int)(text - a->shape_text);
    return true;
}

/* Copies the dictionary as a string, and gives the offset of the values. */
static vf_status take_header(const uint8_t *bytes, size_t length, char text[MAX_HEADER + 1],
                             size_t *offset, vf_error *err)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_PREAMBLE = 12 };
    if (length < LONGEST_PREAMBLE)
        return vf_fail_truncated_header(err);
    const int version = bytes[VERSION_AT];
    if (version < 1 || version > 3)
        return vf_fail(err, VF_ERR_INPUT, "a .npy file of version %d; only 1 to 3 are known",
                       version);
    uint32_t size = 0;
    const size_t start = LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof size);
    memcpy(&size, bytes + LENGTH_AT, start - LENGTH_AT);
    if (size > length - start)
        return vf_fail_truncated_header(err);
    if (size > MAX_HEADER)
        return vf_fail(err, VF_ERR_INPUT, "its header is longer than the limit of %d bytes",
                       MAX_HEADER);
    memcpy(text, bytes + start, size);
    text[size] = '\0';
    *offset = start + size;
    return VF_OK;
}

static vf_status take_shape(const array *a, vf_flow_layout *layout, vf_error *err)
{
    const int last = a->dimensions - 1;
    layout->not_flow = (last != 2 && last != 3) || (a->shape[last] != 2 && a->shape[last - 2] != 2);
    if (layout->not_flow)
        return vf_fail(err, VF_ERR_INPUT,
                       "an array of shape %.*s, not flow: that is (H, W, 2), (2, H, W) or a stack "
                       "of either",
                       a->shape_length, a->shape_text);

    size_t steps[4], step = 1;
    for (int i = 0; i <= last; i++) {
        const int axis = a->fortran_order ? i : last - i;
        steps[axis] = step;
        step *= (size_t)a->shape[axis];
    }
    const bool interleaved = a->shape[last] == 2;
    const int part = interleaved ? last : last - 2, y = interleaved ? last - 2 : last - 1;
    layout->count = last == 3 ? (size_t)a->shape[0] : 1;
    layout->step.field = steps[0];
    layout->step.row = steps[y];
    layout->step.pixel = steps[y + 1];
    layout->step.part = steps[part];
    if (!layout->count)
        return vf_fail(err, VF_ERR_INPUT, "a stack of no fields");
    return vf_flow_layout_set_size(layout, a->shape[y + 1], a->shape[y], err);
}

static vf_status take_type(const array *a, vf_flow_layout *layout, vf_error *err)
{
    const char *code = a->type + strspn(a->type, "<>|=");
    if (strcmp(code, "u1") == 0)
        return vf_fail(err, VF_ERR_INPUT,
                       "an array of bytes, which does not say how long its vectors are; "
                       "--flow-dtype f32 or f16 keeps that");
    if (strcmp(code, "f2") != 0 && strcmp(code, "f4") != 0 && strcmp(code, "f8") != 0)
        return vf_fail(err, VF_ERR_INPUT, "an array of %s, not of float16, float32 or float64",
                       *a->type ? a->type : "records");
    layout->value_bytes = (size_t)(code[1] - '0');
    layout->big_endian = *a->type == '>';
    return VF_OK;
}

vf_status vf_npy_inspect(const uint8_t *bytes, size_t length, vf_flow_layout *layout, vf_error *err)
{
    char text[MAX_HEADER + 1] = "";
    size_t offset = 0;
    array a = { 0 };
    VF_TRY(take_header(bytes, length, text, &offset, err));
    if (!parse_type(value_of(text, "descr"), &a) ||
        !parse_order(value_of(text, "fortran_order"), &a) ||
        !parse_shape(value_of(text, "shape"), &a))
        return vf_fail(err, VF_ERR_INPUT, "a damaged .npy file: its header makes no sense");
    VF_TRY(take_shape(&a, layout, err));
    VF_TRY(take_type(&a, layout, err));
    layout->values = bytes + offset;
    return vf_flow_layout_check_length(layout, length - offset, err);
}
