# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the root of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

# install_packages GROUP...: installs what scripts/packages/GROUP*.txt lists and this machine lacks.
install_packages() {
    local group package wanted=() missing=() sudo=()
    for group in "$@"; do
        mapfile -t -O "${#wanted[@]}" wanted < <(cat scripts/packages/"$group"*.txt)
    done
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install the like of: ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build TARGET [CMAKE_OPTION...]: leaves an optimised build/bin/joulie-host and its plugins. The first
# time, it makes the profiles that guide the optimiser.
# With PRESET set, it builds that CMake preset instead, in build-PRESET.
build() {
    [[ -n ${PRESET:-} || -e build/profiling/done ]] || scripts/profile
    cmake --preset "${PRESET:-release}" --log-level=WARNING "${@:2}" >/dev/null
    cmake --build "build${PRESET:+-$PRESET}" --parallel "$(nproc)" --target "$1" >&2
}
