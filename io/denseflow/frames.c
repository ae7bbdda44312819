#include "io/denseflow/frames.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/path.h"

static int is_frame(const struct dirent *entry)
{
    return entry->d_type != DT_DIR && fnmatch("*.jpg", entry->d_name, FNM_PERIOD) == 0 &&
           fnmatch("flow_[xy]_*", entry->d_name, 0) != 0;
}

static int bytewise(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

vf_status vf_frame_files_find(const char *folder, vf_frame_files *files, vf_error *err)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_frame, bytewise);
    if (count < 0)
        return vf_fail(err, VF_ERR_INPUT, "cannot open it as a folder of frames: %s",
                       strerror(errno));
    files->paths = calloc((size_t)count + 1, sizeof *files->paths);
    for (int i = 0; i < count; i++) {
        char *path = files->paths ? vf_path_join(folder, entries[i]->d_name) : NULL;
        if (path)
            files->paths[files->count++] = path;
        free(entries[i]);
    }
    free(entries);
    if (files->count < count)
        return vf_fail_memory(err);
    return count ? VF_OK : vf_fail(err, VF_ERR_INPUT, "has no frames named *.jpg");
}

void vf_frame_files_free(vf_frame_files *files)
{
    for (int i = 0; i < files->count; i++)
        free(files->paths[i]);
    free(files->paths);
}
