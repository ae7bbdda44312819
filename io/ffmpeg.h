/* What those who may not include FFmpeg's headers can ask of it. */
#ifndef VF_IO_FFMPEG_H
#define VF_IO_FFMPEG_H

/* Of the libraries that are loaded, as their builder named it: "7.1", or "5.1.6-0+deb12u1". */
const char *vf_ffmpeg_version(void);

#endif
