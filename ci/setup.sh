# shellcheck shell=bash
# Sourced by the scripts in this folder: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
packages_to_run=(gcc libc6-dev make cmake pkg-config ocl-icd-opencl-dev libjansson-dev libdw-dev libpng-dev
    libarchive-dev nettle-dev libuchardet-dev pocl-opencl-icd clinfo)
# shellcheck disable=SC2034 # used by the scripts that source this
packages_to_test=("${packages_to_run[@]}" libcmocka-dev python3 libjemalloc2 python3-junitparser python3-pyopencl
    libdebuginfod1 python3-pytest python3-pytest-xdist g++ libgtest-dev catch2)
# shellcheck disable=SC2034
runtimes_folder=${CLLEAK_RUNTIMES:-$root/build/runtimes}
may_install=true
arguments=()

# Takes --no-install out of the command line, and leaves the rest in `arguments`.
read_arguments() {
    local argument
    for argument in "$@"; do
        if [[ $argument == --no-install ]]; then may_install=false; else arguments+=("$argument"); fi
    done
}

fail() {
    echo "${0##*/}: $*" >&2
    exit 3
}

has_command() { command -v "$1" > /dev/null; }
has_library() { has_command pkg-config && pkg-config --exists "$1"; }
has_shared_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2> /dev/null | grep -F "$1" > /dev/null; }
can_compile() { printf '%s\nint main(void) { return 0; }\n' "$1" | "${CC:-cc}" -x c - -o /dev/null "${@:2}" 2> /dev/null; }

# Asks for the thing and not for the package, so that any way of installing it counts.
is_present() {
    case $1 in
        gcc) has_command "${CC:-cc}" ;;
        libc6-dev) can_compile '#include <stdio.h>' ;;
        ocl-icd-opencl-dev) can_compile '#include <CL/cl_icd.h>' -lOpenCL ;;
        pocl-opencl-icd) has_shared_library libpocl.so.2 ;;
        mesa-opencl-icd) has_shared_library libMesaOpenCL.so ;;
        libdebuginfod1) has_shared_library libdebuginfod.so.1 ;;
        libjemalloc2) has_shared_library libjemalloc.so ;;
        libjansson-dev) has_library jansson ;;
        libdw-dev) has_library libdw ;;
        libpng-dev) has_library libpng ;;
        libarchive-dev) has_library libarchive ;;
        nettle-dev) has_library nettle ;;
        libuchardet-dev) has_library uchardet ;;
        libcmocka-dev) has_library cmocka ;;
        libclang-rt-dev) CC=clang can_compile '' -fsanitize=fuzzer-no-link,address ;;
        libgtest-dev) has_library gtest ;;
        catch2) has_library catch2 ;;
        python3-pytest-xdist) /usr/bin/python3 -c "import xdist" 2> /dev/null ;;
        bubblewrap) has_command bwrap ;;
        binutils) has_command objdump ;;
        python3-opencv) /usr/bin/python3 -c "import cv2" 2> /dev/null ;;
        default-jdk-headless) has_command javac ;;
        lib* | *-headers | *-client | *-bin) dpkg-query --show --showformat='${Status}' "$1" 2> /dev/null | grep -q 'ok installed' ;;
        python3-*) /usr/bin/python3 -c "import ${1#python3-}" 2> /dev/null ;;
        *) has_command "$1" ;;
    esac
}

install_missing() {
    local package missing=() as_root=()
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    has_command apt-get || fail "install this system's equivalents of the Debian packages: ${missing[*]}"
    $may_install || fail "missing; install with: apt-get install ${missing[*]}"
    if ((EUID != 0)); then
        has_command sudo || fail "sudo is missing; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 ||
        fail "could not install: ${missing[*]}"
}

# Usage: [target=NAME] build PRESET [CMAKE_FLAG...]. Quiet unless it fails.
build() {
    local output
    echo "Building ($1)" >&2
    output=$(cd "$root" && cmake --preset "$@" 2>&1 &&
        cmake --build --preset "$1" --target "${target:-all}" --parallel "$(nproc)" 2>&1) || {
        echo "$output" >&2
        fail "the build failed"
    }
}

build_for_running() { target=clleak build default; }
