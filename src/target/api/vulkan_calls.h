/* The functions of target/api/vulkan.h, apart so that they can be compiled beside Khronos's. */
#ifndef TARGET_API_VULKAN_CALLS_H
#define TARGET_API_VULKAN_CALLS_H

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name);
PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name);

VkResult vkCreateInstance(const VkInstanceCreateInfo *request,
                          const VkAllocationCallbacks *allocator, VkInstance *instance);
void vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator);
VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t *count,
                                    VkPhysicalDevice *physical_devices);
void vkGetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                   VkPhysicalDeviceProperties *properties);
void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                         VkPhysicalDeviceMemoryProperties *properties);
VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *request,
                        const VkAllocationCallbacks *allocator, VkDevice *device);
void vkDestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator);

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *request,
                          const VkAllocationCallbacks *allocator, VkDeviceMemory *memory);
void vkFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator);
VkResult vkMapMemory(VkDevice device, VkDeviceMemory memory, uint64_t offset, uint64_t bytes,
                     uint32_t flags, void **address);
void vkUnmapMemory(VkDevice device, VkDeviceMemory memory);

VkResult vkCreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *request,
                              const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain);

#endif
