/*
 * The gate's file, as rtfit and the gated processes map it. It has no lock: one compare-and-swap
 * takes a command's place in the line, so a process that dies at any point wastes only its charge.
 */
#ifndef TARGET_GATE_SHARED_H
#define TARGET_GATE_SHARED_H

#include <stdatomic.h>

#include "target/gate/gate.h"

/* The file's path, and the name of its API. */
#define GATE_VARIABLE "RTFIT_GATE"
#define GATE_API_VARIABLE "RTFIT_GATE_API"

#define GATE_MAGIC "rtfit gate\n"
#define GATE_FORMAT_VERSION 1
#define GATE_MAX_CHARGES 4096

struct gate_terms {
    struct gate_setting setting;
    uint64_t charge_count;
    struct charge charges[GATE_MAX_CHARGES];
};

/* In the order of struct gate_counts. */
enum gate_count {
    GATE_PROCESSES,
    GATE_COMMANDS,
    GATE_UNRECORDED,
    GATE_DELAYED,
    GATE_ESCAPED,
    GATE_CHARGED_BYTES,
    GATE_LARGEST_CHARGE,
    GATE_WAITED_NS,
    GATE_COUNTS,
};

struct gate_file {
    char magic[16];
    uint32_t version;
    uint32_t api;
    /* A change fills the terms that are not in use and then adds 1. Those in use are edition % 2.
     */
    _Atomic uint64_t edition;
    _Atomic uint64_t removed;
    /* On CLOCK_MONOTONIC: when the bucket is full again, and when it was last charged. */
    _Atomic uint64_t full_ns;
    _Atomic uint64_t charged_ns;
    _Atomic uint64_t counts[GATE_COUNTS];
    struct gate_terms terms[2];
};

/* These need only libc. `file` is open, and stays the caller's. NULL and errno on failure. */
struct gate_file *gate_map(int file, bool writable);
void gate_unmap(struct gate_file *gate);

/* A command's place in the line. */
struct gate_ticket {
    uint64_t name_hash;
    uint64_t size;
    /* The charge is never less. */
    uint64_t least_bytes;
    /* Set by gate_take. */
    uint64_t edition;
    uint64_t taken_ns;
    uint64_t release_ns;
};

/* Charges the command, and sets the time at which it may run. It never waits. */
void gate_take(struct gate_file *gate, struct gate_ticket *ticket, uint64_t now_ns);
/* Sleeps until then. Where the gate changes it takes a new place, and where it goes, none. */
void gate_wait(struct gate_file *gate, struct gate_ticket *ticket);

#endif
