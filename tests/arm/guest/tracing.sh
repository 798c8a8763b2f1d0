# shellcheck shell=dash
keep stacks rtfit record --event none -o stacks.rtfit -- "$PROGRAMS/heap-client" stacks
keep family rtfit record --event none --trace-malloc -o family.rtfit -- \
    "$PROGRAMS/heap-client" family
keep footprint rtfit footprint --json --allocator tx2 stacks.rtfit
