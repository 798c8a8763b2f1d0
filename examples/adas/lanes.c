/* lanes [FRAMES]: finds the two lane lines of each frame on the CPU, and checks them. */
#include <rtfit/job.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene.h"

/* Paint is this much brighter than the road this far to each side of it. */
#define RIDGE_CONTRAST 60
#define RIDGE_REACH 12
/* The Hough transform's cells are this many columns wide, at both ends of a line. */
#define CELL 4
#define CELLS (WIDTH / CELL)
/* Lines are looked for this near the middle of the horizon. */
#define FIRST_TOP_CELL (CELLS * 3 / 8)
#define LAST_TOP_CELL (CELLS * 5 / 8)
#define TOLERANCE 12

struct workspace {
    uint16_t grey[PIXELS];
    uint16_t smooth[PIXELS];
    uint32_t votes[CELLS][CELLS];
};

static void to_grey(const struct scene *scene, uint16_t *grey)
{
    for (size_t i = 0; i < PIXELS; i++) {
        const uint8_t *pixel = scene->pixels[i];

        grey[i] = (uint16_t)((77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8);
    }
}

static void blur(const uint16_t *grey, uint16_t *smooth)
{
    for (size_t i = WIDTH; i < PIXELS - WIDTH; i++) {
        int around = grey[i - WIDTH] + grey[i - 1] + grey[i + 1] + grey[i + WIDTH];

        smooth[i] = (uint16_t)((4 * grey[i] + around) / 8);
    }
}

static int is_paint(const uint16_t *pixel)
{
    return *pixel > pixel[-RIDGE_REACH] + RIDGE_CONTRAST &&
           *pixel > pixel[RIDGE_REACH] + RIDGE_CONTRAST;
}

/* For every line through the point. */
static void vote(struct workspace *space, int x, int y)
{
    for (int top = FIRST_TOP_CELL; top <= LAST_TOP_CELL; top++) {
        int top_x = top * CELL + CELL / 2;
        int bottom_x = top_x + (x - top_x) * (HEIGHT - 1 - HORIZON) / (y - HORIZON);

        if (bottom_x >= 0 && bottom_x < WIDTH)
            space->votes[top][bottom_x / CELL]++;
    }
}

/* The middle of each stretch of paint has a vote. */
static void scan_row(struct workspace *space, int y)
{
    const uint16_t *row = &space->smooth[y * WIDTH];
    int length = 0;

    for (int x = RIDGE_REACH; x < WIDTH - RIDGE_REACH; x++) {
        if (is_paint(&row[x])) {
            length++;
        } else if (length > 0) {
            vote(space, x - (length + 1) / 2, y);
            length = 0;
        }
    }
}

static struct lane_line best_line(const struct workspace *space, int first_bottom, int end_bottom)
{
    struct lane_line best = {0, 0};
    uint32_t most = 0;

    for (int top = FIRST_TOP_CELL; top <= LAST_TOP_CELL; top++) {
        for (int bottom = first_bottom; bottom < end_bottom; bottom++) {
            if (space->votes[top][bottom] <= most)
                continue;
            most = space->votes[top][bottom];
            best = (struct lane_line){top * CELL + CELL / 2, bottom * CELL + CELL / 2};
        }
    }
    return best;
}

static void find_lanes(const struct scene *scene, struct lane_line *left, struct lane_line *right)
{
    struct workspace *space = take_pages(sizeof(*space));

    to_grey(scene, space->grey);
    blur(space->grey, space->smooth);
    for (int y = HORIZON + 1; y < HEIGHT - 1; y++)
        scan_row(space, y);
    *left = best_line(space, 0, CELLS / 2);
    *right = best_line(space, CELLS / 2, CELLS);
    give_pages(space, sizeof(*space));
}

static int is_near(struct lane_line found, struct lane_line drawn)
{
    return abs(found.top - drawn.top) <= TOLERANCE && abs(found.bottom - drawn.bottom) <= TOLERANCE;
}

int main(int argc, char **argv)
{
    long frames = parse_frame_count(argc, argv);
    const struct scene *scenes = draw_scenes();

    for (long i = 0; i < frames; i++) {
        const struct scene *scene = &scenes[i % SCENES];
        struct lane_line left;
        struct lane_line right;

        rtfit_job_begin();
        find_lanes(scene, &left, &right);
        rtfit_job_end();
        if (!is_near(left, scene->left) || !is_near(right, scene->right)) {
            fprintf(stderr, "lanes: frame %ld: the lines found are not those that were drawn\n", i);
            return 1;
        }
    }
    printf("lanes: both lines found in %ld frames, within %d pixels\n", frames, TOLERANCE);
    return 0;
}
