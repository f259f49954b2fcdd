/* A Vulkan layer, which the command names to the loader. There is one driver, so all instances and
 * devices have the same functions below it. */
#define VK_NO_PROTOTYPES
#include "api/node/preload/layers.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <vulkan/vk_layer.h>

/* clang-format off */
#define DEVICE_CALLS(X) \
    X(AllocateMemory) X(FreeMemory) X(CreateBuffer) X(DestroyBuffer) X(BindBufferMemory) \
    X(BindBufferMemory2) X(BindBufferMemory2KHR)
/* clang-format on */

#define AS_MEMBER(name) _Atomic PFN_vk##name name;
static struct {
    AS_MEMBER(GetInstanceProcAddr) AS_MEMBER(GetDeviceProcAddr) DEVICE_CALLS(AS_MEMBER)
} below;

/* Of a VkDeviceMemory or a VkBuffer. */
struct record {
    uint64_t handle;
    uint32_t object; /* the address of its buffer object, once it has one */
    uint64_t size;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *records;

static int by_handle(const void *first, const void *second)
{
    uint64_t a = ((const struct record *)first)->handle,
             b = ((const struct record *)second)->handle;
    return (a > b) - (a < b);
}

static void remember(struct record record)
{
    struct record *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    *copy = record;
    pthread_mutex_lock(&lock);
    if (!tsearch(copy, &records, by_handle))
        free(copy);
    pthread_mutex_unlock(&lock);
}

/* Zeros for one that is unknown. */
static struct record recall(uint64_t handle, bool forgets)
{
    struct record record = {handle};
    pthread_mutex_lock(&lock);
    struct record **node = (struct record **)tfind(&record, &records, by_handle),
                  *found = node ? *node : NULL;
    record = found ? *found : record;
    if (found && forgets) {
        tdelete(found, &records, by_handle);
        free(found);
    }
    pthread_mutex_unlock(&lock);
    return record;
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    last_subject = 0;
    VkResult result = below.AllocateMemory(device, info, allocator, memory);
    if (result == VK_SUCCESS)
        remember((struct record){(uint64_t)*memory, last_subject});
    return result;
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator)
{
    recall((uint64_t)memory, true);
    below.FreeMemory(device, memory, allocator);
}

static VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    VkResult result = below.CreateBuffer(device, info, allocator, buffer);
    if (result == VK_SUCCESS)
        remember((struct record){(uint64_t)*buffer, .size = info->size});
    return result;
}

static void DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    describe_part(NODE_REMOVE_PART, recall((uint64_t)buffer, true).object, (uint64_t)buffer, 0, 0);
    below.DestroyBuffer(device, buffer, allocator);
}

static void note_binding(VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    struct record record = recall((uint64_t)buffer, true);
    record.object = recall((uint64_t)memory, false).object;
    remember(record);
    describe_part(NODE_ADD_PART, record.object, (uint64_t)buffer, offset, record.size);
}

static VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                 VkDeviceSize offset)
{
    note_binding(buffer, memory, offset);
    return below.BindBufferMemory(device, buffer, memory, offset);
}

static const VkBindBufferMemoryInfo *note_bindings(uint32_t count,
                                                   const VkBindBufferMemoryInfo *all)
{
    for (uint32_t i = 0; i < count; i++)
        note_binding(all[i].buffer, all[i].memory, all[i].memoryOffset);
    return all;
}

static VkResult BindBufferMemory2(VkDevice device, uint32_t count,
                                  const VkBindBufferMemoryInfo *all)
{
    return below.BindBufferMemory2(device, count, note_bindings(count, all));
}

static VkResult BindBufferMemory2KHR(VkDevice device, uint32_t count,
                                     const VkBindBufferMemoryInfo *all)
{
    return below.BindBufferMemory2KHR(device, count, note_bindings(count, all));
}

/* The loader's link to the next layer. Both kinds start alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerDeviceCreateInfo *link = chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = link->pNext;
    return (void *)link;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    below.GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return ((PFN_vkCreateInstance)below.GetInstanceProcAddr(NULL, "vkCreateInstance"))(
        info, allocator, instance);
}

static VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    below.GetDeviceProcAddr = next->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = next->pNext;
    return ((PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(NULL, "vkCreateDevice"))(
        gpu, info, allocator, device);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name)
{
    if (same_text(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)GetDeviceProcAddr;
    PFN_vkVoidFunction function = below.GetDeviceProcAddr(device, name);
#define INTERCEPT(call)                            \
    if (function && same_text(name, "vk" #call)) { \
        below.call = (PFN_vk##call)function;       \
        return (PFN_vkVoidFunction)(call);         \
    }
    DEVICE_CALLS(INTERCEPT)
    return function;
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name)
{
    return same_text(name, "vkCreateInstance")        ? (PFN_vkVoidFunction)CreateInstance
           : same_text(name, "vkCreateDevice")        ? (PFN_vkVoidFunction)CreateDevice
           : same_text(name, "vkGetInstanceProcAddr") ? (PFN_vkVoidFunction)GetInstanceProcAddr
           : below.GetInstanceProcAddr                ? below.GetInstanceProcAddr(instance, name)
                                                      : NULL;
}

EXPORTED VkResult heddle_negotiate_layer(VkNegotiateLayerInterface *interface);
VkResult heddle_negotiate_layer(VkNegotiateLayerInterface *interface)
{
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
