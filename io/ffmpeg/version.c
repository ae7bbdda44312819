#include "io/ffmpeg/version.h"

#include <libavutil/avutil.h>

const char *vf_ffmpeg_version(void)
{
    return av_version_info();
}
