/* edges [FRAMES]: a Sobel edge detector in OpenCL, checked pixel by pixel against the CPU. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <rtfit/job.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

#define THRESHOLD 200

static const char source[] =
    "kernel void to_grey(global const uchar4 *pixels, global uchar *grey) {\n"
    "    size_t i = get_global_id(0);\n"
    "    uchar4 p = pixels[i];\n"
    "    grey[i] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;\n"
    "}\n"
    "kernel void sobel(global const uchar *grey, global uchar *edges) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    global const uchar *p = grey + clamp(y, 1, HEIGHT - 2) * WIDTH + clamp(x, 1, WIDTH - 2);\n"
    "    int dx = p[1 - WIDTH] + 2 * p[1] + p[1 + WIDTH] - p[-1 - WIDTH] - 2 * p[-1] - p[WIDTH - "
    "1];\n"
    "    int dy = p[WIDTH - 1] + 2 * p[WIDTH] + p[WIDTH + 1] - p[-1 - WIDTH] - 2 * p[-WIDTH] - p[1 "
    "- WIDTH];\n"
    "    edges[y * WIDTH + x] = abs(dx) + abs(dy) > THRESHOLD ? 255 : 0;\n"
    "}\n";

struct detector {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel to_grey;
    cl_kernel sobel;
    /* The frame, its grey copy and its edges. Each kernel reads one and writes the next. */
    cl_mem buffers[3];
};

static void check(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "edges: %s failed with OpenCL error %d\n", what, status);
    exit(1);
}

static cl_kernel make_kernel(cl_program program, const char *name, const cl_mem *buffers)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);

    check(status, name);
    for (cl_uint i = 0; i < 2; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "setting an argument");
    return kernel;
}

static void open_detector(struct detector *detector)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    char options[96];

    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform (install pocl-opencl-icd)");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    detector->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    detector->queue = clCreateCommandQueue(detector->context, device, 0, &status);
    check(status, "making a queue");
    detector->program =
        clCreateProgramWithSource(detector->context, 1, (const char *[]){source}, NULL, &status);
    check(status, "making the program");
    snprintf(options, sizeof(options), "-DWIDTH=%d -DHEIGHT=%d -DTHRESHOLD=%d", WIDTH, HEIGHT,
             THRESHOLD);
    check(clBuildProgram(detector->program, 1, &device, options, NULL, NULL), "compiling");
    for (size_t i = 0; i < 3; i++) {
        detector->buffers[i] = clCreateBuffer(detector->context, CL_MEM_READ_WRITE,
                                              i == 0 ? 4 * PIXELS : PIXELS, NULL, &status);
        check(status, "making a buffer");
    }
    detector->to_grey = make_kernel(detector->program, "to_grey", &detector->buffers[0]);
    detector->sobel = make_kernel(detector->program, "sobel", &detector->buffers[1]);
}

static void close_detector(const struct detector *detector)
{
    clReleaseKernel(detector->sobel);
    clReleaseKernel(detector->to_grey);
    for (size_t i = 0; i < 3; i++)
        clReleaseMemObject(detector->buffers[i]);
    clReleaseProgram(detector->program);
    clReleaseCommandQueue(detector->queue);
    clReleaseContext(detector->context);
}

static void find_edges(const struct detector *detector, const struct scene *scene, uint8_t *edges)
{
    cl_command_queue queue = detector->queue;
    const size_t pixels = PIXELS;
    const size_t grid[] = {WIDTH, HEIGHT};

    check(clEnqueueWriteBuffer(queue, detector->buffers[0], CL_FALSE, 0, 4 * PIXELS, scene->pixels,
                               0, NULL, NULL),
          "sending the frame");
    check(clEnqueueNDRangeKernel(queue, detector->to_grey, 1, NULL, &pixels, NULL, 0, NULL, NULL),
          "to_grey");
    check(clEnqueueNDRangeKernel(queue, detector->sobel, 2, NULL, grid, NULL, 0, NULL, NULL),
          "sobel");
    check(
        clEnqueueReadBuffer(queue, detector->buffers[2], CL_TRUE, 0, PIXELS, edges, 0, NULL, NULL),
        "fetching the edges");
}

static int inside(int value, int size)
{
    return value < 1 ? 1 : value > size - 2 ? size - 2 : value;
}

/* The same, written as two separable filters. */
static uint8_t *expected_edges(const struct scene *scene)
{
    uint8_t *grey = take_pages(PIXELS);
    uint8_t *edges = take_pages(PIXELS);

    for (size_t i = 0; i < PIXELS; i++)
        grey[i] = (uint8_t)((77 * scene->pixels[i][0] + 150 * scene->pixels[i][1] +
                             29 * scene->pixels[i][2]) /
                            256);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const uint8_t *centre = &grey[inside(y, HEIGHT) * WIDTH + inside(x, WIDTH)];
            int across = 0;
            int down = 0;

            for (int step = -1; step <= 1; step++) {
                across += (2 - abs(step)) * (centre[step * WIDTH + 1] - centre[step * WIDTH - 1]);
                down += (2 - abs(step)) * (centre[step + WIDTH] - centre[step - WIDTH]);
            }
            edges[y * WIDTH + x] = abs(across) + abs(down) > THRESHOLD ? 255 : 0;
        }
    }
    give_pages(grey, PIXELS);
    return edges;
}

int main(int argc, char **argv)
{
    long frames = parse_frame_count(argc, argv);
    const struct scene *scenes = draw_scenes();
    const uint8_t *expected[SCENES];
    struct detector detector;

    for (int i = 0; i < SCENES; i++)
        expected[i] = expected_edges(&scenes[i]);
    open_detector(&detector);
    for (long i = 0; i < frames; i++) {
        rtfit_job_begin();
        uint8_t *edges = take_pages(PIXELS);

        find_edges(&detector, &scenes[i % SCENES], edges);
        int is_right =
            memcmp(edges, expected[i % SCENES], PIXELS) == 0 && memchr(edges, 255, PIXELS);

        give_pages(edges, PIXELS);
        rtfit_job_end();
        if (!is_right) {
            fprintf(stderr, "edges: frame %ld differs from the CPU's\n", i);
            return 1;
        }
    }
    close_detector(&detector);
    printf("edges: %ld frames equal the CPU's, pixel for pixel\n", frames);
    return 0;
}
