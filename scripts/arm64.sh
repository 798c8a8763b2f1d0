# shellcheck shell=bash
# Debian's arm64 packages on a machine of another kind. They are unpacked in the user's cache, from
# the machine's own apt sources. The machine's package database and architectures are left alone.

arm64_cache=${XDG_CACHE_HOME:-$HOME/.cache}/rtfit/arm64

# arm64_apt PROGRAM ARGUMENT...: apt-get or apt-cache, as on an arm64 system with nothing installed.
arm64_apt() {
    local state=$arm64_cache/apt
    "$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$state" \
        -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" -o Debug::NoLocking=1 \
        -o "APT::Sandbox::User=$(id -un)" -o APT::Install-Recommends=0 -c "$state/no-hooks" "${@:2}"
}

arm64_update() {
    local state=$arm64_cache/apt
    mkdir -p "$state/lists/partial"
    : >"$state/status"
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$state/no-hooks"
    # A source that has no arm64 packages may fail. One that matters fails the download.
    arm64_apt apt-get update -qq 2>"$state/update.log" || true
}

# arm64_download FOLDER PACKAGE...: those and what they depend on. A kernel comes alone, because
# what it depends on only serves to install it.
arm64_download() {
    local folder=$1 package
    shift
    mkdir -p "$folder/partial"
    for package; do
        shift
        if [[ $package == linux-image-* ]]; then
            package=$(arm64_apt apt-cache depends "$package" | awk '/Depends:/ { print $2; exit }')
            (cd "$folder" && arm64_apt apt-get download -qq "$package") || return
        else
            set -- "$@" "$package"
        fi
    done
    arm64_apt apt-get install -qq -y --download-only -o "Dir::Cache::archives=$folder" "$@"
}

# arm64_root NAME PACKAGE...: prints the folder in which the packages lie unpacked.
arm64_root() (
    set -euo pipefail
    root=$arm64_cache/$1-$(printf '%s\n' "${@:2}" | sort -u | sha256sum | cut -c1-12)
    shift
    mkdir -p "$arm64_cache"
    exec 8>"$arm64_cache/lock"
    flock 8
    if [[ ! -d $root ]]; then
        say "Unpacking in $root, for arm64: $*"
        draft=$arm64_cache/draft
        rm -rf "$draft"
        arm64_update
        if ! arm64_download "$draft/packages" "$@" >&2; then
            cat "$arm64_cache/apt/update.log" >&2
            say "This machine's apt sources must offer Debian's arm64 packages: see docs/arm.md."
            exit 2
        fi
        for package in "$draft"/packages/*.deb; do
            dpkg-deb -x "$package" "$draft/root"
        done
        # An absolute link would lead to this machine's own file.
        find "$draft/root" -type l -lname '/*' -print0 | while read -r -d '' link; do
            ln -sfnr "$draft/root$(readlink "$link")" "$link"
        done
        mv "$draft/root" "$root"
        rm -rf "$draft"
    fi
    echo "$root"
)

# Prints the folder that has the libraries of scripts/packages/build.txt for arm64.
arm64_sysroot() {
    local libraries
    mapfile -t libraries < <(listed_packages build | grep -e '-dev$')
    arm64_root sysroot "${libraries[@]}"
}
