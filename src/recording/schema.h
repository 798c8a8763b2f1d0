/* The tables of a recording. docs/recording.md explains each column. */
#ifndef RECORDING_SCHEMA_H
#define RECORDING_SCHEMA_H

/* "RTFT", as SQLite's application id. */
#define RECORDING_APPLICATION_ID 0x52544654

extern const char recording_schema[];

#endif
