# shellcheck shell=dash
# A slice of bench/arm/run. The budgets are about 20% and 50% of the program's mean rate.
seq 1 50000 | mawk '{ print $1 * 2654435761 % 1000003, "line", $1 }' >text
keep record rtfit record -n 2 --warmup 0 --event page-faults --interval 500us -o xz.rtfit -- \
    xz -1 -T1 -k -f text
keep verify rtfit verify --json xz.rtfit -n 1 --period 5ms --budget 8ev --budget 19ev
rm text text.xz
