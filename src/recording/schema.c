#include "recording/schema.h"

const char recording_schema[] =
    "CREATE TABLE properties (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;"

    "CREATE TABLE runs (id INTEGER PRIMARY KEY, wall_ns INTEGER, cpu_ns INTEGER,"
    " preempted_ns INTEGER, reads INTEGER, writes INTEGER, flags INTEGER NOT NULL,"
    " samples INTEGER NOT NULL);"

    "CREATE TABLE sample_blocks (run INTEGER NOT NULL, first_sample INTEGER NOT NULL,"
    " samples INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (run, first_sample));"

    "CREATE TABLE jobs (run INTEGER NOT NULL, sequence INTEGER NOT NULL, process INTEGER NOT NULL,"
    " thread INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL,"
    " counted_ns INTEGER, flags INTEGER NOT NULL, PRIMARY KEY (run, sequence)) WITHOUT ROWID;"

    "CREATE TABLE allocations (run INTEGER NOT NULL, sequence INTEGER NOT NULL,"
    " time_ns INTEGER NOT NULL, process INTEGER NOT NULL, thread INTEGER NOT NULL,"
    " action INTEGER NOT NULL, api INTEGER NOT NULL, kind INTEGER NOT NULL,"
    " device INTEGER NOT NULL, stream INTEGER NOT NULL, address INTEGER NOT NULL,"
    " bytes INTEGER NOT NULL, site INTEGER NOT NULL, observed_reserved_bytes INTEGER,"
    " PRIMARY KEY (run, sequence)) WITHOUT ROWID;"

    "CREATE TABLE sites (id INTEGER PRIMARY KEY, stack TEXT NOT NULL UNIQUE);"

    "CREATE TABLE host_memory (run INTEGER NOT NULL, time_ns INTEGER NOT NULL,"
    " heap_bytes INTEGER, stack_bytes INTEGER, library_bytes INTEGER, shared_bytes INTEGER,"
    " dma_buf_bytes INTEGER, other_bytes INTEGER, traced_bytes INTEGER);"

    "CREATE TABLE gaps (run INTEGER NOT NULL, lost_events INTEGER, reason TEXT NOT NULL);"

    "CREATE TABLE commands (run INTEGER NOT NULL, process INTEGER NOT NULL, queue INTEGER,"
    " size INTEGER NOT NULL, queued_ns INTEGER NOT NULL, start_ns INTEGER NOT NULL,"
    " end_ns INTEGER NOT NULL, read_bytes INTEGER NOT NULL, written_bytes INTEGER NOT NULL,"
    " name TEXT NOT NULL);"
    "CREATE INDEX commands_of_run ON commands (run);"

    "CREATE TABLE gpu_launches (run INTEGER NOT NULL, sequence INTEGER NOT NULL,"
    " process INTEGER NOT NULL, start_ns INTEGER, end_ns INTEGER, counted INTEGER,"
    " read_sectors INTEGER, read_bytes INTEGER, written_sectors INTEGER, written_bytes INTEGER,"
    " kernel TEXT NOT NULL, uncounted TEXT NOT NULL, PRIMARY KEY (run, sequence));"

    "CREATE TABLE gpu_buffers (counted INTEGER NOT NULL, buffer INTEGER NOT NULL,"
    " bytes INTEGER NOT NULL, site INTEGER NOT NULL, read_sectors INTEGER NOT NULL,"
    " read_bytes INTEGER NOT NULL, written_sectors INTEGER NOT NULL,"
    " written_bytes INTEGER NOT NULL, kernel TEXT NOT NULL);";
