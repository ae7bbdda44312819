#include "test/support/files.h"

#include <check.h>
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *scratch;
static void **kept;
static size_t kept_count;

void *keep(void *memory)
{
    void **longer = realloc(kept, (kept_count + 1) * sizeof *kept);
    if (!memory || !longer)
        abort();
    kept = longer;
    return kept[kept_count++] = memory;
}

const char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return keep(length < 0 ? NULL : text);
}

int count_lines(const char *text)
{
    int lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

void enter_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    scratch = mkdtemp((char *)text_of("%s/vflow-test-XXXXXX", parent ? parent : P_tmpdir));
    ck_assert(scratch && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *position)
{
    (void)about, (void)type, (void)position;
    return remove(path);
}

void leave_scratch(void)
{
    ck_assert_int_eq(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    while (kept_count)
        free(kept[--kept_count]);
}

bytes read_all(int descriptor)
{
    bytes all;
    FILE *memory = open_memstream(&all.data, &all.size);
    ck_assert_ptr_nonnull(memory);
    char block[1 << 16];
    for (ssize_t size; (size = read(descriptor, block, sizeof block)) > 0;)
        fwrite(block, 1, (size_t)size, memory);
    fclose(memory);
    close(descriptor);
    keep(all.data);
    return all;
}

bytes read_file(const char *path)
{
    const int descriptor = open(path, O_RDONLY);
    ck_assert_msg(descriptor >= 0, "cannot open %s", path);
    return read_all(descriptor);
}

static void put_bytes(const char *path, const char *mode, const void *data, size_t size)
{
    FILE *file = fopen(path, mode);
    ck_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

void write_bytes(const char *path, const void *data, size_t size)
{
    put_bytes(path, "w", data, size);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

void append_file(const char *path, const char *other)
{
    const bytes rest = read_file(other);
    put_bytes(path, "a", rest.data, rest.size);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool same_bytes(bytes a, bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

bool same_files(const char *a, const char *b)
{
    return same_bytes(read_file(a), read_file(b));
}

const char *listing(const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    ck_assert_msg(count >= 0, "cannot list %s", folder);
    const char *names = "";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            names = text_of("%s%s%s", names, *names ? " " : "", name);
        free(entries[i]);
    }
    free(entries);
    return names;
}
