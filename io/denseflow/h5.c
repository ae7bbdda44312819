#include "io/denseflow/h5.h"

#include <errno.h>
#include <hdf5.h>
#include <pthread.h>
#include <stdlib.h>

/* The library measures its cache by the entries' size in the file; in memory they take far more. */
enum { CACHE_BYTES = 256 << 10 };

struct vf_h5 {
    hid_t file, shape, no_timestamps;
    size_t area;
    float plane[];
};

/* Not every build of the library is thread-safe. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_library(void)
{
    pthread_mutex_lock(&lock);
    /* The library's exit handler would crash on a file that a full disk has kept from closing. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* this setting is per thread */
    errno = 0;
}

static int unlock_library(bool succeeded)
{
    const int error = succeeded ? 0 : errno ? errno : EIO;
    pthread_mutex_unlock(&lock);
    return error;
}

/* The oldest format keeps all names in one block, which would outgrow the cache and be read again
 * for each dataset. The library's own lock would fail on file systems that have none. */
static hid_t create_with_small_cache(const char *path)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5AC_cache_config_t cache = { .version = H5AC__CURR_CACHE_CONFIG_VERSION };
    H5Pget_mdc_config(access, &cache);
    cache.initial_size = cache.min_size = cache.max_size = CACHE_BYTES;
    const bool ready = H5Pset_mdc_config(access, &cache) >= 0 &&
                       H5Pset_file_locking(access, false, true) >= 0 &&
                       H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18) >= 0;
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    const hid_t file = ready && H5Pset_obj_track_times(creation, false) >= 0
                           ? H5Fcreate(path, H5F_ACC_TRUNC, creation, access)
                           : H5I_INVALID_HID;
    H5Pclose(creation);
    H5Pclose(access);
    return file;
}

static int create_file(const char *path, vf_size size, vf_h5 **created)
{
    vf_h5 *h = *created = malloc(sizeof *h + vf_area(size) * sizeof(float));
    if (!h)
        return ENOMEM;
    h->area = vf_area(size);
    lock_library();
    h->shape = H5Screate_simple(2, (hsize_t[]){ (hsize_t)size.height, (hsize_t)size.width }, NULL);
    h->no_timestamps = H5Pcreate(H5P_DATASET_CREATE);
    h->file = create_with_small_cache(path);
    return unlock_library(h->file >= 0 && H5Pset_obj_track_times(h->no_timestamps, false) >= 0);
}

static int add_plane(vf_h5 *h, const char *name, const float *values)
{
    for (size_t i = 0; i < h->area; i++)
        h->plane[i] = values[2 * i];
    lock_library();
    const hid_t set = H5Dcreate2(h->file, name, H5T_IEEE_F32LE, h->shape, H5P_DEFAULT,
                                 h->no_timestamps, H5P_DEFAULT);
    const bool written =
        set >= 0 && H5Dwrite(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, h->plane) >= 0;
    return unlock_library(H5Dclose(set) >= 0 && written);
}

static int close_file(vf_h5 *h)
{
    lock_library();
    H5Sclose(h->shape);
    H5Pclose(h->no_timestamps);
    const int error = unlock_library(H5Fclose(h->file) >= 0);
    free(h);
    return error;
}

const vf_h5_writer *const vf_hdf5 = &(const vf_h5_writer){ create_file, add_plane, close_file };
