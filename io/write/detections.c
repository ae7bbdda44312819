#include "io/write/detections.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <stdlib.h>

#include "io/name.h"
#include "io/path.h"
#include "io/text.h"
#include "io/write/format.h"
#include "io/write/rows.h"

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

json_t *vf_detection_json(const vf_detection *d)
{
    const figures f = figures_of(d);
    return json_pack("{sf sf sf sf sf si so so}", "x", f.x, "y", f.y, "w", f.width, "h", f.height,
                     "score", f.score, "class", d->model, "label", vf_json_text(d->label), "track",
                     d->track ? json_integer(d->track) : json_null());
}

static bool write_csv_row(FILE *out, const vf_write_context *context, size_t row)
{
    const vf_detection *d = vf_struct_at(context->value, row);
    const figures f = figures_of(d);
    bool whole = vf_csv_stamp(out, &context->result->stamp);
    fprintf(out, ",%.2f,%.2f,%.2f,%.2f,%.4f,%d,", f.x, f.y, f.width, f.height, f.score, d->model);
    whole &= vf_csv_text(out, d->label);
    fputc(',', out);
    if (d->track)
        fprintf(out, "%d", d->track);
    fputc('\n', out);
    return whole;
}

/* Frames and coordinates count from 1. MOTChallenge has the id -1 only in files of detections:
 * among tracks, scorers take it for one more object, or refuse it. */
static bool write_mot_row(FILE *out, const vf_write_context *context, size_t row)
{
    const vf_detection *d = vf_struct_at(context->value, row);
    if (d->was_tracked && !d->track)
        return true;
    const figures f = figures_of(d);
    return fprintf(out, "%" PRId64 ",%d,%.2f,%.2f,%.2f,%.2f,%.4f,-1,-1,-1\n",
                   context->result->stamp.number + 1, d->track ? d->track : -1, f.x + 1, f.y + 1,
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

static bool write_coco_image(FILE *out, const vf_write_context *context)
{
    const vf_stamp *stamp = &context->result->stamp;
    if (!context->job->source->is_image_sequence)
        return fprintf(out, "\"image_id\":%" PRId64, stamp->number) > 0;
    const char *name = vf_path_last(stamp->input);
    json_t *fields = json_pack("{so so sI}", "image_id", image_id_of(name), "file_name",
                               vf_json_text(name), "frame", (json_int_t)stamp->number);
    const bool whole = json_dumpf(fields, out, JSON_COMPACT | JSON_EMBED | JSON_ENSURE_ASCII) == 0;
    json_decref(fields);
    return whole;
}

static bool write_coco_row(FILE *out, const vf_write_context *context, size_t row)
{
    const vf_detection *d = vf_struct_at(context->value, row);
    const figures f = figures_of(d);
    return fputs("\n{", out) >= 0 && write_coco_image(out, context) &&
           fprintf(out, ",\"category_id\":%d,\"bbox\":[%.2f,%.2f,%.2f,%.2f],\"score\":%.4f}",
                   d->model + 1, f.x, f.y, f.width, f.height, f.score) > 0;
}

static const vf_table_format csv = { "input,frame,time,x,y,w,h,score,class,label,track\n", "", "",
                                     write_csv_row, true },
                             mot = { "", "", "", write_mot_row, false },
                             coco = { "[", ",", "\n]\n", write_coco_row, false };

const vf_format vf_boxes_format = { "csv", 1 << VF_DETECTIONS, "csv", .is_usual = true,
                                    .table = &csv };
const vf_format vf_mot_format = { "mot", 1 << VF_DETECTIONS, "txt", "mot", .table = &mot };
const vf_format vf_coco_format = { "coco", 1 << VF_DETECTIONS, "json", "coco", .table = &coco };
