/* Allocates Vulkan's device memory, through each way of reaching the functions. */
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include "scenario.h"

static VkInstance instance;
static VkDevice device;

static VkDeviceMemory take(PFN_vkAllocateMemory allocate, size_t bytes)
{
    VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, bytes};
    VkDeviceMemory memory;

    SUCCEEDS(allocate(device, &request, NULL, &memory));
    return memory;
}

static void every_way(void)
{
    PFN_vkGetInstanceProcAddr by_instance =
        dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
    PFN_vkGetDeviceProcAddr by_device =
        (PFN_vkGetDeviceProcAddr)by_instance(instance, "vkGetDeviceProcAddr");
    PFN_vkFreeMemory release = (PFN_vkFreeMemory)by_device(device, "vkFreeMemory");

    vkFreeMemory(device, take(vkAllocateMemory, 100), NULL);
    release(device, take((PFN_vkAllocateMemory)by_instance(instance, "vkAllocateMemory"), 200),
            NULL);
    release(device, VK_NULL_HANDLE, NULL);
    take((PFN_vkAllocateMemory)by_device(device, "vkAllocateMemory"), 300);
    vkDestroyDevice(device, NULL);
}

static void idle(void)
{
    linger();
}

static void filled(void)
{
    VkDeviceMemory memory = take(vkAllocateMemory, 128 * MIB);
    void *pages;

    SUCCEEDS(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &pages));
    memset(pages, 1, 128 * MIB);
    vkUnmapMemory(device, memory);
    if (getenv("LINGER"))
        linger();
    vkFreeMemory(device, memory, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(every_way), SCENARIO(idle), SCENARIO(filled), {0}};
    const float priority = 1;
    VkInstanceCreateInfo instance_request = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo request = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue};
    VkPhysicalDevice physical;
    uint32_t count = 1;

    SUCCEEDS(vkCreateInstance(&instance_request, NULL, &instance));
    REQUIRE(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count == 1);
    SUCCEEDS(vkCreateDevice(physical, &request, NULL, &device));
    return run_scenario(scenarios, argv[argc > 0]);
}
