/* Vulkan's device memory. */
#include "inject/hooks/backing.h"
#include "inject/hooks/vulkan_devices.h"

static bool imports_host_pointer(const VkMemoryAllocateInfo *request)
{
    for (const VkBaseInStructure *next = request->pNext; next; next = next->pNext) {
        if (next->sType == VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT)
            return true;
    }
    return false;
}

static VkResult trace_allocate(__typeof__(vkAllocateMemory) *real, VkDevice device,
                               const VkMemoryAllocateInfo *request,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    struct call call;

    if (call_in_progress(API_VULKAN))
        return real(device, request, allocator, memory);
    call_begin(&call, API_VULKAN);
    backing_begin();
    VkResult result = real(device, request, allocator, memory);

    vulkan_describe(device, request->memoryTypeIndex, &call.record);
    call.record.bytes = request->allocationSize;
    if (imports_host_pointer(request))
        call.record.kind = MEMORY_REGISTERED;
    if (result == VK_SUCCESS) {
        call_report(&call, TRACE_MADE, vulkan_address(device, *memory));
        backing_report(&call);
    } else if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) {
        call_report(&call, TRACE_REFUSED, 0);
    }
    call_end(&call);
    return result;
}
INTERCEPT_VULKAN(vkAllocateMemory, trace_allocate,
                 (VkDevice device, const VkMemoryAllocateInfo *request,
                  const VkAllocationCallbacks *allocator, VkDeviceMemory *memory),
                 (device, request, allocator, memory));

static void trace_free(__typeof__(vkFreeMemory) *real, VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator)
{
    struct call call;

    call_begin(&call, API_VULKAN);
    real(device, memory, allocator);
    if (memory)
        call_report(&call, TRACE_FREED, vulkan_address(device, memory));
    call_end(&call);
}
INTERCEPT_VULKAN_VOID(vkFreeMemory, trace_free,
                      (VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator),
                      (device, memory, allocator));

/* Mapped pages show in the process's resident size, where they must not be counted again. */
static void report_mapping(struct call *call, enum trace_type type, uint64_t owner,
                           const void *address)
{
    call->record.type = (uint8_t)type;
    call->record.owner = owner;
    call->record.address = (uintptr_t)address;
    if (call->traced)
        emit(&call->record);
}

/* The rest of an allocation from an offset has a size that is not known here, and is left out. */
static VkResult trace_map(__typeof__(vkMapMemory) *real, VkDevice device, VkDeviceMemory memory,
                          uint64_t offset, uint64_t bytes, uint32_t flags, void **address)
{
    struct call call;

    call_begin(&call, API_VULKAN);
    VkResult result = real(device, memory, offset, bytes, flags, address);

    call.record.bytes = bytes;
    if (result == VK_SUCCESS && (offset == 0 || bytes != VK_WHOLE_SIZE))
        report_mapping(&call, TRACE_BACKED, vulkan_address(device, memory), *address);
    call_end(&call);
    return result;
}
INTERCEPT_VULKAN(vkMapMemory, trace_map,
                 (VkDevice device, VkDeviceMemory memory, uint64_t offset, uint64_t bytes,
                  uint32_t flags, void **address),
                 (device, memory, offset, bytes, flags, address));

static void trace_unmap(__typeof__(vkUnmapMemory) *real, VkDevice device, VkDeviceMemory memory)
{
    struct call call;

    call_begin(&call, API_VULKAN);
    real(device, memory);
    report_mapping(&call, TRACE_UNBACKED, vulkan_address(device, memory), NULL);
    call_end(&call);
}
INTERCEPT_VULKAN_VOID(vkUnmapMemory, trace_unmap, (VkDevice device, VkDeviceMemory memory),
                      (device, memory));

static VkResult trace_swapchain(__typeof__(vkCreateSwapchainKHR) *real, VkDevice device,
                                const VkSwapchainCreateInfoKHR *request,
                                const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
    static _Atomic bool said;
    VkResult result = real(device, request, allocator, swapchain);

    if (result == VK_SUCCESS)
        emit_gap(&said, "made a Vulkan swapchain, whose images the driver allocates unseen");
    return result;
}
INTERCEPT_VULKAN(vkCreateSwapchainKHR, trace_swapchain,
                 (VkDevice device, const VkSwapchainCreateInfoKHR *request,
                  const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain),
                 (device, request, allocator, swapchain));
