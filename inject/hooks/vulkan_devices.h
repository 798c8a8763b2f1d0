/* What the hooks remember of Vulkan's devices, to say where an allocation is. */
#ifndef HOOKS_VULKAN_DEVICES_H
#define HOOKS_VULKAN_DEVICES_H

#include "inject/hooks/hook.h"
#include "target/api/vulkan.h"

#define INTERCEPT_VULKAN(...) \
    INTERCEPT(API_VULKAN, VkResult, VK_ERROR_INITIALIZATION_FAILED, __VA_ARGS__)
#define INTERCEPT_VULKAN_VOID(...) INTERCEPT(API_VULKAN, void, (void)0, __VA_ARGS__)

/* Sets the record's device, owner and kind. */
void vulkan_describe(VkDevice device, uint32_t memory_type, struct trace_record *record);

/* A handle is unique only within its device. This is unique in the process. */
uint64_t vulkan_address(VkDevice device, VkDeviceMemory memory);

#endif
