#include "inject/hooks/vulkan_devices.h"

#define DEVICE_LIMIT 64

/* In the order of the latest enumeration. */
static _Atomic(VkPhysicalDevice) enumerated[DEVICE_LIMIT];

/* A slot is claimed and filled before the program has its device. */
static struct known_device {
    _Atomic(VkDevice) device;
    uint16_t number;
    /* A bit for each memory type that is in the host's memory and not the device's. */
    uint32_t host_types;
} known_devices[DEVICE_LIMIT];

/* DEVICE_LIMIT for a device that is not known. */
static size_t find_slot(VkDevice device)
{
    size_t slot = 0;

    while (slot < DEVICE_LIMIT && known_devices[slot].device != device)
        slot++;
    return slot;
}

void vulkan_describe(VkDevice device, uint32_t memory_type, struct trace_record *record)
{
    size_t slot = find_slot(device);

    record->owner = (uintptr_t)device;
    record->kind = MEMORY_DEVICE;
    if (slot == DEVICE_LIMIT)
        return;
    record->device = known_devices[slot].number;
    if (memory_type < VK_MAX_MEMORY_TYPES && (known_devices[slot].host_types >> memory_type & 1))
        record->kind = MEMORY_PINNED;
}

uint64_t vulkan_address(VkDevice device, VkDeviceMemory memory)
{
    return (uintptr_t)memory ^ (uint64_t)find_slot(device) << 56;
}

static uint16_t number_of(VkPhysicalDevice physical)
{
    for (uint16_t i = 0; i < DEVICE_LIMIT; i++) {
        if (enumerated[i] == physical)
            return i;
    }
    return 0;
}

static uint32_t host_types_of(VkPhysicalDevice physical)
{
    __typeof__(vkGetPhysicalDeviceMemoryProperties) *get =
        IMPORT(vkGetPhysicalDeviceMemoryProperties);
    VkPhysicalDeviceMemoryProperties properties = {0};
    uint32_t types = 0;

    if (get)
        get(physical, &properties);
    for (uint32_t i = 0; i < properties.memoryTypeCount && i < VK_MAX_MEMORY_TYPES; i++) {
        uint32_t flags = properties.memoryTypes[i].propertyFlags;

        if ((flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) &&
            !(flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            types |= 1U << i;
    }
    return types;
}

static void remember(VkDevice device, VkPhysicalDevice physical)
{
    for (size_t slot = 0; slot < DEVICE_LIMIT; slot++) {
        VkDevice vacant = NULL;

        if (atomic_compare_exchange_strong(&known_devices[slot].device, &vacant, device)) {
            known_devices[slot].number = number_of(physical);
            known_devices[slot].host_types = host_types_of(physical);
            return;
        }
    }
}

static VkResult trace_enumerate(__typeof__(vkEnumeratePhysicalDevices) *real, VkInstance instance,
                                uint32_t *count, VkPhysicalDevice *found)
{
    struct call call;

    call_begin(&call, API_VULKAN);
    VkResult result = real(instance, count, found);

    for (uint32_t i = 0; call.traced && found && result >= 0 && i < *count && i < DEVICE_LIMIT; i++)
        enumerated[i] = found[i];
    call_end(&call);
    return result;
}
INTERCEPT_VULKAN(vkEnumeratePhysicalDevices, trace_enumerate,
                 (VkInstance instance, uint32_t *count, VkPhysicalDevice *physical_devices),
                 (instance, count, physical_devices));

static VkResult trace_create(__typeof__(vkCreateDevice) *real, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo *request,
                             const VkAllocationCallbacks *allocator, VkDevice *device)
{
    struct call call;

    call_begin(&call, API_VULKAN);
    VkResult result = real(physical, request, allocator, device);

    if (call.traced && result == VK_SUCCESS)
        remember(*device, physical);
    call_end(&call);
    return result;
}
INTERCEPT_VULKAN(vkCreateDevice, trace_create,
                 (VkPhysicalDevice physical, const VkDeviceCreateInfo *request,
                  const VkAllocationCallbacks *allocator, VkDevice *device),
                 (physical, request, allocator, device));

static void trace_destroy(__typeof__(vkDestroyDevice) *real, VkDevice device,
                          const VkAllocationCallbacks *allocator)
{
    size_t slot = find_slot(device);
    struct call call;

    call_begin(&call, API_VULKAN);
    if (call.traced && device && slot < DEVICE_LIMIT)
        known_devices[slot].device = NULL;
    real(device, allocator);
    call.record.owner = (uintptr_t)device;
    if (device)
        call_report(&call, TRACE_OWNER_ENDED, 0);
    call_end(&call);
}
INTERCEPT_VULKAN_VOID(vkDestroyDevice, trace_destroy,
                      (VkDevice device, const VkAllocationCallbacks *allocator),
                      (device, allocator));
