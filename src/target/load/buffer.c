#include "target/load/buffer.h"

#include <sys/mman.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "base/log.h"
#include "base/number.h"
#include "base/units.h"
#include "target/machine.h"

#define MIN_DEFAULT_BYTES (UINT64_C(32) << 20)

struct load_line {
    _Alignas(LOAD_LINE_BYTES) volatile uint64_t next;
};

const char *load_pattern_name(enum load_pattern pattern)
{
    static const char *const names[LOAD_PATTERNS] = {"read", "write", "non-temporal", "chase"};

    return names[pattern];
}

bool load_pattern_causes(enum load_pattern pattern, enum channel channel)
{
    if (channel == READS)
        return pattern != LOAD_NON_TEMPORAL;
    return pattern == LOAD_WRITE || pattern == LOAD_NON_TEMPORAL;
}

uint64_t load_default_bytes(int cpu)
{
    return max_u64(4 * last_cache_of(cpu).bytes, MIN_DEFAULT_BYTES);
}

bool load_warn_if_cached(uint64_t buffer_bytes, int cpu)
{
    uint64_t cache_bytes = last_cache_of(cpu).bytes;

    if (buffer_bytes < 2 * cache_bytes)
        log_warning("a buffer of %s can stay in the cache of %s, so less reaches DRAM than is "
                    "counted; give a --size of %s or more",
                    format_bytes(buffer_bytes).text, format_bytes(cache_bytes).text,
                    format_bytes(2 * cache_bytes).text);
    return buffer_bytes < 2 * cache_bytes;
}

bool load_buffer_map(struct load_buffer *buffer, uint64_t bytes, struct rtfit_error *error)
{
    uint64_t line_count = bytes / LOAD_LINE_BYTES;
    void *memory = mmap(NULL, line_count * LOAD_LINE_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot map a buffer of %s", format_bytes(bytes).text);
    /* Walks of the page tables are traffic that is not known. */
    madvise(memory, line_count * LOAD_LINE_BYTES, MADV_HUGEPAGE);
    /* Or the first store to each page after a fork would copy it. */
    madvise(memory, line_count * LOAD_LINE_BYTES, MADV_DONTFORK);
    *buffer = (struct load_buffer){memory, line_count};
    return true;
}

void load_buffer_release(struct load_buffer *buffer)
{
    if (buffer->lines)
        munmap(buffer->lines, buffer->line_count * LOAD_LINE_BYTES);
    *buffer = (struct load_buffer){0};
}

/*
 * A linear congruence with an odd increment and a multiplier of 4k + 1 visits every number below a
 * power of two once. Stepping over those past the end leaves one cycle through all the lines.
 */
static uint64_t line_after(uint64_t line, uint64_t line_count)
{
    uint64_t mask = UINT64_MAX >> __builtin_clzll(line_count - 1);

    do
        line = (line * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407)) & mask;
    while (line >= line_count);
    return line;
}

void load_buffer_link(struct load_buffer *buffer, uint64_t lines)
{
    for (; lines > 0 && buffer->linked < buffer->line_count; lines--, buffer->linked++)
        buffer->lines[buffer->linked].next = line_after(buffer->linked, buffer->line_count);
}

static void read_lines(const struct load_line *line, const struct load_line *end)
{
    for (; line < end; line++)
        (void)line->next;
}

/* The value is never zero, since some cores and hypervisors treat lines of zeros specially. */
#ifdef __x86_64__
static void write_lines(struct load_line *line, struct load_line *end)
{
    __m128i value = _mm_set1_epi64x((long long)line);

    for (volatile __m128i *to = (__m128i *)line; to < (__m128i *)end; to += 4) {
        to[0] = value;
        to[1] = value;
        to[2] = value;
        to[3] = value;
    }
}

static void stream_lines(struct load_line *line, struct load_line *end)
{
    __m128i value = _mm_set1_epi64x((long long)line);

    for (__m128i *to = (__m128i *)line; to < (__m128i *)end; to += 4) {
        _mm_stream_si128(&to[0], value);
        _mm_stream_si128(&to[1], value);
        _mm_stream_si128(&to[2], value);
        _mm_stream_si128(&to[3], value);
    }
}
#else
typedef uint64_t vector __attribute__((vector_size(16)));

static void write_lines(struct load_line *line, struct load_line *end)
{
    vector value = {(uint64_t)line, (uint64_t)end};

    for (; line < end; line++)
        __asm__ volatile("stp %q1, %q1, [%0]\n\tstp %q1, %q1, [%0, #32]" ::"r"(line), "w"(value)
                         : "memory");
}

static void stream_lines(struct load_line *line, struct load_line *end)
{
    vector value = {(uint64_t)line, (uint64_t)end};

    for (; line < end; line++)
        __asm__ volatile("stnp %q1, %q1, [%0]\n\tstnp %q1, %q1, [%0, #32]" ::"r"(line), "w"(value)
                         : "memory");
}
#endif

static void chase(struct load_buffer *buffer, uint64_t lines)
{
    const struct load_line *all = buffer->lines;
    uint64_t position = buffer->position;

    for (; lines > 0; lines--)
        position = all[position].next;
    buffer->position = position;
}

void load_buffer_walk(struct load_buffer *buffer, enum load_pattern pattern, uint64_t lines)
{
    if (pattern == LOAD_CHASE) {
        chase(buffer, lines);
        return;
    }
    while (lines > 0) {
        uint64_t count = min_u64(lines, buffer->line_count - buffer->position);
        struct load_line *first = &buffer->lines[buffer->position];

        if (pattern == LOAD_READ)
            read_lines(first, first + count);
        else if (pattern == LOAD_WRITE)
            write_lines(first, first + count);
        else
            stream_lines(first, first + count);
        buffer->position = (buffer->position + count) % buffer->line_count;
        lines -= count;
    }
}
