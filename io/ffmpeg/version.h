/* Which FFmpeg is in use, for those who may not include its headers. */
#ifndef VF_IO_FFMPEG_VERSION_H
#define VF_IO_FFMPEG_VERSION_H

/* Of the libraries that are loaded, as their builder named it: "7.1", or "5.1.6-0+deb12u1". */
const char *vf_ffmpeg_version(void);

#endif
