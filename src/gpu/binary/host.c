#include "gpu/binary/host.h"

#include <ar.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "gpu/binary/bare.h"
#include "gpu/binary/bytes.h"
#include "gpu/binary/fatbin.h"
#include "gpu/binary/host_elf.h"
#include "gpu/binary/scan.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"

/* The start of a file, padded with zeros. */
struct opening {
    uint8_t bytes[64];
};

static bool read_opening(const struct catalog *catalog, const struct region *region,
                         struct opening *opening, struct rtfit_error *error)
{
    *opening = (struct opening){0};
    return input_read(&catalog->input, region->start, opening->bytes,
                      min_u64(sizeof(opening->bytes), region->end - region->start), error);
}

static bool opens_with(const struct opening *opening, const char *magic)
{
    return memcmp(opening->bytes, magic, strlen(magic)) == 0;
}

/* Searches a whole file or an archive's member. `elf` is NULL where libelf refused it. */
static bool search_file(struct catalog *catalog, Elf *elf, const struct region *region,
                        struct rtfit_error *error)
{
    struct opening opening;

    if (!read_opening(catalog, region, &opening, error))
        return false;
    if (opens_with(&opening, FATBIN_MAGIC))
        return fatbin_read_all(catalog, region, error);
    if (opens_with(&opening, ELFMAG) &&
        !bare_cubin_is_plausible(opening.bytes, sizeof(opening.bytes)))
        return host_elf_search(catalog, elf, region, error);
    return bare_ptx_read(catalog, region, error) && scan_region(catalog, region, error);
}

/* libelf shortens a member that the file ends in, so the size is taken from the header itself. */
static bool is_whole(const struct input *input, uint64_t start, struct rtfit_error *error)
{
    struct ar_hdr header;

    if (!input_read(input, start - sizeof(header), &header, sizeof(header), error))
        return false;
    header.ar_fmag[0] = '\0';
    return range_fits(start, strtoull((char *)&header + offsetof(struct ar_hdr, ar_size), NULL, 10),
                      input->size);
}

/* Moves `end` to where the member ends. */
static bool search_member(struct catalog *catalog, Elf *member, uint64_t *end,
                          struct rtfit_error *error)
{
    const Elf_Arhdr *header = elf_getarhdr(member);
    int64_t start = elf_getbase(member);

    if (!header || header->ar_size < 0 || !is_whole(&catalog->input, (uint64_t)start, error))
        return FAIL(error, "truncated or corrupt archive: the member at offset %" PRIu64, *end);
    struct region region = {
        .start = (uint64_t)start,
        .end = (uint64_t)start + (uint64_t)header->ar_size,
        .member = header->ar_name,
    };

    *end = region.end + region.end % 2;
    if (!search_file(catalog, member, &region, error))
        return FAIL_AT(error, "member %s", region.member);
    return true;
}

/* Only the index shows that an archive was cut between two members. */
static bool check_index(const struct catalog *catalog, Elf *archive, struct rtfit_error *error)
{
    size_t count = 0;
    const Elf_Arsym *symbols = elf_getarsym(archive, &count);

    for (size_t i = 0; symbols && i < count; i++) {
        if (symbols[i].as_name && symbols[i].as_off >= catalog->input.size)
            return FAIL(error, "truncated archive: the member that defines %s is missing",
                        symbols[i].as_name);
    }
    return true;
}

static bool search_archive(struct catalog *catalog, Elf *archive, struct rtfit_error *error)
{
    Elf_Cmd mode = catalog->input.fd >= 0 ? ELF_C_READ : ELF_C_READ_MMAP;
    uint64_t end = SARMAG;

    for (bool more = true; more && end < catalog->input.size;) {
        Elf *member = elf_begin(catalog->input.fd, mode, archive);

        if (!member)
            break;
        bool ok = search_member(catalog, member, &end, error);

        more = ok && elf_next(member) != ELF_C_NULL;
        elf_end(member);
        if (!ok)
            return false;
    }
    if (end < catalog->input.size)
        return FAIL(error, "truncated or corrupt archive: no member can be read at offset %" PRIu64,
                    end);
    return check_index(catalog, archive, error);
}

bool host_search(struct catalog *catalog, struct rtfit_error *error)
{
    struct region whole = {.end = catalog->input.size};
    struct opening opening;

    if (!read_opening(catalog, &whole, &opening, error))
        return false;
    if (opens_with(&opening, THIN_ARCHIVE_MAGIC))
        return FAIL(error, "a thin archive only names its objects; give those, which 'ar t' lists");
    Elf *elf = input_begin_elf(&catalog->input);
    bool ok = elf_kind(elf) == ELF_K_AR ? search_archive(catalog, elf, error)
                                        : search_file(catalog, elf, &whole, error);

    elf_end(elf);
    return ok;
}
