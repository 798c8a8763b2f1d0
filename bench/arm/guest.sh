# shellcheck shell=dash
# The benchmark's part inside the ARM machine. `run` puts a call of `fixed` or `varying` after it,
# shellcheck disable=SC2154
# and sets $period, $interval, $lines and $runs. The command that each takes reads the file `input`.

# Budgets of 20, 35, 50, 70 and 90% of the recordings' mean rate, in events a period.
budgets_of() {
    rtfit predict --json --period "$period" --budget 1000000ev "$@" >alone.json
    for share in 0.2 0.35 0.5 0.7 0.9; do
        sqlite3 :memory: "select ceil($share * (j ->> 'read_events') / (j ->> 'isolated_ns')
            * (j ->> '\$.predictions[0].period_ns')) from (select cast(readfile('alone.json') as text) j)"
    done | sed 's/\.0$//'
}

record() {
    rtfit record --event page-faults --interval "$interval" --warmup 0 "$@" >/dev/null
}

# measure BUDGET COMMAND...: one run, added to runs.json.
measure() {
    local budget=$1
    shift
    echo "$1 at ${budget}ev" >/dev/console
    rtfit run --json --event page-faults --period "$period" --budget "${budget}ev" -- "$@" \
        >>runs.json 2>/dev/null
}

predict() {
    local budget options=''
    for budget in $budgets; do
        options="$options --budget ${budget}ev"
    done
    # shellcheck disable=SC2086
    rtfit predict --json --period "$period" $options ./*.rtfit >predicted.json
    rm input*
}

fixed() {
    head -n "$lines" /data/text >input
    record -n 10 -o all.rtfit -- "$@"
    budgets=$(budgets_of all.rtfit)
    for budget in $budgets; do
        for _ in $(seq "$runs"); do
            measure "$budget" "$@"
        done
    done
    predict
}

# The next input: another part of the text, from a fifth shorter to a fifth longer.
vary() {
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    tail -n "+$((seed % 100000 + 1))" /data/text |
        head -n "$((lines * (800 + seed / 65536 % 401) / 1000))" >input
}

varying() {
    seed=$lines
    for run in $(seq 10); do
        vary
        record -n 1 -o "$run.rtfit" -- "$@"
    done
    budgets=$(budgets_of ./*.rtfit)
    for budget in $budgets; do
        for _ in $(seq "$runs"); do
            vary
            measure "$budget" "$@"
        done
    done
    predict
}
