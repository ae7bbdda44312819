/* What a file's name says of it. */
#ifndef VF_IO_LISTING_NAMES_H
#define VF_IO_LISTING_NAMES_H

#include <stdbool.h>

typedef enum { VF_MEDIA_NONE, VF_MEDIA_VIDEO, VF_MEDIA_IMAGE } vf_media;

vf_media vf_media_by_name(const char *path);
/* The same, but an animation or a TIFF stack is a video, as vf_image_is_video() tells. */
vf_media vf_media_of_file(const char *path);

/* Whether a NAS, an operating system or a camera keeps thumbnails, snapshots or deleted files in a
 * folder of this name. */
bool vf_is_system_folder_name(const char *name);

/* Whether vflow, with some settings, writes a file of this name into a job's folder. */
bool vf_is_output_name(const char *name);
/* Whether it is that of a result, and unlike frame_000000.png not one that people also use. */
bool vf_is_distinctive_output_name(const char *name);

/* A trail of the URL's host and path, in harmless characters and without password or query. The
 * caller frees it; NULL without memory. */
char *vf_path_of_url(const char *url);

#endif
