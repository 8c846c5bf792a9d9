# shellcheck shell=bash
# Sourced by the scripts in this folder: sets up the runtimes of the survey. Those that are not Debian 12's own go to
# $CLLEAK_RUNTIMES (build/runtimes), and leave the machine's drivers as they are.
# shellcheck source=ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# NAME=SOURCE:PACKAGE
runtimes=(
    pocl-1.3=conda:pocl=1.3
    pocl-3.1=debian:pocl-opencl-icd
    pocl-5.0=conda:pocl-cpu=5.0
    pocl-6.0=conda:pocl-cpu=6.0
    pocl-7.1=conda:pocl-cpu=7.1
    rusticl-22.3=debian:mesa-opencl-icd
    rusticl-25.0=trixie:
    radeonsi-25.0=trixie:
    nouveau-25.0=trixie:
    clover-22.3=debian:mesa-opencl-icd
    oclgrind-21.10=debian:oclgrind
    intel-2022.2=conda:intel-opencl-rt=2022.2
    intel-2026.2=conda:intel-opencl-rt=2026.2
    intel-gpu-22.43=unpacked:intel-opencl-icd
)
debian_13=$runtimes_folder/debian-13

# Prints SOURCE:PACKAGE.
origin_of() {
    local runtime
    for runtime in "${runtimes[@]}"; do
        [[ ${runtime%%=*} == "$1" ]] && echo "${runtime#*=}" && return
    done
    fail "no runtime '$1'; there are: ${runtimes[*]%%=*}"
}

# Usage: fill_once FOLDER COMMAND... The command gets an empty folder as its last argument, which takes the name of
# FOLDER only if all went well.
fill_once() {
    [[ -d $1 ]] && return
    $may_install || fail "$1 is missing; leave out --no-install to have it set up"
    echo "Setting up $1" >&2
    rm -rf "$1.partial"
    mkdir -p "$1.partial"
    "${@:2}" "$1.partial" >&2 || fail "could not set up $1"
    mv "$1.partial" "$1"
}

unpack_intel_gpu() (
    packages=(intel-opencl-icd libigc1 libigdfcl1 libigdgmm12 libopencl-clang14 libllvmspirvlib14 libllvm14 libclang-cpp14)
    # With package lists of its own, since the machine may have none and only root can fetch those.
    own_lists=(-qq -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1/cache" -o "APT::Sandbox::User=$(id -un)")
    cd "$1" && mkdir -p lists/partial cache || exit
    # One unreachable source fails the update, though the others may have all that is needed.
    apt-get "${own_lists[@]}" update || true
    apt-get "${own_lists[@]}" download "${packages[@]}" || exit
    for package in *.deb; do dpkg-deb --extract "$package" . || exit; done
    rm -rf lists cache ./*.deb
)

unpack_debian_13() {
    local wanted=mesa-opencl-icd,mesa-drm-shim,clinfo,libjansson4,libarchive13t64,libnettle8t64,libpng16-16t64,libdw1t64
    wanted+=,libuchardet0
    # explore compiles the cases that it writes.
    wanted+=,gcc,libc6-dev,opencl-c-headers
    mmdebstrap --quiet --variant=apt --include="$wanted" trixie - | tar -x -C "$1" ./usr ./etc
}

# Installs the runtime, and sets `flags` to what selects it and `launcher` to what a command needs in front.
# shellcheck disable=SC2034 # for the scripts that source this
prepare_runtime() {
    local name=$1 origin libraries
    origin=$(origin_of "$name") || exit
    launcher=()
    case ${origin%%:*} in
        debian) install_missing "${origin#*:}" ;;
        unpacked) fill_once "$runtimes_folder/$name" unpack_intel_gpu ;;
        trixie)
            install_missing bubblewrap
            [[ -d $debian_13 ]] || install_missing mmdebstrap
            fill_once "$debian_13" unpack_debian_13
            launcher=(bwrap --dev-bind / / --ro-bind "$debian_13/usr" /usr --ro-bind "$debian_13/etc" /etc)
            ;;
        conda)
            [[ -d $runtimes_folder/$name/etc/OpenCL/vendors ]] ||
                { $may_install && has_command micromamba && micromamba create -y -q -p "$runtimes_folder/$name" -c conda-forge "${origin#*:}"; } ||
                fail "$name needs: micromamba create -p $runtimes_folder/$name -c conda-forge ${origin#*:}"
            ;;
    esac
    case $name in
        pocl-3.1) flags=(--icd pocl.icd) ;;
        rusticl-*) flags=(--icd rusticl.icd --env RUSTICL_ENABLE=llvmpipe --env LP_CL=1) ;;
        radeonsi-*) flags=(--no-execute --icd rusticl.icd --env RUSTICL_ENABLE=radeonsi --env LD_PRELOAD=libamdgpu_noop_drm_shim.so) ;;
        nouveau-*) flags=(--no-execute --icd rusticl.icd --env RUSTICL_ENABLE=nouveau --env LD_PRELOAD=libnouveau_noop_drm_shim.so) ;;
        clover-*) flags=(--icd mesa.icd --env LP_CL=1) ;;
        oclgrind-*) flags=(--icd /usr/lib/oclgrind/liboclgrind-rt-icd.so) ;;
        intel-gpu-*)
            libraries=$(echo "$runtimes_folder/$name"/usr/lib/*-linux-gnu)
            flags=(--no-execute --icd "$libraries/intel-opencl/libigdrcl.so" --env "LD_LIBRARY_PATH=$libraries" --env NEOReadDebugKeys=1
                --env SetCommandStreamReceiver=1 --env ProductFamilyOverride=tgllp --env AUBDumpCaptureFileName=/dev/null)
            ;;
        *) flags=(--icd "$runtimes_folder/$name/etc/OpenCL/vendors") ;;
    esac
}
