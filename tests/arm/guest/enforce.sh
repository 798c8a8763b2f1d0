# shellcheck shell=dash
# Whole CPUs under a budget. The workload prints its own run time.
plan() {
    printf '%s\n' 'format: 1' 'period: 1ms' 'event_size: 64B' "read_event: $1" "evidence: $2" \
        'machine: {architecture: aarch64, cpu_id: arm-41-d03}' "cpus: [{cpu: 1, budget: $3}]" \
        'holds: yes' >plan.yaml
}

faults() {
    keep "$1" "$PROGRAMS/workload" move 1 faults "$2"
}

# The regulator's figures are up to a second old.
status() {
    sleep 1.1
    keep "$1" rtfit apply --status --json
}

ration=/proc/sys/kernel/sched_rt_runtime_us

faults free 2000
plan page-faults proxy 20ev
keep apply rtfit apply plan.yaml --json
keep ration-lifted cat $ration
faults held 2000
keep other-cpu "$PROGRAMS/workload" move 0 faults 2000
status running
kill -KILL "$(sed -n 's/.*"process \([0-9]*\) .*/\1/p' running.out)"
faults after-kill 2000
keep dead rtfit apply --status --json
keep restore rtfit apply --restore
keep ration-restored cat $ration

# Stalled nearly all the time, for longer than the kernel would otherwise let a thread spin.
plan page-faults proxy 1ev
rtfit apply plan.yaml >/dev/null
faults tight 1100
status tight-status
rtfit apply --restore >/dev/null

# `run` changes no setting, so there the same budget does not hold, which it must say.
# shellcheck disable=SC2016
keep rationed sh -c 'echo $$ >pid; exec "$@"' - \
    rtfit run --json --event page-faults --budget 1ev --cpu 1 --whole-cpus &
sleep 0.1
faults leaked 1500
kill "$(cat pid)"
wait

# A thread that the regulator cannot preempt spends 30 seconds' budget, which the CPU is spared.
plan page-faults proxy 1ev
rtfit apply plan.yaml >/dev/null
keep unpreempted "$PROGRAMS/workload" priority 99 move 1 faults 30000
faults after-debt 10
status overrun
rtfit apply --restore >/dev/null

plan r17 measured 20ev
keep stuck rtfit apply plan.yaml
keep nothing rtfit apply --status --json
