# shellcheck shell=dash
work() {
    keep "$@" -- "$PROGRAMS/workload" faults 500
}

keep doctor rtfit doctor --json
keep denied "$PROGRAMS/unprivileged" --perf rtfit record -o /tmp/denied.rtfit -- true

# The default events, which open and stay at zero.
work record rtfit record --json -n 2 -o zero.rtfit
keep predict rtfit predict zero.rtfit --deadline 1s --margin 5%
keep verify rtfit verify zero.rtfit --budget 100ev
work run rtfit run --budget 100ev

work record-writes rtfit record -n 1 --event page-faults --write-event r18 -o writes.rtfit
keep predict-reads rtfit predict writes.rtfit --deadline 1s --margin 5%
keep predict-writes rtfit predict writes.rtfit --deadline 1s --margin 5% --write-budget 10ev
keep verify-writes rtfit verify writes.rtfit -n 1 --budget 100ev --write-budget 10ev

seq 1 12000 >text
compress() {
    keep "$@" -- xz -1 -T1 -k -f text
}

compress record-cycles rtfit record --json -n 2 --event cycles:u -o cycles.rtfit
keep verify-cycles rtfit verify --json cycles.rtfit -n 1 --budget 250000ev --budget 500000ev
compress user rtfit run --json --event cycles:u --budget 250000ev
compress kernel rtfit run --json --event cycles --budget 250000ev

# What the regulator takes from a program that causes events in every period.
for period in 1ms 1s; do
    keep "period-$period" rtfit run --json --event page-faults --period $period --budget 99999ev -- \
        "$PROGRAMS/workload" faults 10000
done
