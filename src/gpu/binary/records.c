#include "gpu/binary/records.h"

#include "gpu/binary/bytes.h"

/* A record is a format, a name and two more bytes, whose meaning the format gives. */
enum {
    FORMAT_NO_VALUE = 1,
    FORMAT_BYTE = 2,
    FORMAT_HALF_WORD = 3,
    FORMAT_SIZED = 4,
    HEADER_BYTES = 4,
};

bool records_next(struct records *records, struct record *record, struct rtfit_error *error)
{
    const uint8_t *header = records->bytes;

    if (records->size < HEADER_BYTES)
        return FAIL(error, "it ends in the middle of a record");
    *record = (struct record){.name = header[1], .data = header + HEADER_BYTES};
    if (header[0] == FORMAT_BYTE)
        record->value = header[2];
    else if (header[0] == FORMAT_HALF_WORD)
        record->value = load_u16(header + 2);
    else if (header[0] == FORMAT_SIZED)
        record->size = load_u16(header + 2);
    else if (header[0] != FORMAT_NO_VALUE)
        return FAIL(error, "a record has the unknown format %u", header[0]);
    if (record->size > records->size - HEADER_BYTES)
        return FAIL(error, "a record of %zu bytes runs past its end", record->size);
    records->bytes += HEADER_BYTES + record->size;
    records->size -= HEADER_BYTES + record->size;
    return true;
}
