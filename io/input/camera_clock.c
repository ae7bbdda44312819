#include "io/input/camera_clock.h"

#include <libavutil/common.h>

#include "io/dates.h"

/* The most that a live source's clock gains or loses for each second, to keep to the system's. That
 * is more than cameras drift, and too little for a burst of frames to change an event's length. */
static const double SLEW = 0.001;

static void set(vf_camera_clock *clock, const vf_input_request *request, const vf_reader *reader,
                vf_stamp frame)
{
    *clock = (vf_camera_clock){ true, .start = request->clock.date, .last_time = frame.time };
    if (request->clock.is_given)
        return;
    clock->follows_system = reader->needs.type == VF_SOURCE_LIVE;
    clock->start = clock->follows_system ? vf_date_after(vf_date_now(), -frame.time)
                                         : vf_date_in_name(request->names[0]).date;
    if (!clock->start.is_known)
        clock->start = reader->date;
}

/* The zone changes with summer time. */
static void follow_system(vf_camera_clock *clock, double time)
{
    const vf_date now = vf_date_now();
    const double behind = vf_date_difference(now, clock->start) - time;
    const double most = SLEW * fmax(time - clock->last_time, 0);
    clock->start.seconds += av_clipd(behind, -most, most) + now.zone - clock->start.zone;
    clock->start.zone = now.zone;
    clock->last_time = time;
}

vf_date vf_camera_clock_read(vf_camera_clock *clock, const vf_input_request *request,
                             const vf_reader *reader, vf_stamp frame)
{
    if (!clock->is_set)
        set(clock, request, reader, frame);
    /* The rate of images is only nominal. */
    if (reader->is_image_sequence && !request->clock.is_given)
        return vf_date_in_name(frame.input).date;
    if (clock->follows_system)
        follow_system(clock, frame.time);
    return vf_date_after(clock->start, frame.time);
}
