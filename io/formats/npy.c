#include "io/formats/npy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/half.h"
#include "io/formats/samples.h"

enum { STRIP_VALUES = 1 << 16 };

static const struct {
    const char *descr;
    size_t bytes;
} dtypes[] = {
    [VF_DTYPE_F32] = { "<f4", 4 },
    [VF_DTYPE_F16] = { "<f2", 2 },
    [VF_DTYPE_U8] = { "|u1", 1 },
};

void vf_npy_write_header(vf_file *file, vf_dtype dtype, const int64_t *shape, int dimensions)
{
    enum { PREAMBLE = 10, TEXT = VF_NPY_HEADER_BYTES - PREAMBLE };
    char header[VF_NPY_HEADER_BYTES] = { '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT, 0 };
    char *next = header + PREAMBLE, *last = header + sizeof header - 1;
    next += snprintf(next, TEXT, "{'descr': '%s', 'fortran_order': False, 'shape': (",
                     dtypes[dtype].descr);
    for (int i = 0; i < dimensions; i++)
        next += snprintf(next, (size_t)(last - next), "%" PRId64 "%s", shape[i],
                         i + 1 < dimensions ? ", " : "), }");
    memset(next, ' ', (size_t)(last - next));
    *last = '\n';
    vf_file_write(file, header, sizeof header);
}

VF_VECTORISED static void write_halves(vf_file *file, const float *values, size_t count)
{
    uint16_t strip[STRIP_VALUES];
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        strip[i] = vf_half_of(values[i]);
    vf_file_write(file, strip, count * sizeof *strip);
}

VF_VECTORISED static int write_bytes(vf_file *file, const float *values, size_t count, double bound)
{
    uint8_t strip[STRIP_VALUES];
    int clipped = 0;
#pragma omp simd reduction(+ : clipped)
    for (size_t i = 0; i < count; i++) {
        strip[i] = vf_quantise(values[i], bound);
        clipped += vf_is_clipped(values[i], bound);
    }
    vf_file_write(file, strip, count);
    return clipped;
}

int64_t vf_npy_write_values(vf_file *file, vf_dtype dtype, double bound, const float *values,
                            size_t count)
{
    if (dtype == VF_DTYPE_F32) {
        vf_file_write(file, values, count * sizeof *values);
        return 0;
    }
    int64_t clipped = 0;
    for (size_t done = 0; done < count; done += STRIP_VALUES) {
        const size_t part = count - done < STRIP_VALUES ? count - done : STRIP_VALUES;
        if (dtype == VF_DTYPE_F16)
            write_halves(file, values + done, part);
        else
            clipped += write_bytes(file, values + done, part, bound);
    }
    return clipped;
}
