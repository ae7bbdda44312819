#include "io/write/space.h"

#include <libavutil/avstring.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "io/units.h"
#include "io/write/files.h"

typedef struct {
    double least, usual;
} estimate;

static const struct {
    const char *options;
    unsigned formats;
    vf_dtype dtype;
} alternatives[] = {
    { "--flow-format npy --flow-dtype f16", VF_FLOW_NPY, VF_DTYPE_F16 },
    { "--flow-format npy --flow-dtype u8", VF_FLOW_NPY, VF_DTYPE_U8 },
    { "--flow-format color", VF_FLOW_COLOR, VF_DTYPE_F32 },
    { "--flow-format xy", VF_FLOW_XY, VF_DTYPE_F32 },
};

static estimate estimate_of(const vf_write_job *job)
{
    const double pixels = (double)vf_area(job->size);
    const vf_choices choices = vf_choose_kinds(job->output);
    estimate total = { 0, 0 };
    for (int i = 0; i < choices.count; i++) {
        const vf_kind *kind = choices.items[i].kind;
        const double frames = (double)vf_kind_expects(kind, job);
        const double piece = kind->stacking ? (double)kind->stacking->piece_bytes(job) : 0;
        total.least += frames * (piece + pixels * kind->least);
        total.usual += frames * (piece + pixels * kind->usual);
    }
    return total;
}

static void list_if_smaller(const vf_write_job *job, const vf_write_settings *settings,
                            const char *options, char *text, size_t capacity)
{
    vf_write_job other = *job;
    other.output = settings;
    const estimate size = estimate_of(&other);
    const vf_text usual = vf_bytes_text(size.usual);
    if (size.usual < estimate_of(job).usual)
        av_strlcatf(text, capacity, "%s (%s%s), ", options, size.least < size.usual ? "about " : "",
                    usual.text);
}

static void list_smaller(const vf_write_job *job, char *text, size_t capacity)
{
    vf_write_settings settings = *job->output;
    for (size_t i = 0; i < sizeof alternatives / sizeof *alternatives; i++) {
        settings.formats[VF_TO_FLOW] = alternatives[i].formats;
        settings.flow_dtype = alternatives[i].dtype;
        list_if_smaller(job, &settings, alternatives[i].options, text, capacity);
    }
    settings = *job->output;
    settings.tensor_dtype = VF_DTYPE_F16;
    list_if_smaller(job, &settings, "--dtype f16", text, capacity);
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

vf_status vf_space_check(const vf_write_job *job, const vf_site sites[VF_DESTINATIONS],
                         vf_error *err)
{
    for (const vf_site *site = sites; site < sites + VF_DESTINATIONS; site++) {
        if (!site->directory)
            continue;
        vf_write_settings settings = *job->output;
        vf_write_job on_disk = *job;
        on_disk.output = &settings;
        int64_t freed = 0;
        for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
            if (share_disk(site->directory, sites[to].directory))
                freed += sites[to].freed;
            else
                settings.to[to] = NULL;
        VF_TRY(check_disk(&on_disk, site->directory, freed, err));
    }
    return VF_OK;
}
