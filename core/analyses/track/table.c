#include "core/analyses/track/table.h"

#include <math.h>

/* A path is measured in steps of this share of the box's size, so that jitter adds nothing. */
static const double least_step = 0.25;

typedef struct {
    vf_track track;
    vf_stamp start, end;
    double distance, speed; /* in source pixels, and seconds */
    vf_region_numbers seconds;
    vf_point centre, measured_to; /* in the source */
} track_row;

const vf_output vf_track_rows_output = {
    "track.rows",
    VF_ROWS,
    VF_PER_EVENT,
    sizeof(track_row),
    .columns = (const vf_column[]){ VF_COLUMN("track", INT, track_row, track.number),
                                    VF_COLUMN("label", TEXT, track_row, track.label),
                                    VF_COLUMN("start", TIME, track_row, start.time),
                                    VF_COLUMN("end", TIME, track_row, end.time),
                                    VF_COLUMN("start_at", DATE, track_row, start.date),
                                    VF_COLUMN("end_at", DATE, track_row, end.date),
                                    VF_COLUMN("distance", DOUBLE, track_row, distance),
                                    VF_COLUMN("speed", DOUBLE, track_row, speed),
                                    { 0 } },
    .region_prefix = "seconds_in_",
    .region_offset = offsetof(track_row, seconds),
};

vf_track_states vf_track_table_begin(void)
{
    return (vf_track_states){ .item_bytes = sizeof(track_row) };
}

static double unmeasured(const track_row *row)
{
    return hypot(row->centre.x - row->measured_to.x, row->centre.y - row->measured_to.y);
}

static vf_status add_row(void *result, void *item, vf_error *err)
{
    track_row *row = item;
    const double seconds = row->end.time - row->start.time;
    row->distance += unmeasured(row);
    row->speed = seconds > 0 ? row->distance / seconds : NAN;
    return row->track.number ? vf_result_add(result, &vf_track_rows_output, row, 1, err) : VF_OK;
}

static void extend(track_row *row, const vf_track *track, vf_stamp stamp, const vf_layout *layout)
{
    const vf_point analysed = vf_box_centre(track->box),
                   centre = vf_to_source(layout->geometry, analysed);
    if (row->track.serial != track->serial)
        *row = (track_row){ .start = stamp,
                            .end = stamp,
                            .seconds.count = layout->settings->regions.count,
                            .measured_to = centre };
    for (int i = 0; i < row->seconds.count; i++)
        if (vf_area_holds(&layout->areas, 1 + i, layout->size, analysed))
            row->seconds.values[i] += fmax(stamp.time - row->end.time, 0);
    row->end = stamp;
    row->centre = centre;
    const double size = sqrt((double)track->box.width * track->box.height) *
                        layout->geometry->crop.height / layout->size.height;
    if (unmeasured(row) >= least_step * size) {
        row->distance += unmeasured(row);
        row->measured_to = centre;
    }
}

vf_status vf_track_table_add(vf_track_states *table, const vf_layout *layout, vf_tracks tracks,
                             vf_result *result, vf_error *err)
{
    VF_TRY(vf_track_states_align(table, tracks, add_row, result, err));
    track_row *rows = table->items;
    for (size_t i = 0; i < tracks.count; i++) {
        if (tracks.items[i].is_seen)
            extend(&rows[i], &tracks.items[i], result->stamp, layout);
        rows[i].track = tracks.items[i];
    }
    return VF_OK;
}
