#include "io/listing/skipped.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <string.h>
#include <unistd.h>

#include "io/path.h"

bool vf_has_non_media_extension(const char *name)
{
    static const char known[] =
        "7z,aac,aae,aif,aiff,bdm,bdmv,bup,bz2,ckpt,clpi,cpi,csv,db,dll,doc,docx,exe,flac,flo,gz,"
        "html,ico,ifo,ini,json,jsonl,log,m4a,mat,md,mp3,mpl,mpls,npy,npz,o,onnx,opus,parquet,pdf,"
        "pkl,pptx,pt,pth,py,pyc,rar,safetensors,so,sqlite,srt,tar,tgz,thm,ttf,txt,vtt,wav,wma,xls,"
        "xlsx,xml,xmp,xz,yaml,yml,zip,zst";
    const char *extension = vf_path_extension(name);
    return *extension && av_match_name(extension + 1, known);
}

/* A file that cannot be read could be anything. Raw video may have no control characters, but then
 * it has no lines either. */
static bool is_text_or_empty(const char *path)
{
    unsigned char head[512];
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t size = pread(fd, head, sizeof head, 0);
    close(fd);
    for (ssize_t i = 0; i < size; i++)
        if (head[i] < ' ' && !av_isspace(head[i]) && head[i] != '\033')
            return false;
    if (size == sizeof head && !memchr(head, '\n', sizeof head))
        return false;
    return size >= 0 && (size < 9 || memcmp(head, "YUV4MPEG2", 9) != 0);
}

void vf_skipped_add(vf_skipped *skipped, const char *path)
{
    const char *extension = vf_path_extension(path);
    int i = 0;
    while (i < skipped->count &&
           av_strcasecmp(vf_path_extension(skipped->extensions[i].first), extension) != 0)
        i++;
    if (i == skipped->count && is_text_or_empty(path))
        return;
    if (i == VF_MAX_SKIPPED_EXTENSIONS) {
        skipped->other_files++;
        return;
    }
    if (i == skipped->count)
        skipped->extensions[skipped->count++].first = path;
    skipped->extensions[i].files++;
}
