#include "io/store/intact.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/formats/npy.h"

static bool is_zero(const char *bytes, size_t count)
{
    return !*bytes && memcmp(bytes, bytes + 1, count - 1) == 0;
}

bool vf_is_blank(int fd)
{
    char block[4096];
    ssize_t got;
    for (off_t at = 0; (got = pread(fd, block, sizeof block, at)) > 0; at += got)
        if (!is_zero(block, (size_t)got))
            return false;
    return got == 0;
}

static bool ends_with(int fd, off_t size, const char *trailer)
{
    char last[16];
    const size_t bytes = strlen(trailer);
    return pread(fd, last, bytes, size - (off_t)bytes) == (ssize_t)bytes &&
           memcmp(last, trailer, bytes) == 0;
}

static double flo_size(const char *header)
{
    int32_t sides[2];
    memcpy(sides, header + 4, sizeof sides);
    return 12 + 8.0 * sides[0] * sides[1];
}

/* Its header reads {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4, 2), }. */
static double npy_size(char *header)
{
    enum { DICTIONARY_AT = 10, VALUE_BYTES_AT = 23 };
    double size = header[VALUE_BYTES_AT] - '0';
    for (char *side = strchr(header + DICTIONARY_AT, '('); side && *side && *side != ')';)
        size *= strtod(side + 1, &side);
    return VF_NPY_HEADER_BYTES + size;
}

/* Text and video have no end that could be checked so cheaply. MOT's table may be empty. */
static bool is_intact(int fd, off_t size, const char *extension)
{
    char header[VF_NPY_HEADER_BYTES + 1] = "";
    if (pread(fd, header, VF_NPY_HEADER_BYTES, 0) <= 0 || is_zero(header, sizeof header))
        return size == 0 && strcmp(extension, ".txt") == 0;
    if (strcmp(extension, ".png") == 0)
        return ends_with(fd, size, "IEND\xae\x42\x60\x82");
    if (strcmp(extension, ".jpg") == 0)
        return ends_with(fd, size, "\xff\xd9");
    if (strcmp(extension, ".flo") == 0)
        return (double)size >= flo_size(header);
    return strcmp(extension, ".npy") != 0 || (double)size >= npy_size(header);
}

off_t vf_intact_size(const vf_directory *directory, const char *name)
{
    struct stat file;
    const int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return -1;
    const bool intact = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
                        is_intact(fd, file.st_size, vf_path_extension(name));
    close(fd);
    return intact ? file.st_size : -1;
}

bool vf_series_is_intact(const vf_directory *directory, const vf_series *series)
{
    const vf_numbers numbers = series->numbers;
    int64_t bytes = 0;
    for (int64_t number = numbers.first; number <= numbers.last; number += numbers.every) {
        const vf_name name = vf_pattern_name(&series->pattern, number);
        const off_t size =
            vf_series_holds(series, number) ? vf_intact_size(directory, name.text) : 0;
        if (size < 0)
            return false;
        bytes += size;
    }
    return bytes >= series->bytes;
}
