#include "io/ffmpeg/wait.h"

#include <libavutil/time.h>
#include <math.h>

#include "core/clock.h"

/* A longer gap between two polls means that this process was suspended, not the sender. */
static const double MAX_POLL_GAP_SECONDS = 0.25;
enum { SLEEP_MICROSECONDS = 25000 };

void vf_wait_begin(vf_wait *wait)
{
    wait->seconds = 0;
    wait->last_poll = vf_now();
}

bool vf_wait_is_over(vf_wait *wait)
{
    const double now = vf_now(), timeout = wait->stop->timeout;
    wait->seconds += fmin(now - wait->last_poll, MAX_POLL_GAP_SECONDS);
    wait->last_poll = now;
    wait->stalled |= timeout > 0 && wait->seconds > timeout;
    return wait->stalled || vf_stop_wanted(wait->stop);
}

bool vf_wait_pause(vf_wait *wait, double seconds)
{
    for (const double end = vf_now() + seconds; !vf_wait_is_over(wait);) {
        if (vf_now() >= end)
            return true;
        av_usleep(SLEEP_MICROSECONDS);
    }
    return false;
}

static int is_over(void *wait)
{
    return vf_wait_is_over(wait);
}

AVIOInterruptCB vf_wait_callback(vf_wait *wait)
{
    return (AVIOInterruptCB){ is_over, wait };
}

vf_status vf_wait_check(const vf_wait *wait, vf_error *err)
{
    VF_TRY(vf_check_stop(wait->stop, err));
    if (!wait->stalled)
        return VF_OK;
    return vf_fail(err, VF_ERR_INPUT, "timed out before its first frame: nothing came for %g s",
                   wait->stop->timeout);
}
