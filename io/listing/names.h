/* Classifies files and folders by their names. */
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
/* Whether only vflow would give a file this name. frame_000000.png, for one, is too common. */
bool vf_is_distinctive_output_name(const char *name);

/* A normalised path of the URL's host and path, in safe characters and without password or query.
 * The caller frees it; NULL without memory. */
char *vf_path_of_url(const char *url);

#endif
