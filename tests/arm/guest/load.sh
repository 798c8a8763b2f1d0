# shellcheck shell=dash
keep stores "$PROGRAMS/vector-stores"
for pattern in read write non-temporal chase; do
    keep $pattern rtfit record --json -n 1 --warmup 0 --event load -o /tmp/load.rtfit -- \
        rtfit load --size 64KiB --total 4MiB --pattern $pattern
done
keep paced rtfit load --json --pattern write --size 1MiB --rate 100MiB/s --total 4MiB
