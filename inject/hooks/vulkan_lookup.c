/* How a program finds Vulkan's functions. */
#include "inject/hooks/vulkan_devices.h"

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction function)
{
    return (PFN_vkVoidFunction)hook_wrap(hook_find(name), (void *)function);
}

static PFN_vkVoidFunction trace_instance_look_up(__typeof__(vkGetInstanceProcAddr) *real,
                                                 VkInstance instance, const char *name)
{
    return wrap(name, real(instance, name));
}
INTERCEPT(API_VULKAN, PFN_vkVoidFunction, NULL, vkGetInstanceProcAddr, trace_instance_look_up,
          (VkInstance instance, const char *name), (instance, name));

static PFN_vkVoidFunction trace_device_look_up(__typeof__(vkGetDeviceProcAddr) *real,
                                               VkDevice device, const char *name)
{
    return wrap(name, real(device, name));
}
INTERCEPT(API_VULKAN, PFN_vkVoidFunction, NULL, vkGetDeviceProcAddr, trace_device_look_up,
          (VkDevice device, const char *name), (device, name));

/* Every Vulkan program calls this, which shows that its calls do reach the hooks. */
static VkResult trace_instance(__typeof__(vkCreateInstance) *real,
                               const VkInstanceCreateInfo *request,
                               const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    struct call call;

    call_begin(&call, API_VULKAN);
    VkResult result = real(request, allocator, instance);

    call_end(&call);
    return result;
}
INTERCEPT_VULKAN(vkCreateInstance, trace_instance,
                 (const VkInstanceCreateInfo *request, const VkAllocationCallbacks *allocator,
                  VkInstance *instance),
                 (request, allocator, instance));
