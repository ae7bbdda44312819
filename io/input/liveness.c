#include "io/input/liveness.h"

#include <libavformat/avformat.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/ffmpeg/bytes.h"
#include "io/ffmpeg/network.h"
#include "io/name.h"

/* Cameras do stream under other extensions, such as .ts, .flv and .mjpg. */
static const char RECORDINGS[] = "mp4,m4v,mov,mkv,webm,avi,wmv,mpg,mpeg,mts,m2ts,mxf,ogv,3gp,gif";
static const char FILE_SCHEMES[] = "file,ftp,sftp,smb";

static bool names_a_recording(const char *url)
{
    const char *end = url + strcspn(url, "?#"), *dot = memrchr(url, '.', (size_t)(end - url));
    char extension[8];
    snprintf(extension, sizeof extension, "%.*s", dot ? (int)(end - dot) : 0, dot ? dot : "");
    return av_match_ext(extension, RECORDINGS);
}

vf_liveness vf_guess_liveness(const char *name)
{
    if (!vf_is_url(name)) {
        struct stat about;
        const int failed =
            vf_is_standard_stream(name) ? fstat(STDIN_FILENO, &about) : stat(name, &about);
        return failed || S_ISREG(about.st_mode) || S_ISDIR(about.st_mode) ? VF_LIKELY_FILE
                                                                          : VF_SURELY_LIVE;
    }
    if (vf_has_scheme(name, "http,https"))
        return names_a_recording(name) ? VF_LIKELY_FILE : VF_MAYBE_LIVE;
    return vf_has_scheme(name, FILE_SCHEMES) ? VF_LIKELY_FILE : VF_SURELY_LIVE;
}

/* A shell's pipe, such as /dev/fd/63, has no real path. */
bool vf_can_reconnect(const char *name)
{
    if (vf_is_url(name))
        return vf_can_connect(name) && !vf_has_scheme(name, FILE_SCHEMES);
    char path[PATH_MAX];
    struct stat about;
    return !vf_is_standard_stream(name) && realpath(name, path) && stat(path, &about) == 0 &&
           S_ISFIFO(about.st_mode);
}
