/* A generated camera: a road whose two lane lines drift from frame to frame, with sensor noise. */
#ifndef ADAS_SCENE_H
#define ADAS_SCENE_H

#include <stddef.h>
#include <stdint.h>

#define WIDTH 1280
#define HEIGHT 720
#define PIXELS ((size_t)WIDTH * HEIGHT)
#define HORIZON 300
/* The camera repeats after this many frames, which together are larger than most caches. */
#define SCENES 8

/* A line's column at the horizon and in the bottom row. */
struct lane_line {
    int top;
    int bottom;
};

struct scene {
    /* Red, green, blue and a spare byte. */
    uint8_t (*pixels)[4];
    struct lane_line left;
    struct lane_line right;
};

/* Draws them all, once. */
const struct scene *draw_scenes(void);

/* Zeroed pages straight from the kernel, as a large malloc gives. Exits if there are none. */
void *take_pages(size_t bytes);
void give_pages(void *pages, size_t bytes);

/* The one argument of both programs. Exits on anything else. */
long parse_frame_count(int argc, char **argv);

#endif
