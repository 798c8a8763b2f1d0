/*
 * The memory that patched kernels share with the host and with a tool's device functions.
 * It is plain C that nvcc also compiles. docs/gpu-rewriter.md describes the channel's protocol.
 */
#ifndef RTFIT_GPU_DEVICE_H
#define RTFIT_GPU_DEVICE_H

#include <stdint.h>

/* What rtfit_patch_sum_accesses keeps, in four consecutive counters. */
struct rtfit_access_sums {
    /* The different 32-byte sectors of each warp's access, and the threads that made it. */
    uint64_t sectors;
    uint64_t threads;
    /* The addresses of the lowest and the highest sector, each plus RTFIT_SECTOR_SEEN. Else 0. */
    uint64_t lowest;
    uint64_t highest;
};

#define RTFIT_SECTOR_BYTES 32
#define RTFIT_SECTOR_SEEN (UINT64_C(1) << 63)

/* In device memory. The host writes it only while no patched kernel runs. */
struct rtfit_device_control {
    /* The position of the channel's next record: the bytes of all before it, lost ones too. */
    uint64_t reserved_bytes;
    /* Records that found no room. Once this is not 0, no writer waits for room. */
    uint64_t lost_records;
    /* What RTFIT_VALUE_LAUNCH gives. */
    uint64_t launch_value;
    /* The most times that a writer reads the ring's limit before it gives up. */
    uint32_t patience;
    uint32_t unused;
};

/*
 * The ring is host memory that the device can reach, zero at first. It is this header, then
 * `capacity` bytes, then RTFIT_RECORD_MAX_BYTES more so that no record wraps. The record at
 * position p starts p % capacity bytes after the header.
 */
struct rtfit_ring_header {
    /*
     * A record is written only at a position below this. The reader zeroes each record that it has
     * read, then stores its own position + capacity - RTFIT_RECORD_MAX_BYTES here.
     */
    uint64_t limit;
    uint64_t unused[15];
};

/*
 * One warp's pass through a trace probe. After it come the probe's values for each thread in
 * `mask`, lowest lane first, with no gaps, then padding up to a multiple of 8 bytes.
 */
struct rtfit_record {
    /*
     * The probe's number << 8 | the 32-bit words of one thread's values. It is never 0, and it is
     * stored last, together with `mask`, so the record is whole once it is seen.
     */
    uint32_t probe_and_words;
    /* The selected threads. It may be 0. */
    uint32_t mask;
    uint32_t block[3];
    /* One thread of the warp: threadIdx.x | threadIdx.y << 16 | threadIdx.z << 26. */
    uint32_t thread;
};

#define RTFIT_RECORD_MAX_WORDS 63
#define RTFIT_RECORD_MAX_BYTES 8192

/*
 * What RTFIT_VALUE_THREAD_STATE points to. It holds the registers that the instruction names and
 * those that the program will read again, and a device function may change any of them. The other
 * members are undefined, and `registers` ends after the last one that is held.
 */
struct rtfit_thread_state {
    /* Bit n is Pn, or UPn. What a warp shares must be set alike by all its threads in the call. */
    uint32_t predicates;
    uint32_t uniform_predicates;
    uint32_t uniform_registers[64];
    uint32_t registers[256];
};

#endif
