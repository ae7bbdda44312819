#include "io/listing/names.h"

#include <libavutil/avstring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/image/image.h"
#include "io/path.h"
#include "io/report/report.h"
#include "io/store/manifest.h"
#include "io/store/temporary.h"
#include "io/text.h"
#include "io/write/files.h"

static bool has_video_extension(const char *path)
{
    static const char known[] =
        ".264 .265 .266 .360 .3g2 .3gp .3gp2 .3gpp .amv .apng .asf .av1 .avc .avi .bik .cine .dav "
        ".dif .divx .dv .dvr-ms .evo .f4v .flv .gifv .gxf .h261 .h263 .h264 .h265 .h266 .hevc "
        ".insv .ismv .ivf .m1v .m2p .m2t .m2ts .m2v .m4v .mj2 .mjpeg .mjpg .mk3d .mkv .mod .mov "
        ".mp4 .mp4v .mpe .mpeg .mpg .mpv .mqv .mts .mxf .nsv .nut .obu .ogm .ogv .osv .qt .rm "
        ".rmvb .ser .tod .trp .ts .vc1 .vob .vro .vvc .webm .wmv .wtv .xvid .y4m ";
    const char *extension = vf_path_extension(path);
    char word[16];
    return *extension && snprintf(word, sizeof word, "%s ", extension) < (int)sizeof word &&
           av_stristr(known, word);
}

vf_media vf_media_by_name(const char *path)
{
    if (has_video_extension(path))
        return VF_MEDIA_VIDEO;
    return vf_is_image_name(path) ? VF_MEDIA_IMAGE : VF_MEDIA_NONE;
}

vf_media vf_media_of_file(const char *path)
{
    return vf_image_is_video(path) ? VF_MEDIA_VIDEO : vf_media_by_name(path);
}

bool vf_is_system_folder_name(const char *name)
{
    static const char synology[] = "@eaDir,@tmp,@sharebin,@SSRECMETA,#recycle,#snapshot";
    static const char qnap[] = "@Recycle,@Recently-Snapshot,@Transcode,@__thumb";
    static const char other_servers[] = "~snapshot,trashbox,Network Trash Folder";
    static const char systems[] =
        "$RECYCLE.BIN,RECYCLER,RECYCLED,System Volume Information,lost+found,__MACOSX";
    static const char cameras[] = "THMBNL";
    return av_match_name(name, synology) || av_match_name(name, qnap) ||
           av_match_name(name, other_servers) || av_match_name(name, systems) ||
           av_match_name(name, cameras);
}

bool vf_is_output_name(const char *name)
{
    return vf_file_spec_called(name) || strcmp(name, VF_MANIFEST_NAME) == 0 ||
           vf_is_report_name(name) || vf_is_temporary(name, &(vf_name){ 0 });
}

bool vf_is_distinctive_output_name(const char *name)
{
    const vf_file_spec *spec = vf_file_spec_called(name);
    return spec && !spec->set->has_common_name;
}

/* The host and the path. Some cameras take parameters in the path, so those end it too. */
static char *address_in(char *url)
{
    char *address = strstr(url, "://") + 3;
    address[strcspn(address, "?#;&=")] = '\0';
    char *at = memrchr(address, '@', strcspn(address, "/"));
    return at ? at + 1 : address;
}

char *vf_path_of_url(const char *url)
{
    enum { LONGEST_PART = 200 };
    static const char allowed[] =
        "/.-%0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    char *text = vf_hide_secrets(url);
    if (!text)
        return NULL;
    char *out = text;
    size_t part = 0;
    for (const char *c = address_in(text); *c; c++) {
        part = *c == '/' ? 0 : part + 1;
        if (part <= LONGEST_PART)
            *out++ = (char)(strchr(allowed, *c) ? *c : '_');
    }
    *out = '\0';
    char *path = vf_path_normalise("", text);
    free(text);
    if (!path || *path)
        return path;
    free(path);
    return strdup("stream");
}
