#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define DEFAULT_FRAMES 30

void *take_pages(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED) {
        perror("mmap");
        exit(1);
    }
    /* So that a page fault stands for the same amount of memory on every machine. */
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    return pages;
}

void give_pages(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}

long parse_frame_count(int argc, char **argv)
{
    char *end = "";
    long count = argc > 1 ? strtol(argv[1], &end, 10) : DEFAULT_FRAMES;

    if (argc > 2 || *end || count < 1) {
        fprintf(stderr, "usage: %s [FRAMES]\n", argv[0]);
        exit(2);
    }
    return count;
}

/* Paint is wider nearer the camera. */
static int is_on_line(struct lane_line line, int x, int y)
{
    int depth = y - HORIZON;
    int centre = line.top + (line.bottom - line.top) * depth / (HEIGHT - 1 - HORIZON);

    return abs(x - centre) <= 2 + depth / 80;
}

static void draw_row(struct scene *scene, int y, int dash_offset, uint32_t *noise)
{
    static const uint8_t sky[] = {110, 150, 210};
    static const uint8_t asphalt[] = {70, 70, 75};
    static const uint8_t paint[] = {225, 225, 200};
    int in_dash = (y + dash_offset) / 40 % 3 != 0;

    for (int x = 0; x < WIDTH; x++) {
        const uint8_t *colour = y < HORIZON ? sky : asphalt;

        if (y >= HORIZON &&
            (is_on_line(scene->left, x, y) || (in_dash && is_on_line(scene->right, x, y))))
            colour = paint;
        *noise = *noise * 1664525 + 1013904223;
        for (int channel = 0; channel < 3; channel++)
            scene->pixels[y * WIDTH + x][channel] = (uint8_t)(colour[channel] + (*noise >> 28));
    }
}

const struct scene *draw_scenes(void)
{
    static struct scene scenes[SCENES];
    uint32_t noise = 1;

    for (int i = 0; i < SCENES; i++) {
        struct scene *scene = &scenes[i];

        scene->pixels = take_pages(PIXELS * sizeof(*scene->pixels));
        scene->left = (struct lane_line){580 + 5 * i, 150 + 23 * i};
        scene->right = (struct lane_line){660 + 5 * i, 990 + 23 * i};
        for (int y = 0; y < HEIGHT; y++)
            draw_row(scene, y, 15 * i, &noise);
    }
    return scenes;
}
