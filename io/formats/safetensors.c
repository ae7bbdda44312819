#include "io/formats/safetensors.h"

#include <libavutil/intreadwrite.h>
#include <math.h>

#include "core/half.h"

/* Parsed JSON takes many times its size. This is a header of some ten thousand tensors. */
enum { LENGTH_BYTES = 8, MOST_HEADER_BYTES = 1 << 20 };

/* The end of the last tensor's data, by the header. */
static json_int_t promised_bytes(json_t *header)
{
    json_int_t most = 0;
    const char *name;
    json_t *entry;
    json_object_foreach (header, name, entry) {
        const json_t *end = json_array_get(json_object_get(entry, "data_offsets"), 1);
        if (json_integer_value(end) > most)
            most = json_integer_value(end);
    }
    return most;
}

vf_status vf_safetensors_open(vf_document file, vf_safetensors *tensors, vf_error *err)
{
    *tensors = (vf_safetensors){ .file = file };
    if (file.size == 0)
        return vf_refuse(err, file.name, 0, "the file is empty");
    if (file.size <= LENGTH_BYTES || file.text[LENGTH_BYTES] != '{' ||
        AV_RL64(file.text) > UINT32_MAX)
        return vf_refuse(err, file.name, 0, "not a safetensors file");
    const size_t length = (size_t)AV_RL64(file.text);
    if (length > MOST_HEADER_BYTES)
        return vf_refuse(err, file.name, 0, "its header is larger than the limit of 1 MiB");
    if (length > file.size - LENGTH_BYTES)
        return vf_refuse(err, file.name, 0, "the file is cut short, within its header");

    json_error_t fault;
    tensors->header = json_loadb(file.text + LENGTH_BYTES, length, JSON_REJECT_DUPLICATES, &fault);
    if (!tensors->header && json_error_code(&fault) == json_error_out_of_memory)
        return vf_fail_memory(err);
    if (!tensors->header)
        return vf_refuse(err, file.name, 0, "its header is not valid JSON, at byte %d",
                         LENGTH_BYTES + fault.position);
    tensors->data_start = LENGTH_BYTES + length;
    const uint64_t whole = tensors->data_start + (uint64_t)promised_bytes(tensors->header);
    if (whole != file.size)
        return vf_refuse(err, file.name, 0, "the file is %s: it has %zu bytes, in place of %ju",
                         whole > file.size ? "cut short" : "too long", file.size, (uintmax_t)whole);
    return VF_OK;
}

void vf_safetensors_close(vf_safetensors *tensors)
{
    json_decref(tensors->header);
}

const char *vf_safetensors_metadata(const vf_safetensors *tensors, const char *key)
{
    const char *value =
        json_string_value(json_object_get(json_object_get(tensors->header, "__metadata__"), key));
    return value ? value : "";
}

/* The number of elements, or 0 if the shapes differ. */
static json_int_t elements_of(const json_t *stated, const int *shape, int rank)
{
    json_int_t count = json_array_size(stated) == (size_t)rank;
    for (int i = 0; i < rank; i++)
        count *= json_integer_value(json_array_get(stated, (size_t)i)) == shape[i] ? shape[i] : 0;
    return count;
}

vf_status vf_safetensors_read(const vf_safetensors *tensors, const char *name, const int *shape,
                              int rank, float *values, vf_error *err)
{
    const char *file = tensors->file.name, *type;
    json_t *entry = json_object_get(tensors->header, name), *stated;
    json_int_t start, end;
    if (!entry)
        return vf_refuse(err, file, 0, "it lacks the tensor %s", name);
    if (json_unpack(entry, "{ss so s[II!]}", "dtype", &type, "shape", &stated, "data_offsets",
                    &start, &end) != 0)
        return vf_refuse(err, file, 0, "%s needs a dtype, a shape and two data_offsets", name);
    if (strcmp(type, "F16") != 0)
        return vf_refuse(err, file, 0, "%s is not of the type F16", name);
    const json_int_t count = elements_of(stated, shape, rank);
    if (!count)
        return vf_refuse(err, file, 0, "%s has another shape than the network's", name);
    if (start < 0 || end < start || end - start != 2 * count)
        return vf_refuse(err, file, 0, "the data_offsets of %s do not fit its shape", name);

    const char *halves = tensors->file.text + tensors->data_start + start;
    for (json_int_t i = 0; i < count; i++) {
        values[i] = vf_float_of_half(AV_RL16(halves + 2 * i));
        if (!isfinite(values[i]))
            return vf_refuse(err, file, 0, "%s holds a number that is not finite", name);
    }
    return VF_OK;
}
