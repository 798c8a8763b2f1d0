# shellcheck shell=dash
record() {
    local name=$1
    shift
    keep "$name" rtfit record --json -n 1 --warmup 0 --event page-faults -o "$name.rtfit" "$@"
}

record marked -- "$PROGRAMS/frames-marked" plain 12 200
for mode in plain threads signals; do
    record $mode --job-function frame -- "$PROGRAMS/frames" $mode 12 200
done
record nested --job-function frame -- "$PROGRAMS/frames" nested 4 200
export FRAME_LIBRARY="$PROGRAMS/frame-library.so"
record dlopen --job-function library_frame -- "$PROGRAMS/frames" dlopen 12 200
for name in marked plain; do
    keep verify-$name rtfit verify --json $name.rtfit -n 1 --budget 50ev
done
