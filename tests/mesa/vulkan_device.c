/* Opens the device, and says what it can do. */
#include <string.h>

#include "run_vulkan.h"

VkInstance open_instance(void)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&info, NULL, &instance));
    return instance;
}

VkPhysicalDevice first_device(VkInstance instance)
{
    VkPhysicalDevice physical;
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || !count)
        fail("vkEnumeratePhysicalDevices", "there is no device");
    return physical;
}

static void choose_family(Device *device)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            device->family = i;
            device->has_timestamps = families[i].timestampValidBits > 0;
            return;
        }
    fail("the device", "has no compute queue");
}

/* Enables every core feature that the device has, but robustBufferAccess only if `robust`. */
void open_device(Device *device, VkPhysicalDevice physical, bool robust)
{
    *device = (Device){
        .physical = physical,
        .features_1_1 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                         &device->features_1_2},
        .features_1_2 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES},
    };
    choose_family(device);

    VkPhysicalDeviceSubgroupProperties subgroups = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              &subgroups};
    vkGetPhysicalDeviceProperties2(physical, &properties);
    device->subgroup_operations = subgroups.supportedOperations;

    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (properties.properties.apiVersion >= VK_API_VERSION_1_2)
        features.pNext = &device->features_1_1;
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = robust;
    device->features = features.features;

    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    CHECK(vkCreateDevice(physical, &info, NULL, &device->handle));
    vkGetDeviceQueue(device->handle, device->family, 0, &device->queue);
}

bool device_has(const Device *device, const char *feature)
{
    VkSubgroupFeatureFlags operations = device->subgroup_operations;
    const struct {
        const char *name;
        bool present;
    } features[] = {
        {"addresses", device->features_1_2.bufferDeviceAddress},
        {"cube_arrays", device->features.imageCubeArray},
        {"extended_gather", device->features.shaderImageGatherExtended},
        {"mirror_clamp", device->features_1_2.samplerMirrorClampToEdge},
        {"storage8", device->features_1_2.storageBuffer8BitAccess},
        {"storage16", device->features_1_1.storageBuffer16BitAccess},
        {"subgroup_arithmetic", operations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
        {"subgroup_ballot", operations & VK_SUBGROUP_FEATURE_BALLOT_BIT},
        {"subgroup_quad", operations & VK_SUBGROUP_FEATURE_QUAD_BIT},
        {"subgroup_relative", operations & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
        {"subgroup_shuffle", operations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
        {"subgroup_vote", operations & VK_SUBGROUP_FEATURE_VOTE_BIT},
        {"timestamps", device->has_timestamps},
    };
    for (size_t i = 0; i < COUNT(features); i++)
        if (!strcmp(features[i].name, feature))
            return features[i].present;
    fail("unknown feature", feature);
}

uint32_t memory_type(const Device *device, uint32_t allowed, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device->physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & flags) == flags)
            return i;
    fail("the device", "has no suitable memory");
}
