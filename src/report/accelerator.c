#include "report/accelerator.h"

#include "base/units.h"

static json_t *json_registers(const struct qos_channel *channel)
{
    return json_pack("{s:o s:o s:o}", "rate", json_quantity(channel->rate), "burst",
                     json_quantity(channel->burst), "peak", json_quantity(channel->peak));
}

json_t *json_accelerator_limit(const struct accelerator_limit *limit)
{
    json_t *bandwidth = json_quantity(accelerator_limit_bandwidth(limit));

    if (limit->limiter.kind == LIMIT_GATE)
        return json_pack("{s:o s:n s:{s:o}}", "bytes_per_s", bandwidth, "qos", "gate",
                         "burst_bytes", json_quantity(limit->gate.burst_bytes));
    return json_pack("{s:o s:{s:o s:o} s:n}", "bytes_per_s", bandwidth, "qos", "reads",
                     json_registers(&limit->qos[READS]), "writes",
                     json_registers(&limit->qos[WRITES]), "gate");
}

void print_gate(const struct gate_state *gate, FILE *out)
{
    const struct gate_counts *counts = &gate->counts;

    fprintf(out, "Gate:    %s at %s, with a burst of %s\n", gate_api_name(gate->api),
            format_bandwidth(gate->setting.bytes_per_s).text,
            format_bytes(gate->setting.burst_bytes).text);
    if (counts->commands == 0) {
        fputs("Gated:   nothing\n", out);
        return;
    }
    fprintf(out, "Gated:   %s command%s of %s process%s, charged %s; %s had not been recorded\n",
            format_count(counts->commands).text, plural(counts->commands),
            format_count(counts->processes).text, counts->processes == 1 ? "" : "es",
            format_bytes(counts->charged_bytes).text,
            format_count(counts->unrecorded_commands).text);
    fprintf(out, "Held:    %s of them, for %s in all; the largest, of %s, ran at full speed\n",
            format_count(counts->delayed_commands).text, format_duration(counts->waited_ns).text,
            format_bytes(counts->largest_charge_bytes).text);
}

json_t *json_gate(const struct gate_state *gate)
{
    const struct gate_counts *counts = &gate->counts;

    return json_pack(
        "{s:s s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "api", gate_api_name(gate->api),
        "bytes_per_s", json_quantity(gate->setting.bytes_per_s), "burst_bytes",
        json_quantity(gate->setting.burst_bytes), "processes", json_quantity(counts->processes),
        "commands", json_quantity(counts->commands), "unrecorded_commands",
        json_quantity(counts->unrecorded_commands), "delayed_commands",
        json_quantity(counts->delayed_commands), "escaped_commands",
        json_quantity(counts->escaped_commands), "charged_bytes",
        json_quantity(counts->charged_bytes), "largest_charge_bytes",
        json_quantity(counts->largest_charge_bytes), "waited_ns", json_quantity(counts->waited_ns));
}
