/* Vulkan device memory that the host can map, which gives both its address and the gauge. */
#include <stdio.h>

#include "base/array.h"
#include "target/api/vulkan.h"
#include "target/probe/library.h"
#include "target/probe/mappings.h"
#include "target/probe/subject.h"

#define MAX_DEVICES 64

static struct {
    __typeof__(vkCreateInstance) *create_instance;
    __typeof__(vkEnumeratePhysicalDevices) *devices;
    __typeof__(vkGetPhysicalDeviceProperties) *properties;
    __typeof__(vkGetPhysicalDeviceMemoryProperties) *memory_properties;
    __typeof__(vkCreateDevice) *create_device;
    __typeof__(vkAllocateMemory) *allocate;
    __typeof__(vkMapMemory) *map;
    __typeof__(vkFreeMemory) *release;
} vk;

static const struct library_function functions[] = {
    {"vkCreateInstance", &vk.create_instance},
    {"vkEnumeratePhysicalDevices", &vk.devices},
    {"vkGetPhysicalDeviceProperties", &vk.properties},
    {"vkGetPhysicalDeviceMemoryProperties", &vk.memory_properties},
    {"vkCreateDevice", &vk.create_device},
    {"vkAllocateMemory", &vk.allocate},
    {"vkMapMemory", &vk.map},
    {"vkFreeMemory", &vk.release},
};

static VkDevice device;
static uint32_t memory_type;
/* To pass the device's limit is undefined, so we count. */
static uint32_t allocations_left;

static bool check(VkResult result, const char *function, struct rtfit_error *error)
{
    return result == VK_SUCCESS || FAIL(error, "%s gave error %d", function, result);
}

static bool choose_device(const char *argument, VkPhysicalDevice *physical,
                          struct rtfit_error *error)
{
    VkInstanceCreateInfo request = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkPhysicalDevice devices[MAX_DEVICES];
    VkInstance instance;
    uint32_t count = MAX_DEVICES;
    uint64_t index;

    if (!check(vk.create_instance(&request, NULL, &instance), "vkCreateInstance", error))
        return FAIL_AT(error, "no Vulkan driver");
    if (vk.devices(instance, &count, devices) < VK_SUCCESS)
        count = 0;
    if (!subject_device_index(argument, count, &index, error))
        return false;
    *physical = devices[index];
    return true;
}

static void describe(VkPhysicalDevice physical, struct subject_facts *facts)
{
    VkPhysicalDeviceProperties properties;

    vk.properties(physical, &properties);
    snprintf(facts->name, sizeof(facts->name), "%.*s", (int)sizeof(facts->name) - 1,
             properties.deviceName);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ||
        properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        facts->shares_dram = ANSWER_YES;
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        facts->shares_dram = ANSWER_NO;
    subject_set_gauge(facts, MAPPINGS_GAUGE, MAPPINGS_UNSEEN);
    allocations_left = properties.limits.maxMemoryAllocationCount;
}

static bool choose_memory_type(VkPhysicalDevice physical, struct rtfit_error *error)
{
    const uint32_t wanted =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    VkPhysicalDeviceMemoryProperties properties;

    vk.memory_properties(physical, &properties);
    for (memory_type = 0; memory_type < properties.memoryTypeCount; memory_type++) {
        if ((properties.memoryTypes[memory_type].propertyFlags & wanted) == wanted)
            return true;
    }
    return FAIL(error, "the device has no memory of its own that the host can map");
}

static bool open_vulkan(const char *argument, struct subject_facts *facts,
                        struct rtfit_error *error)
{
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo request = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue};
    VkPhysicalDevice physical;

    if (!library_load(VULKAN_LIBRARY, functions, COUNT_OF(functions), error))
        return FAIL_AT(error, "no Vulkan driver");
    if (!choose_device(argument, &physical, error) || !choose_memory_type(physical, error))
        return false;
    describe(physical, facts);
    return mappings_set_origin(error) &&
           check(vk.create_device(physical, &request, NULL, &device), "vkCreateDevice", error);
}

static bool allocate(struct trial_call *call, struct rtfit_error *error)
{
    const VkMemoryAllocateInfo request = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          .allocationSize = call->bytes,
                                          .memoryTypeIndex = memory_type};
    VkDeviceMemory memory;
    void *address;

    if (allocations_left == 0)
        return FAIL(error, "the device's maxMemoryAllocationCount is reached");
    if (!check(vk.allocate(device, &request, NULL, &memory), "vkAllocateMemory", error) ||
        !check(vk.map(device, memory, 0, VK_WHOLE_SIZE, 0, &address), "vkMapMemory", error))
        return false;
    allocations_left--;
    call->handle = (uintptr_t)memory;
    call->address = (uintptr_t)address;
    return true;
}

static bool release(const struct trial_call *allocation, struct rtfit_error *error)
{
    (void)error;
    vk.release(device, (VkDeviceMemory)(uintptr_t)allocation->handle, NULL);
    allocations_left++;
    return true;
}

const struct subject vulkan_subject = {
    "vulkan", open_vulkan, {allocate, release, mappings_writable_bytes}};
