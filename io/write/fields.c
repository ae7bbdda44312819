/* The formats of flow fields, apart from .npy. */
#include "io/formats/flo.h"
#include "io/formats/jpeg.h"
#include "io/formats/kitti.h"
#include "io/write/format.h"

static void write_flo(vf_file *file, const vf_write_context *c)
{
    vf_flo_write(file, c->value.data, vf_written_size(c));
}

static void write_kitti(vf_file *file, const vf_write_context *c)
{
    vf_kitti_write(file, c->value.data, vf_written_size(c));
}

static void write_component(vf_file *file, const vf_write_context *c, int component)
{
    const vf_size size = vf_written_size(c);
    const int64_t clipped =
        vf_jpeg_write_flow(file, c->value.data, size, component, c->job->output->bound);
    vf_clipping_add(c->job->clipping, clipped, vf_area(size));
}

static void write_x(vf_file *file, const vf_write_context *c)
{
    write_component(file, c, 0);
}

static void write_y(vf_file *file, const vf_write_context *c)
{
    write_component(file, c, 1);
}

/* A flat block of 64 pixels takes six bits, and a file has half of the samples. */
#define JPEG .least = 6.0 / 8 / 64 / 2, .usual = 0.02

const vf_format vf_flo_format = {
    "flo",      1 << VF_FIELD, "flo", .is_usual = true, .write = write_flo, .stream = write_flo,
    .least = 4, .usual = 4
};
const vf_format vf_kitti_format = { "kitti",         1 << VF_FIELD,        "png",
                                    .stem = "kitti", .write = write_kitti, .least = VF_DEFLATED(3),
                                    .usual = 0.25 };
const vf_format vf_x_format = {
    "xy", 1 << VF_FIELD, "jpg", .suffix = "_x", .write = write_x, JPEG
};
const vf_format vf_y_format = {
    "xy", 1 << VF_FIELD, "jpg", .suffix = "_y", .write = write_y, JPEG
};
