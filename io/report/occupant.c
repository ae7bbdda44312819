#include "io/report/occupant.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/store/intact.h"

vf_occupant vf_occupant_of(const char *path, bool (*is_own)(int fd))
{
    struct stat about;
    if (lstat(path, &about) != 0)
        return VF_NO_OCCUPANT;
    if (!S_ISREG(about.st_mode))
        return VF_SPECIAL_OCCUPANT;
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return VF_FOREIGN_OCCUPANT;
    const bool own = vf_is_blank(fd) || is_own(fd);
    close(fd);
    return own ? VF_OWN_OCCUPANT : VF_FOREIGN_OCCUPANT;
}
