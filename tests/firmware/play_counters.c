/*
 * A program whose traffic shows in a file that stands for physical memory.
 *
 *   FILE play STEPS   in each millisecond a CPU reads 1 MiB and writes 64 KiB on each controller,
 *                     and another master reads 512 KiB
 *   FILE ring         has the emulated machine, whose RAM the file is, play its rounds
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "s32v234.h"

#define WINDOW_BYTES (2 << 20)
#define PATIENCE_MS 30000

static void play_step(char *window, uint64_t address)
{
    volatile struct profiling *controller = (void *)(window + address - RAM + PROFILING_OFFSET);

    controller->cycles += controller->control == ENABLED;
    if (counts_master(controller, CPU_ID)) {
        controller->read_bytes += 1 << 20;
        controller->written_bytes += 64 << 10;
    }
    if (counts_master(controller, OTHER_ID))
        controller->read_bytes += 512 << 10;
}

int main(int argc, char **argv)
{
    int plays = argc == 4 && strcmp(argv[2], "play") == 0;
    int fd = argc > 2 ? open(argv[1], O_RDWR) : -1;
    char *window =
        mmap(NULL, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, plays ? RAM : 0);

    if (window == MAP_FAILED)
        return 2;
    for (long steps = plays ? strtol(argv[3], NULL, 10) : 0; steps > 0; steps--) {
        play_step(window, FIRST_CONTROLLER);
        play_step(window, SECOND_CONTROLLER);
        usleep(1000);
    }
    if (plays)
        return 0;
    volatile uint64_t *bell = (void *)(window + BELL - RAM);

    *bell = 1;
    for (int waited_ms = 0; *bell && waited_ms < PATIENCE_MS; waited_ms++)
        usleep(1000);
    return *bell ? 1 : 0;
}
