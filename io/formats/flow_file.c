#include "io/formats/flow_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/half.h"
#include "io/document.h"
#include "io/formats/flo.h"
#include "io/formats/kitti.h"
#include "io/formats/npy.h"
#include "io/formats/pfm.h"

/* A file that ends within a signature counts as that format's, cut short. */
static bool has_signature(const vf_flow_file *file, const char *signature)
{
    return memcmp(file->bytes, signature, MIN(file->length, strlen(signature))) == 0;
}

static vf_status inspect(vf_flow_file *file, vf_error *err)
{
    if (!file->length)
        return vf_fail(err, VF_ERR_INPUT, "the file is empty");
    if (has_signature(file, VF_FLO_SIGNATURE))
        return vf_flo_inspect(file->bytes, file->length, &file->layout, err);
    if (has_signature(file, VF_PNG_SIGNATURE))
        return vf_kitti_inspect(file->bytes, file->length, &file->layout, err);
    if (has_signature(file, VF_NPY_SIGNATURE))
        return vf_npy_inspect(file->bytes, file->length, &file->layout, err);
    if (has_signature(file, VF_PFM_SIGNATURE) || has_signature(file, VF_GREY_PFM_SIGNATURE))
        return vf_pfm_inspect(file->bytes, file->length, &file->layout, err);
    return vf_fail(err, VF_ERR_INPUT, "not a .flo, KITTI PNG, .npy or PFM file");
}

static vf_status add_file_name(const vf_flow_file *file, vf_status status, vf_error *err)
{
    return status == VF_ERR_INPUT ? vf_refuse(err, file->name, 0, "%s", err->message) : status;
}

vf_status vf_flow_file_parse(vf_flow_file *file, const char *name, const void *bytes, size_t length,
                             vf_error *err)
{
    *file = (vf_flow_file){ .name = name, .bytes = bytes, .length = length };
    return add_file_name(file, inspect(file, err), err);
}

static double value_at(const vf_flow_layout *layout, size_t index)
{
    union {
        uint8_t bytes[8];
        uint16_t half;
        float single;
        double whole;
    } value = { 0 };
    const size_t size = layout->value_bytes;
    const uint8_t *bytes = layout->values + index * size;
    if (size == sizeof(float) && !layout->big_endian) /* the usual case, in one load */
        memcpy(&value.single, bytes, sizeof(float));
    else
        for (size_t i = 0; i < size; i++)
            value.bytes[i] = bytes[layout->big_endian ? size - 1 - i : i];
    return size == sizeof(float)    ? value.single
           : size == sizeof(double) ? value.whole
                                    : vf_float_of_half(value.half);
}

static void unpack_field(const vf_flow_layout *layout, size_t index, vf_vector *out)
{
    const double limit = 1e9;
    for (size_t y = 0; y < (size_t)layout->size.height; y++) {
        const size_t row = layout->bottom_up ? (size_t)layout->size.height - 1 - y : y;
        size_t at = index * layout->step.field + row * layout->step.row;
        for (int x = 0; x < layout->size.width; x++, at += layout->step.pixel) {
            const double u = value_at(layout, at), v = value_at(layout, at + layout->step.part);
            *out++ = fabs(u) <= limit && fabs(v) <= limit ? (vf_vector){ (float)u, (float)v }
                                                          : VF_UNKNOWN_VECTOR;
        }
    }
}

vf_status vf_flow_file_read(const vf_flow_file *file, size_t index, vf_vectors *field,
                            vf_error *err)
{
    const vf_flow_layout *layout = &file->layout;
    *field = (vf_vectors){ .size = layout->size };
    if (index >= layout->count)
        return vf_refuse(err, file->name, 0, "it has no field %zu", index);
    field->at = malloc(vf_area(field->size) * sizeof *field->at);
    if (!field->at)
        return vf_fail_memory(err);
    if (!layout->values)
        return add_file_name(file, vf_kitti_read(file->bytes, file->length, *field, err), err);
    unpack_field(layout, index, field->at);
    return VF_OK;
}

/* Gives the cause of a failure, or NULL. */
static const char *map(int fd, vf_flow_file *file)
{
    struct stat about;
    if (fd < 0 || fstat(fd, &about) != 0)
        return strerror(errno);
    if (!S_ISREG(about.st_mode))
        return "not a plain file; flow is not read from pipes or devices";
    if (!about.st_size)
        return NULL;
    const void *bytes = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    file->bytes = bytes;
    file->length = (size_t)about.st_size;
    return NULL;
}

/* The file needs closing even after a failure. */
static vf_status open_file(vf_flow_file *file, const char *path, vf_error *err)
{
    *file = (vf_flow_file){ .name = path };
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const char *cause = map(fd, file);
    if (fd >= 0)
        close(fd);
    return add_file_name(file, cause ? vf_fail(err, VF_ERR_INPUT, "%s", cause) : inspect(file, err),
                         err);
}

static void close_file(const vf_flow_file *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, file->length);
}

vf_status vf_flow_file_load(const char *path, size_t index, vf_vectors *field, vf_error *err)
{
    vf_flow_file file;
    *field = (vf_vectors){ 0 };
    vf_status status = open_file(&file, path, err);
    if (status == VF_OK)
        status = vf_flow_file_read(&file, index, field, err);
    close_file(&file);
    return status;
}

size_t vf_flow_file_count(const char *path)
{
    vf_flow_file file;
    vf_error ignored;
    const vf_status status = open_file(&file, path, &ignored);
    close_file(&file);
    return status == VF_OK ? file.layout.count : !file.layout.not_flow;
}
