#include "io/write/detections.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <stdlib.h>

#include "io/name.h"
#include "io/path.h"
#include "io/text.h"
#include "io/write/lines.h"

typedef struct {
    double x, y, width, height, score;
} figures;

/* The edges are rounded, not the sides, so that a box stays within its frame. */
static figures figures_of(const vf_detection *detection)
{
    const vf_box box = detection->box;
    const double x = vf_rounded(box.x, 100), y = vf_rounded(box.y, 100);
    return (figures){ x, y, vf_rounded((double)box.x + box.width - x, 100),
                      vf_rounded((double)box.y + box.height - y, 100),
                      vf_rounded(detection->score, 1e4) };
}

json_t *vf_detections_json(const vf_detect_settings *settings, const vf_detect_result *found)
{
    json_t *list = json_array();
    int failed = 0;
    for (size_t i = 0; i < found->count; i++) {
        const vf_detection *d = &found->items[i];
        const figures f = figures_of(d);
        failed |= json_array_append_new(
            list, json_pack("{sf sf sf sf sf si so so}", "x", f.x, "y", f.y, "w", f.width, "h",
                            f.height, "score", f.score, "class", d->model, "label",
                            vf_json_text(settings->models[d->model].label), "track",
                            d->track ? json_integer(d->track) : json_null()));
    }
    return vf_json_unless(failed, list);
}

static size_t count_detections(const vf_result *result)
{
    return result->detect.count;
}

static bool write_csv_row(FILE *out, const vf_write_context *subject, size_t row)
{
    const vf_detection *d = &subject->result->detect.items[row];
    const figures f = figures_of(d);
    bool whole = vf_csv_stamp(out, &subject->result->stamp);
    fprintf(out, "%.2f,%.2f,%.2f,%.2f,%.4f,%d,", f.x, f.y, f.width, f.height, f.score, d->model);
    whole &= vf_csv_text(out, subject->job->settings->detect.models[d->model].label);
    fputc(',', out);
    if (d->track)
        fprintf(out, "%d", d->track);
    fputc('\n', out);
    return whole;
}

/* Frames and coordinates count from 1. MOTChallenge has the id -1 only in files of detections:
 * among tracks, scorers take it for one more object, or refuse it. */
static bool write_mot_row(FILE *out, const vf_write_context *subject, size_t row)
{
    const vf_detection *d = &subject->result->detect.items[row];
    if (subject->job->settings->detect.track && !d->track)
        return true;
    const figures f = figures_of(d);
    return fprintf(out, "%" PRId64 ",%d,%.2f,%.2f,%.2f,%.2f,%.4f,-1,-1,-1\n",
                   subject->result->stamp.number + 1, d->track ? d->track : -1, f.x + 1, f.y + 1,
                   f.width, f.height, f.score) > 0;
}

/* COCO names its images by their ids: 000000000139.jpg, or COCO_val2014_000000000139.jpg. Any other
 * image gets its stem, since a made-up number could be the id of another image. */
static json_t *image_id_of(const char *name)
{
    enum { MAX_DIGITS = 15 }; /* that a reader's double holds exactly */
    vf_name stem = vf_name_of(name);
    stem.text[vf_path_extension(stem.text) - stem.text] = '\0';
    const char *id =
        av_strstart(stem.text, "COCO_", NULL) ? strrchr(stem.text, '_') + 1 : stem.text;
    const bool is_number = *id && !id[strspn(id, "0123456789")];
    return is_number && strlen(id + strspn(id, "0")) <= MAX_DIGITS
               ? json_integer(strtoll(id, NULL, 10))
               : vf_json_text(stem.text);
}

static bool write_coco_image(FILE *out, const vf_write_context *subject)
{
    const vf_stamp *stamp = &subject->result->stamp;
    if (!subject->job->source->is_image_sequence)
        return fprintf(out, "\"image_id\":%" PRId64, stamp->number) > 0;
    const char *name = vf_path_last(stamp->input);
    json_t *fields = json_pack("{so so sI}", "image_id", image_id_of(name), "file_name",
                               vf_json_text(name), "frame", (json_int_t)stamp->number);
    const bool whole = json_dumpf(fields, out, JSON_COMPACT | JSON_EMBED | JSON_ENSURE_ASCII) == 0;
    json_decref(fields);
    return whole;
}

static bool write_coco_row(FILE *out, const vf_write_context *subject, size_t row)
{
    const vf_detection *d = &subject->result->detect.items[row];
    const figures f = figures_of(d);
    return fputs("\n{", out) >= 0 && write_coco_image(out, subject) &&
           fprintf(out, ",\"category_id\":%d,\"bbox\":[%.2f,%.2f,%.2f,%.2f],\"score\":%.4f}",
                   d->model + 1, f.x, f.y, f.width, f.height, f.score) > 0;
}

const vf_table_format vf_detections_csv = { "input,frame,time,x,y,w,h,score,class,label,track\n",
                                            "",
                                            "",
                                            count_detections,
                                            write_csv_row,
                                            true };
const vf_table_format vf_detections_mot = { "", "", "", count_detections, write_mot_row, false };
const vf_table_format vf_detections_coco = { "[",  ",", "\n]\n", count_detections, write_coco_row,
                                             false };
