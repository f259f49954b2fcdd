/* Runs a compute shader, such as reverse.comp, over the numbers from 0 to 127 in two work-groups.
 * Nothing here knows of heddle.
 *
 * usage: vulkan SHADER.spv */
#include <vulkan/vulkan.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 128, GROUPS = 2, MOST_SHADER_WORDS = 1 << 16 };

#define CHECK(call) require((call) >= VK_SUCCESS, #call)

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
};

struct array {
    VkBuffer buffer;
    VkDeviceMemory memory;
    int *numbers;
};

struct kernel {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

static void require(int condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

/* The first device. On a Pi and on Rogue, its first family of queues can compute. */
static struct gpu open_gpu(void)
{
    struct gpu gpu = {0};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    CHECK(vkCreateInstance(&instance, NULL, &gpu.instance));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical));
    require(count == 1, "finding a device");
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    CHECK(vkCreateDevice(gpu.physical, &device, NULL, &gpu.device));
    return gpu;
}

static uint32_t coherent_type(struct gpu gpu, uint32_t allowed)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu.physical, &memory);
    uint32_t type = 0;
    while (type < memory.memoryTypeCount &&
           !(allowed >> type & 1 &&
             memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        type++;
    require(type < memory.memoryTypeCount, "finding memory that the host can map");
    return type;
}

static struct array create_array(struct gpu gpu)
{
    struct array array;
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = COUNT * sizeof(int),
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CHECK(vkCreateBuffer(gpu.device, &buffer, NULL, &array.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, array.buffer, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = coherent_type(gpu, needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(gpu.device, &memory, NULL, &array.memory));
    CHECK(vkBindBufferMemory(gpu.device, array.buffer, array.memory, 0));
    CHECK(vkMapMemory(gpu.device, array.memory, 0, VK_WHOLE_SIZE, 0, (void **)&array.numbers));
    return array;
}

static VkShaderModule load_shader(VkDevice device, const char *path)
{
    static uint32_t words[MOST_SHADER_WORDS];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "opening the shader");
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = fread(words, 1, sizeof words, file),
                                     .pCode = words};
    require(feof(file), "reading the shader");
    fclose(file);
    VkShaderModule shader;
    CHECK(vkCreateShaderModule(device, &info, NULL, &shader));
    return shader;
}

static struct kernel create_kernel(VkDevice device, const char *path)
{
    struct kernel kernel;
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 1, .pBindings = &binding};
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &kernel.set_layout));
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1, .pSetLayouts = &kernel.set_layout};
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &kernel.layout));
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .module = load_shader(device, path), .pName = "main"};
    VkComputePipelineCreateInfo pipeline = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = stage, .layout = kernel.layout};
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &pipeline, NULL, &kernel.pipeline));
    vkDestroyShaderModule(device, stage.module, NULL);
    return kernel;
}

/* The caller destroys the pool. */
static VkDescriptorSet describe(VkDevice device, struct kernel kernel, VkBuffer buffer,
                                VkDescriptorPool *pool)
{
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = 1, .pPoolSizes = &size};
    CHECK(vkCreateDescriptorPool(device, &info, NULL, pool));
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = *pool, .descriptorSetCount = 1,
                                              .pSetLayouts = &kernel.set_layout};
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(device, &allocation, &set));
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set,
                                  .descriptorCount = 1, .descriptorType = size.type,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return set;
}

static void record(VkCommandBuffer commands, struct kernel kernel, VkDescriptorSet set)
{
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &set, 0,
                            NULL);
    vkCmdDispatch(commands, GROUPS, 1, 1);
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &to_host, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));
}

static void dispatch(VkDevice device, struct kernel kernel, VkBuffer buffer)
{
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandPool pool;
    CHECK(vkCreateCommandPool(device, &info, NULL, &pool));
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = pool, .commandBufferCount = 1};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));
    VkDescriptorPool descriptors;
    record(commands, kernel, describe(device, kernel, buffer, &descriptors));

    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyDescriptorPool(device, descriptors, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: vulkan SHADER.spv\n", stderr);
        return 2;
    }
    struct gpu gpu = open_gpu();
    struct kernel kernel = create_kernel(gpu.device, argv[1]);
    struct array array = create_array(gpu);
    for (int i = 0; i < COUNT; i++)
        array.numbers[i] = i;
    dispatch(gpu.device, kernel, array.buffer);
    printf("%d %d ... %d\n", array.numbers[0], array.numbers[1], array.numbers[COUNT - 1]);

    vkDestroyBuffer(gpu.device, array.buffer, NULL);
    vkFreeMemory(gpu.device, array.memory, NULL);
    vkDestroyPipeline(gpu.device, kernel.pipeline, NULL);
    vkDestroyPipelineLayout(gpu.device, kernel.layout, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, kernel.set_layout, NULL);
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
}
