#include "store/vendor.h"

#include <string.h>

#include "support/text.h"

static const struct system_detail details[] = {
    {"Installed from (package of the driver library)", "package", "dpkg-query --search LIBRARY"},
    {"Packages", "packages", "dpkg-query --show *opencl* intel-igc* libigdgmm*"},
    {"/dev/dri", "dri", "ls -lnR /dev/dri"},
    {"lspci", "lspci", "lspci -vvv -k -s PCI_ADDRESS"},
    {"Kernel command line", "cmdline", "cat /proc/cmdline"},
    {"lsmod", "lsmod", "lsmod"},
    {"ROCm version", "rocm-version", "cat /opt/rocm/.info/version"},
    {"rocminfo --support", "rocminfo", "rocminfo --support"},
    {"nvidia-smi -L", "nvidia-smi", "nvidia-smi -L"},
    {"inxi -GSC -xx", "inxi", "inxi -GSC -xx -c 0"},
};

#define MESA                                                                                                 \
    "Mesa", "https://gitlab.freedesktop.org/mesa/mesa/-/issues",                                             \
        "Say whether you have tried the latest version of Mesa.", "package inxi"

static const struct vendor vendors[] = {
    {"Portable Computing Language", "PoCL", "https://github.com/pocl/pocl/issues", NULL, "package"},
    {"rusticl", MESA},
    {"Clover", MESA},
    {"NVIDIA", "NVIDIA", "https://forums.developer.nvidia.com",
     "After reproducing it, run `sudo nvidia-bug-report.sh` and attach nvidia-bug-report.log.gz. That file "
     "does name the machine.",
     "package nvidia-smi"},
    {"AMD Accelerated", "ROCm", "https://github.com/ROCm/ROCm/issues", NULL, "package rocm-version rocminfo"},
    {"Intel(R) OpenCL ", "Intel", "https://github.com/intel/compute-runtime/issues", NULL,
     "package packages dri lspci cmdline lsmod"},
    {"Intel", "Intel", "https://community.intel.com", NULL, "package"},
    {"Oclgrind", "Oclgrind", "https://github.com/jrprice/Oclgrind/issues", NULL, "package"},
    {"", "the driver's vendor", "their issue tracker or support address", NULL, "package lspci"},
};

const struct vendor *vendor_of(const struct device *device)
{
    const struct vendor *vendor = vendors;
    while (!strstr(device->platform ? device->platform : "", vendor->platform_mark))
        vendor++;
    return vendor;
}

const struct system_detail *vendor_detail(const struct vendor *vendor, size_t index)
{
    struct arena scratch = {0};
    struct string_list files = text_split(&scratch, vendor->detail_files, ' ');
    const struct system_detail *found = NULL;
    for (size_t i = 0; i < COUNT_OF(details) && index < files.count; i++)
        if (text_equal(details[i].file, files.items[index]))
            found = &details[i];
    arena_free(&scratch);
    return found;
}

const char *vendor_detail_path(struct arena *arena, const struct device *device,
                               const struct system_detail *detail)
{
    return arena_format(arena, "devices/%s/%s.txt", text_as_file_name(arena, device->id ? device->id : ""),
                        detail->file);
}
