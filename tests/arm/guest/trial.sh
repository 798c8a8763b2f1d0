# shellcheck shell=dash
rtfit record -n 1 --warmup 0 --event none -o marked.rtfit -- "$PROGRAMS/frames-marked" plain 1 1
rtfit record -n 1 --warmup 0 --event none -o called.rtfit --job-function frame -- \
    "$PROGRAMS/frames" plain 1 1
cat >plan.yaml <<END
format: 1
period: 1ms
event_size: 64B
read_event: page-faults
holds: yes
cpus: [{cpu: 1, budget: 1000ev}]
tasks:
  - {name: high, cpus: [1], priority: 2, every: 40ms, recordings: [marked.rtfit],
     command: [$PROGRAMS/frames-marked, plain, '2', '1', '6']}
  - {name: low, cpus: [1], priority: 1, every: 40ms, deadline: 7ms, recordings: [called.rtfit],
     command: [$PROGRAMS/frames, plain, '2', '1', '2']}
END
keep plan rtfit verify --json plan.yaml

rtfit apply plan.yaml --enforcer regulator --state state
keep applied rtfit verify --json plan.yaml --state state
rtfit apply --restore --state state
