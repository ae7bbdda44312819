#include "io/denseflow/markers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

vf_path vf_markers_folder(const char *root)
{
    return vf_path_in(root, ".done");
}

static vf_path marker_of(const char *root, const char *folder)
{
    const vf_path markers = vf_markers_folder(root);
    return vf_path_in(markers.text, folder);
}

bool vf_marker_exists(const char *root, const char *folder)
{
    const vf_path marker = marker_of(root, folder);
    struct stat about;
    return stat(marker.text, &about) == 0 && S_ISREG(about.st_mode);
}

vf_status vf_marker_write(const char *root, const char *folder, vf_error *err)
{
    const vf_path marker = marker_of(root, folder), parent = vf_path_parent(marker.text);
    vf_directory markers;
    VF_TRY(vf_directory_open(&markers, parent.text, err));
    vf_file file = { .fd = open(marker.text, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666) };
    const int error = file.fd < 0 ? errno : vf_file_close(&file);
    vf_directory_close(&markers);
    return vf_file_status(marker.text, error, err);
}

vf_status vf_marker_remove(const char *root, const char *folder, vf_error *err)
{
    const vf_path marker = marker_of(root, folder);
    const bool gone = !vf_marker_exists(root, folder) || unlink(marker.text) == 0;
    return vf_file_status(marker.text, gone ? 0 : errno, err);
}
