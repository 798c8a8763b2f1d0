/* A board file: what prediction and planning need to know of the hardware (docs/calibrate.md). */
#ifndef BANDWIDTH_BOARD_H
#define BANDWIDTH_BOARD_H

#include "bandwidth/budget.h"
#include "base/yaml.h"
#include "recording/recording.h"

#define BOARD_FORMAT_VERSION 1
#define BOARD_NAME_SIZE 64
#define BOARD_TEXT_SIZE 256
#define BOARD_PATH_SIZE 4096
#define MAX_BOARD_ACCELERATORS 32
#define MAX_MACHINE_FACTS 48
/* 100%, or a ratio of 1. */
#define WHOLE_PPM UINT64_C(1000000)

/* A master's share of DRAM is base_ppm + reads / fills[READS] + writes / fills[WRITES]. */
struct dram_model {
    /* Both are 0 where it is not calibrated. Writes cost what reads do unless the file says. */
    uint64_t fills_bytes_per_s[CHANNELS];
    uint64_t base_ppm;
    /* Stands in where writes are neither recorded nor regulated. WHOLE_PPM by default. */
    uint64_t writes_per_read_ppm;
};

enum board_control {
    CONTROL_NONE,
    CONTROL_QOS,
    CONTROL_CUDA_GATE,
    CONTROL_OPENCL_GATE,
};

struct board_qos {
    /* Its name in the chip's register map: by default, the accelerator's. */
    char device[BOARD_NAME_SIZE];
    /* 0 where they are not given, which only an accelerator that is not calibrated may leave. */
    uint64_t clock_hz;
    uint64_t transfer_bytes;
};

struct board_accelerator {
    char name[BOARD_NAME_SIZE];
    size_t line;
    struct dram_model dram;
    enum board_control control;
    struct board_qos qos;
};

/* A property that recordings store. A key that is here twice may have either value. */
struct machine_fact {
    char key[BOARD_TEXT_SIZE];
    char value[BOARD_TEXT_SIZE];
    size_t line;
};

enum calibration_method {
    /* A person wrote the figures, and the rest of struct calibration says nothing. */
    CALIBRATION_ENTERED,
    CALIBRATION_BUSY_CYCLES,
    CALIBRATION_KNEE,
};

struct calibration {
    enum calibration_method method;
    enum evidence evidence;
    /* How far below a measured point the model may be, as a share of DRAM. */
    uint64_t fit_error_ppm;
    /* If not, the limit is the highest load tested. */
    bool saturated;
    /* A few seconds' sweep, which is for trying things out. */
    bool quick;
    /* Other work had the CPUs during it. */
    bool disturbed;
    uint64_t highest_bytes_per_s;
    size_t line;
};

/* It owns nothing, so it can be copied. Zero is a board that says nothing. */
struct board {
    /* Where it was read. Every `line` is of this file: what is inherited has that of `based_on`. */
    char file[BOARD_PATH_SIZE];
    size_t line;
    /* Each may be empty. `chip` names a map of QoS registers, and `enforcer` one of apply's. */
    char name[BOARD_TEXT_SIZE];
    char chip[BOARD_NAME_SIZE];
    char enforcer[BOARD_NAME_SIZE];
    size_t enforcer_line;

    /* 0 where they are not given. */
    uint64_t cpu_count;
    uint64_t line_bytes;
    uint64_t saturation_ppm;
    uint64_t contention_latency_ns;
    bool has_overhead;
    struct overhead overhead;
    bool partitioned_cache;

    struct dram_model cpu;
    struct board_accelerator accelerators[MAX_BOARD_ACCELERATORS];
    size_t accelerator_count;
    struct machine_fact machine[MAX_MACHINE_FACTS];
    size_t machine_count;
    struct calibration calibration;
};

/* A shipped board's name, or a path. */
bool board_load(const char *name_or_path, struct board *board, struct rtfit_error *error);
/* Into a struct board: a map, a shipped name, or a path that is relative to the value's file. */
yaml_reader board_read;

/* With all that it was based on written out. */
void board_write(const struct board *board, FILE *out);

/* Finds it, or adds one of which nothing is known yet. */
bool board_add_accelerator(struct board *board, const char *name,
                           struct board_accelerator **accelerator, struct rtfit_error *error);
/* NULL where there is none. */
const struct board_accelerator *board_accelerator(const struct board *board, const char *name);

/* Fails, with the place and the remedy, unless the CPUs and `accelerator` (or NULL) have a model.
 */
bool board_check_calibrated(const struct board *board, const struct board_accelerator *accelerator,
                            struct rtfit_error *error);

bool board_has_fact(const struct board *board, const char *key, const char *value);

/*
 * Fails where the recording is of another machine or clock setting. `compared` is whether the two
 * have any fact in common: if not, that they match is an assumption.
 */
bool board_check_recording(const struct board *board, const struct recording *recording,
                           bool *compared, struct rtfit_error *error);

/* By enum calibration_method, and ended by NULL. */
extern const char *const calibration_method_names[];

#endif
