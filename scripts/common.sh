# shellcheck shell=bash
# Shared by the scripts: they run from the top of the checkout and install what they lack.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2

say() {
    printf '%s\n' "$*" >&2
}

# listed_packages LIST: the packages of scripts/packages/LIST.txt, one a line.
listed_packages() {
    sed 's/ *#.*//; /^$/d' "scripts/packages/$1.txt"
}

# install_packages LIST...: installs the missing Debian packages of scripts/packages/LIST.txt.
install_packages() {
    local list package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        say "This is not a Debian system: install the equivalents of scripts/packages/ yourself."
        return 0
    fi
    for list in "$@"; do
        while read -r package; do
            if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
                missing+=("$package")
            fi
        done < <(listed_packages "$list")
    done
    ((${#missing[@]})) || return 0

    say "Installing: ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "That needs root. Ask for: apt-get install ${missing[*]}"
            return 2
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build_in FOLDER [CMAKE OPTION]...
build_in() {
    local folder=$1
    shift
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
    cmake --build "$folder" >&2
}
