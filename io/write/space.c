#include "io/write/space.h"

#include <libavutil/avstring.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "core/analyses/flow/flow.h"
#include "core/analyses/tensor/tensor.h"
#include "io/units.h"
#include "io/write/files.h"

typedef struct {
    double least, usual;
} estimate;

static const struct {
    const char *options, *formats;
    vf_dtype dtype;
} alternatives[] = {
    { "--flow-format npy --flow-dtype f16", "npy", VF_DTYPE_F16 },
    { "--flow-format npy --flow-dtype u8", "npy", VF_DTYPE_U8 },
    { "--flow-format color", "color", VF_DTYPE_F32 },
    { "--flow-format xy", "xy", VF_DTYPE_F32 },
};

static estimate estimate_of(const vf_write_job *job)
{
    const double pixels = (double)vf_area(job->size);
    const vf_file_specs wanted = vf_wanted_files(job->settings);
    estimate total = { 0, 0 };
    for (const vf_file_spec *const *spec = wanted.items; *spec; spec++) {
        const vf_format *format = (*spec)->format;
        const vf_output *output = (*spec)->set->output;
        const double frames = format->write ? (double)vf_spec_expects(*spec, job) : 0;
        const double samples = pixels * vf_pixel_type_of(output, job->settings).channels;
        const double piece =
            format->stacking ? (double)format->stacking->piece_bytes(job, output) : 0;
        total.least += frames * (piece + samples * format->least);
        total.usual +=
            frames * (piece + samples * format->usual + pixels * (*spec)->set->png_bytes);
    }
    return total;
}

static void list_if_smaller(const vf_write_job *job, const vf_write_job *other, const char *options,
                            char *text, size_t capacity)
{
    const estimate size = estimate_of(other);
    const vf_text usual = vf_bytes_text(size.usual);
    if (size.usual < estimate_of(job).usual)
        av_strlcatf(text, capacity, "%s (%s%s), ", options, size.least < size.usual ? "about " : "",
                    usual.text);
}

/* The advice names options, so it knows the analyses that have them. */
static void list_smaller(const vf_write_job *job, char *text, size_t capacity)
{
    vf_settings settings = *job->settings;
    vf_write_settings output = *job->output;
    vf_write_job other = *job;
    other.settings = &settings;
    other.output = &output;
    vf_analysis_settings *flow = vf_analysis_in(&settings, &vf_flow_analysis);
    for (size_t i = 0; i < sizeof alternatives / sizeof *alternatives; i++) {
        flow->formats = vf_formats_called((int)(flow - settings.analyses), alternatives[i].formats);
        output.field_dtype = alternatives[i].dtype;
        list_if_smaller(job, &other, alternatives[i].options, text, capacity);
    }
    settings = *job->settings;
    output = *job->output;
    VF_SETTINGS_OF(&settings, tensor)->dtype = VF_DTYPE_F16;
    list_if_smaller(job, &other, "--dtype f16", text, capacity);
}

static vf_status check_disk(const vf_write_job *job, const vf_directory *directory, int64_t freed,
                            vf_error *err)
{
    struct statvfs disk;
    /* Some network file systems do not tell their size. */
    if (fstatvfs(directory->fd, &disk) != 0 || disk.f_blocks == 0)
        return VF_OK;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize + (double)freed;
    const double needed = estimate_of(job).least;
    if (needed <= room)
        return VF_OK;

    char smaller[512] = "";
    list_smaller(job, smaller, sizeof smaller);
    const vf_text needed_text = vf_bytes_text(needed), room_text = vf_bytes_text(room);
    return vf_fail(err, VF_ERR_OUTPUT,
                   "%s: not enough disk space: needs at least %s, and %s is free; try %s"
                   "--short-side or --every",
                   directory->path, needed_text.text, room_text.text, smaller);
}

static bool share_disk(const vf_directory *a, const vf_directory *b)
{
    struct stat first, second;
    return b && fstat(a->fd, &first) == 0 && fstat(b->fd, &second) == 0 &&
           first.st_dev == second.st_dev;
}

vf_status vf_space_check(const vf_write_job *job, const vf_output_space spaces[VF_MAX_ANALYSES],
                         vf_error *err)
{
    for (const vf_output_space *space = spaces; space < spaces + VF_MAX_ANALYSES; space++) {
        if (!space->directory)
            continue;
        vf_settings settings = *job->settings;
        vf_write_job on_disk = *job;
        on_disk.settings = &settings;
        int64_t freed = 0;
        for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
            if (share_disk(space->directory, spaces[to].directory))
                freed += spaces[to].freed;
            else
                settings.analyses[to].destination = NULL;
        VF_TRY(check_disk(&on_disk, space->directory, freed, err));
    }
    return VF_OK;
}
