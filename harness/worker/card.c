#include "worker/card.h"

#include <stdbool.h>

/* Older headers lack these. */
enum {
    DEVICE_UUID = 0x106A,
    DEVICE_PCI_BUS_INFO = 0x410F,
    DEVICE_TOPOLOGY_AMD = 0x4037,
    DEVICE_PCI_BUS_NV = 0x4008,
    DEVICE_PCI_SLOT_NV = 0x4009,
    DEVICE_PCI_DOMAIN_NV = 0x400A,
    TOPOLOGY_IS_PCIE = 1,
};

struct pci_address {
    cl_uint domain, bus, device, function;
};

#define ASK(device, name, answer)                                                                            \
    (clGetDeviceInfo(device, name, sizeof(answer), &(answer), NULL) == CL_SUCCESS)

static bool find_address(cl_device_id device, struct pci_address *address)
{
    if (ASK(device, DEVICE_PCI_BUS_INFO, *address))
        return true;
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } topology;
    if (ASK(device, DEVICE_TOPOLOGY_AMD, topology) && topology.type == TOPOLOGY_IS_PCIE) {
        *address = (struct pci_address){0, topology.bus, topology.device, topology.function};
        return true;
    }
    cl_uint slot;
    if (!ASK(device, DEVICE_PCI_BUS_NV, address->bus) || !ASK(device, DEVICE_PCI_SLOT_NV, slot))
        return false;
    if (!ASK(device, DEVICE_PCI_DOMAIN_NV, address->domain))
        address->domain = 0;
    address->device = slot >> 3;
    address->function = slot & 7;
    return true;
}

void card_identify(cl_device_id device, struct wire_device *description)
{
    struct pci_address address;
    if (find_address(device, &address))
        snprintf(description->pci_address, sizeof description->pci_address, "%04x:%02x:%02x.%x",
                 address.domain, address.bus & 0xFF, address.device & 0xFF, address.function & 0xF);
    cl_uchar uuid[16];
    if (ASK(device, DEVICE_UUID, uuid)) {
        char *end = description->uuid;
        for (size_t i = 0; i < sizeof uuid; i++)
            end += snprintf(end, 4, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", uuid[i]);
    }
    cl_ulong size;
    description->memory_size = ASK(device, CL_DEVICE_GLOBAL_MEM_SIZE, size) ? size : 0;
}
