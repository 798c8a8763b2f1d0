/*
 * The part of Vulkan that rtfit uses, so that it builds without Vulkan's headers. Nothing links
 * against these: __typeof__(vkAllocateMemory) * is the type of what dlsym returns.
 * tests/trace/declarations compares them with Khronos's header.
 */
#ifndef TARGET_API_VULKAN_H
#define TARGET_API_VULKAN_H

#include <stddef.h>
#include <stdint.h>

#define VULKAN_LIBRARY "libvulkan.so.1"

typedef int VkResult;
typedef void (*PFN_vkVoidFunction)(void);

typedef struct vulkan_device *VkDevice;
typedef struct vulkan_instance *VkInstance;
typedef struct vulkan_memory *VkDeviceMemory;
typedef struct vulkan_physical_device *VkPhysicalDevice;
typedef struct vulkan_swapchain *VkSwapchainKHR;

/* Passed on without being read. */
typedef struct vulkan_allocator VkAllocationCallbacks;
typedef struct vulkan_swapchain_request VkSwapchainCreateInfoKHR;

enum {
    VK_SUCCESS = 0,
    VK_INCOMPLETE = 5,
    VK_ERROR_OUT_OF_HOST_MEMORY = -1,
    VK_ERROR_OUT_OF_DEVICE_MEMORY = -2,
    VK_ERROR_INITIALIZATION_FAILED = -3,

    VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO = 1,
    VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO = 2,
    VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO = 3,
    VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO = 5,
    VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT = 1000178000,

    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT = 1,
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT = 2,

    VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU = 1,
    VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU = 2,
    VK_PHYSICAL_DEVICE_TYPE_CPU = 4,

    VK_MAX_MEMORY_TYPES = 32,
    VK_MAX_MEMORY_HEAPS = 16,
};

#define VK_WHOLE_SIZE (~0ULL)

typedef struct VkBaseInStructure {
    unsigned sType;
    const struct VkBaseInStructure *pNext;
} VkBaseInStructure;

typedef struct {
    unsigned sType;
    const void *pNext;
    uint32_t flags;
    const void *pApplicationInfo;
    uint32_t enabledLayerCount;
    const char *const *ppEnabledLayerNames;
    uint32_t enabledExtensionCount;
    const char *const *ppEnabledExtensionNames;
} VkInstanceCreateInfo;

typedef struct {
    unsigned sType;
    const void *pNext;
    uint32_t flags;
    uint32_t queueFamilyIndex;
    uint32_t queueCount;
    const float *pQueuePriorities;
} VkDeviceQueueCreateInfo;

typedef struct {
    unsigned sType;
    const void *pNext;
    uint32_t flags;
    uint32_t queueCreateInfoCount;
    const VkDeviceQueueCreateInfo *pQueueCreateInfos;
    uint32_t enabledLayerCount;
    const char *const *ppEnabledLayerNames;
    uint32_t enabledExtensionCount;
    const char *const *ppEnabledExtensionNames;
    const void *pEnabledFeatures;
} VkDeviceCreateInfo;

typedef struct {
    unsigned sType;
    const void *pNext;
    uint64_t allocationSize;
    uint32_t memoryTypeIndex;
} VkMemoryAllocateInfo;

typedef struct {
    uint32_t memoryTypeCount;
    struct {
        uint32_t propertyFlags;
        uint32_t heapIndex;
    } memoryTypes[VK_MAX_MEMORY_TYPES];
    uint32_t memoryHeapCount;
    struct {
        uint64_t size;
        uint32_t flags;
    } memoryHeaps[VK_MAX_MEMORY_HEAPS];
} VkPhysicalDeviceMemoryProperties;

typedef struct {
    uint32_t unread_versions[4];
    unsigned deviceType;
    char deviceName[256];
    uint8_t pipelineCacheUUID[16];
    struct {
        uint32_t unread_before[9];
        uint32_t maxMemoryAllocationCount;
        uint64_t unread_after[58];
    } limits;
    uint32_t unread_sparse[5];
} VkPhysicalDeviceProperties;

#include "target/api/vulkan_calls.h"

#endif
