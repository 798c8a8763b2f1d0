/*
 * Every byte of the original keeps its order. A section that grows pushes all that follows it by a
 * multiple of the largest alignment, so each table, section and segment stays aligned and no
 * section's number changes. The tables are then corrected where they lie.
 */
#include "gpu/patch/image.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/binary/bytes.h"

#define LEAST_ALIGNMENT 128
#define LARGEST_ALIGNMENT 65536
/* Before sm_90, the top byte of a code section's sh_info repeats the count of registers. */
#define REGISTERS_SHIFT 24

struct growth {
    size_t section;
    uint64_t old_end;
    uint64_t added_bytes;
    /* How far it, and every growth before it, pushes what follows. */
    uint64_t shift;
};

struct writer {
    const struct rtfit_cubin *cubin;
    const struct patched_code *results;
    struct image *image;
    Elf64_Ehdr header;
    ARRAY_OF(struct growth) growths;
};

static uint64_t shifted(const struct writer *writer, uint64_t offset)
{
    size_t low = 0;
    size_t high = writer->growths.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (writer->growths.items[middle].old_end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low == 0 ? offset : offset + writer->growths.items[low - 1].shift;
}

static uint8_t *place_of(const struct writer *writer, uint64_t old_offset)
{
    return writer->image->bytes + shifted(writer, old_offset);
}

static const struct patched_code *result_of(const struct writer *writer,
                                            const struct function *function)
{
    return function ? &writer->results[function->public.index] : NULL;
}

static uint64_t added_bytes(const struct writer *writer, const struct attribute_facts *facts,
                            size_t index)
{
    const struct section *section = &writer->cubin->sections[index];
    const struct function *owner = cubin_function_in(writer->cubin, section->header.sh_info);
    const struct patched_code *result = result_of(writer, section->function);

    if (result && result->moved)
        return result->code.words.count * WORD_BYTES - section->header.sh_size;
    if (!owner || !owner->public.is_kernel || facts[owner->public.index].section != index)
        return 0;
    return result_of(writer, owner)->needs.reads_block_z &&
                   !facts[owner->public.index].reads_block_z
               ? BLOCK_Z_RECORD_BYTES
               : 0;
}

static int compare_growths(const void *left, const void *right)
{
    const struct growth *a = left;
    const struct growth *b = right;

    return (a->old_end > b->old_end) - (a->old_end < b->old_end);
}

static bool plan_growths(struct writer *writer, const struct attribute_facts *facts,
                         struct rtfit_error *error)
{
    uint64_t alignment = LEAST_ALIGNMENT;
    uint64_t shift = 0;

    for (size_t i = 0; i < writer->cubin->section_count; i++) {
        const struct section *section = &writer->cubin->sections[i];
        struct growth growth = {i, section->header.sh_offset + section->header.sh_size,
                                added_bytes(writer, facts, i)};

        while (section->bytes && alignment < section->header.sh_addralign &&
               alignment < LARGEST_ALIGNMENT)
            alignment *= 2;
        if (growth.added_bytes > 0 && !ARRAY_PUSH(&writer->growths, growth, error))
            return false;
    }
    if (writer->growths.count > 0)
        qsort(writer->growths.items, writer->growths.count, sizeof(struct growth), compare_growths);
    for (size_t i = 0; i < writer->growths.count; i++) {
        shift += (writer->growths.items[i].added_bytes + alignment - 1) / alignment * alignment;
        writer->growths.items[i].shift = shift;
    }
    return true;
}

static void copy_original(const struct writer *writer)
{
    const uint8_t *original = writer->cubin->info.bytes;
    uint64_t start = 0;

    for (size_t i = 0; i <= writer->growths.count; i++) {
        uint64_t end =
            i < writer->growths.count ? writer->growths.items[i].old_end : writer->cubin->info.size;

        memcpy(place_of(writer, start), original + start, end - start);
        start = end;
    }
}

static bool write_code(const struct writer *writer, const struct patched_code *result, uint8_t *at,
                       struct rtfit_error *error)
{
    struct image *image = writer->image;

    memcpy(at, result->code.words.items, result->code.words.count * WORD_BYTES);
    for (size_t i = 0; i < result->code.slots.count; i++) {
        struct rtfit_rewrite_slot slot = result->code.slots.items[i];

        slot.at += (uint64_t)(at - image->bytes);
        if (!ARRAY_PUSH(&image->slots, slot, error))
            return false;
    }
    return true;
}

static void update_relocations(const struct writer *writer, const struct section *section,
                               uint8_t *at)
{
    const struct patched_code *result =
        result_of(writer, cubin_function_in(writer->cubin, section->header.sh_info));
    size_t entry_bytes =
        section->header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);

    for (size_t i = 0; result && result->moved && i < cubin_relocation_count(section); i++) {
        Elf64_Rel entry;

        memcpy(&entry, at + i * entry_bytes, sizeof(entry));
        entry.r_offset = (uint64_t)result->moved[entry.r_offset / WORD_BYTES] * WORD_BYTES +
                         entry.r_offset % WORD_BYTES;
        memcpy(at + i * entry_bytes, &entry, sizeof(entry));
    }
}

static void update_symbols(const struct writer *writer, uint8_t *at)
{
    for (size_t i = 0; i < writer->cubin->symbol_count; i++) {
        const struct symbol *symbol = &writer->cubin->symbols[i];
        const struct patched_code *result = result_of(writer, symbol->function);

        if (symbol->names_function && result && result->moved) {
            uint64_t size = result->code.words.count * WORD_BYTES;

            memcpy(at + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_size), &size, sizeof(size));
        }
    }
}

static bool update_section(const struct writer *writer, const struct attribute_facts *facts,
                           size_t index, struct rtfit_error *error)
{
    const struct section *section = &writer->cubin->sections[index];
    const struct patched_code *result = result_of(writer, section->function);
    Elf64_Shdr header = section->header;

    header.sh_offset = shifted(writer, header.sh_offset);
    header.sh_size += added_bytes(writer, facts, index);
    if (result && header.sh_info >> REGISTERS_SHIFT != 0)
        header.sh_info = (header.sh_info & ((1U << REGISTERS_SHIFT) - 1)) |
                         at_least(header.sh_info >> REGISTERS_SHIFT, result->needs.registers)
                             << REGISTERS_SHIFT;
    memcpy(place_of(writer, writer->header.e_shoff) + index * sizeof(header), &header,
           sizeof(header));
    if (!section->bytes)
        return true;
    uint8_t *at = writer->image->bytes + header.sh_offset;

    if (result && result->moved)
        return write_code(writer, result, at, error);
    if (header.sh_type == SHT_SYMTAB)
        update_symbols(writer, at);
    update_relocations(writer, section, at);
    if (is_attribute_section(section)) {
        attributes_update(writer->cubin, section, writer->results, at);
        memcpy(at + section->header.sh_size, block_z_record,
               header.sh_size - section->header.sh_size);
    }
    return true;
}

static void update_segments(const struct writer *writer)
{
    uint8_t *table = place_of(writer, writer->header.e_phoff);

    for (size_t i = 0; i < writer->header.e_phnum; i++) {
        Elf64_Phdr segment;

        memcpy(&segment, table + i * sizeof(segment), sizeof(segment));
        uint64_t start = shifted(writer, segment.p_offset);
        uint64_t size = shifted(writer, segment.p_offset + segment.p_filesz) - start;

        segment.p_memsz += size - segment.p_filesz;
        segment.p_filesz = size;
        segment.p_offset = start;
        memcpy(table + i * sizeof(segment), &segment, sizeof(segment));
    }
}

/* A place in two of them at once would be pushed apart. */
static bool check_no_overlap(const struct writer *writer, uint64_t start, uint64_t bytes,
                             struct rtfit_error *error)
{
    return bytes == 0 || shifted(writer, start + bytes - 1) - shifted(writer, start) == bytes - 1 ||
           FAIL(error, "its sections overlap, so it cannot be rewritten");
}

static bool check_layout(const struct writer *writer, struct rtfit_error *error)
{
    const struct rtfit_cubin *cubin = writer->cubin;
    uint64_t segments_bytes = writer->header.e_phnum * sizeof(Elf64_Phdr);
    bool ok = check_no_overlap(writer, writer->header.e_shoff,
                               cubin->section_count * sizeof(Elf64_Shdr), error) &&
              check_no_overlap(writer, writer->header.e_phoff, segments_bytes, error);

    if (!range_fits(writer->header.e_phoff, segments_bytes, cubin->info.size))
        return FAIL(error, "its program headers lie outside it");
    for (size_t i = 0; ok && i < cubin->section_count; i++) {
        const Elf64_Shdr *header = &cubin->sections[i].header;

        ok = !cubin->sections[i].bytes ||
             check_no_overlap(writer, header->sh_offset, header->sh_size, error);
    }
    return ok;
}

static bool write_all(struct writer *writer, const struct attribute_facts *facts,
                      struct rtfit_error *error)
{
    struct image *image = writer->image;
    Elf64_Ehdr header = writer->header;

    image->size = shifted(writer, writer->cubin->info.size);
    image->bytes = calloc(image->size, 1);
    if (!image->bytes)
        return FAIL_NO_MEMORY(error);
    copy_original(writer);
    for (size_t i = 0; i < writer->cubin->section_count; i++) {
        if (!update_section(writer, facts, i, error))
            return false;
    }
    update_segments(writer);
    header.e_shoff = shifted(writer, header.e_shoff);
    header.e_phoff = shifted(writer, header.e_phoff);
    memcpy(image->bytes, &header, sizeof(header));
    return true;
}

bool image_write(struct image *image, const struct rtfit_cubin *cubin,
                 const struct patched_code *results, const struct attribute_facts *facts,
                 struct rtfit_error *error)
{
    struct writer writer = {.cubin = cubin, .results = results, .image = image};

    image_free(image);
    memcpy(&writer.header, cubin->info.bytes, sizeof(writer.header));
    bool ok = plan_growths(&writer, facts, error) && check_layout(&writer, error) &&
              write_all(&writer, facts, error);

    free(writer.growths.items);
    return ok;
}

void image_free(struct image *image)
{
    free(image->bytes);
    free(image->slots.items);
    *image = (struct image){0};
}
