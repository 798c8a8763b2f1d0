/* The events that a program reports itself, through <rtfit/trace.h>. */
#include <rtfit/trace.h>

#include "inject/hooks/call.h"
#include "inject/hooks/loader.h"

EXPORT rtfit_trace_reporter rtfit_trace_report;

void rtfit_trace_report(uint32_t memory, uint32_t device, uint64_t address, uint64_t bytes)
{
    struct call call;

    call_begin(&call, API_CUSTOM);
    call.record.kind = memory == RTFIT_TRACE_SUBALLOCATED ? MEMORY_HEAP : MEMORY_DEVICE;
    call.record.device = (uint16_t)min_u64(device, UINT16_MAX);
    call.record.bytes = bytes;
    call_report(&call, memory == 0 ? TRACE_FREED : TRACE_MADE, address);
    call_end(&call);
}
