#include "io/ffmpeg/delay.h"

#include "io/ffmpeg/compat.h"

enum { WINDOW = 64 }; /* the bits of `came` */

/* Gives up the packets before this serial number, and passes those whose frames have come. */
static void advance(vf_delay *delay, int64_t serial)
{
    for (; delay->awaited < serial || delay->came & 1; delay->awaited++)
        delay->came >>= 1;
}

bool vf_delay_add(vf_delay *delay, AVFrame *frame)
{
    AVFrame *held = delay->frames[delay->count] = av_frame_alloc();
    if (!held)
        return false;
    delay->count++;
    av_frame_move_ref(held, frame);

    const int64_t serial = vf_av_serial(held);
    advance(delay, serial - WINDOW + 1);
    if (serial >= delay->awaited)
        delay->came |= UINT64_C(1) << (serial - delay->awaited);
    advance(delay, 0);
    return true;
}

bool vf_delay_is_due(const vf_delay *delay)
{
    return delay->count == VF_LONGEST_DELAY ||
           (delay->count && vf_av_serial(delay->frames[0]) < delay->awaited);
}

void vf_delay_take(vf_delay *delay, AVFrame *frame)
{
    av_frame_unref(frame);
    av_frame_move_ref(frame, delay->frames[0]);
    av_frame_free(&delay->frames[0]);
    delay->count--;
    for (int i = 0; i < delay->count; i++)
        delay->frames[i] = delay->frames[i + 1];
    advance(delay, vf_av_serial(frame));
}

void vf_delay_reset(vf_delay *delay, int64_t serial)
{
    for (int i = 0; i < delay->count; i++)
        av_frame_free(&delay->frames[i]);
    *delay = (vf_delay){ .awaited = serial };
}
