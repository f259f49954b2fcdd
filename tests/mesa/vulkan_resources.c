/* The statements that make resources. */
#include <stdlib.h>
#include <string.h>

#include "run_vulkan.h"

/* needs FEATURE... */
static void needs(Case *c)
{
    while (has_word(c)) {
        const char *feature = next_word(c);
        c->uses_addresses |= !strcmp(feature, "addresses");
        if (!device_has(c->device, feature))
            skip(c, feature);
    }
}

static void allocate(Case *c, Object *object, VkMemoryRequirements needed,
                     VkMemoryPropertyFlags flags)
{
    VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 c->uses_addresses ? &addressable : NULL, needed.size,
                                 memory_type(c->device, needed.memoryTypeBits, flags)};
    CHECK(vkAllocateMemory(c->device->handle, &info, NULL, &object->memory));
}

static void allocate_mapped(Case *c, Object *object, VkMemoryRequirements needed)
{
    void *bytes;
    allocate(c, object, needed,
             VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkMapMemory(c->device->handle, object->memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    object->bytes = bytes;
}

/* memory NAME BYTES */
static void memory(Case *c)
{
    Object *object = new_object(c, next_word(c));
    object->size = next_number(c);
    allocate_mapped(c, object, (VkMemoryRequirements){object->size, 1, UINT32_MAX});
}

static void place_buffer(Case *c, Object *object)
{
    VkMemoryRequirements needed;
    vkGetBufferMemoryRequirements(c->device->handle, object->buffer, &needed);
    const Object *home = object;
    uint32_t offset = 0;
    if (has_word(c)) {
        home = next_object(c);
        offset = next_number(c);
        if (offset % needed.alignment || offset + needed.size > home->size)
            fail(object->name, "cannot lie at that offset");
    } else {
        allocate_mapped(c, object, needed);
    }
    object->bytes = home->bytes + offset;
    CHECK(vkBindBufferMemory(c->device->handle, object->buffer, home->memory, offset));
}

/* buffer NAME USAGE [MEMORY OFFSET]
 * The file NAME gives its size and its first contents. */
static void buffer(Case *c)
{
    Object *object = new_object(c, next_word(c));
    void *contents = read_file(c->folder, object->name, &object->size);
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = object->size,
                               .usage = next_number(c)};
    if (c->uses_addresses)
        info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    CHECK(vkCreateBuffer(c->device->handle, &info, NULL, &object->buffer));
    place_buffer(c, object);
    memcpy(object->bytes, contents, object->size);
    free(contents);
}

/* Reads FORMAT FEATURES, and skips the case if the format lacks one of them. */
static VkFormat next_format(Case *c, bool of_buffer)
{
    VkFormat format = next_number(c);
    VkFormatProperties has;
    vkGetPhysicalDeviceFormatProperties(c->device->physical, format, &has);
    if (next_number(c) & ~(of_buffer ? has.bufferFeatures : has.optimalTilingFeatures))
        skip(c, "a format feature");
    return format;
}

/* texels NAME FORMAT FEATURES BUFFER OFFSET */
static void texels(Case *c)
{
    Object *object = new_object(c, next_word(c));
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .format = next_format(c, true), .range = VK_WHOLE_SIZE};
    info.buffer = next_object(c)->buffer;
    info.offset = next_number(c);
    if (!*c->lacks)
        CHECK(vkCreateBufferView(c->device->handle, &info, NULL, &object->texels));
}

static VkImageType image_type(VkImageViewType view)
{
    if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

/* Gives the image its memory, and the general layout, which it keeps. */
static void place_image(Case *c, Object *object)
{
    VkMemoryRequirements needed;
    vkGetImageMemoryRequirements(c->device->handle, object->image, &needed);
    allocate(c, object, needed, 0);
    CHECK(vkBindImageMemory(c->device->handle, object->image, object->memory, 0));
    VkImageMemoryBarrier change = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = object->image,
        .subresourceRange = whole_image,
    };
    vkCmdPipelineBarrier(c->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &change);
}

/* image NAME FORMAT FEATURES USAGE VIEW_TYPE WIDTH HEIGHT DEPTH LAYERS LEVELS */
static void image(Case *c)
{
    Object *object = new_object(c, next_word(c));
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .format = next_format(c, false),
                              .samples = VK_SAMPLE_COUNT_1_BIT, .tiling = VK_IMAGE_TILING_OPTIMAL};
    if (*c->lacks)
        return;
    info.usage = next_number(c);
    VkImageViewType type = next_number(c);
    info.imageType = image_type(type);
    if (type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
        info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    info.extent.width = next_number(c);
    info.extent.height = next_number(c);
    info.extent.depth = next_number(c);
    object->extent = info.extent;
    object->layers = info.arrayLayers = next_number(c);
    info.mipLevels = next_number(c);
    CHECK(vkCreateImage(c->device->handle, &info, NULL, &object->image));
    place_image(c, object);

    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = object->image,
                                  .viewType = type, .format = info.format,
                                  .subresourceRange = whole_image};
    if (info.usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT))
        CHECK(vkCreateImageView(c->device->handle, &view, NULL, &object->view));
}

/* sampler NAME MAG_FILTER MIN_FILTER MIP_MODE ADDRESS_U ADDRESS_V ADDRESS_W BORDER UNNORMALIZED */
static void sampler(Case *c)
{
    Object *object = new_object(c, next_word(c));
    VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    info.magFilter = next_number(c);
    info.minFilter = next_number(c);
    info.mipmapMode = next_number(c);
    info.addressModeU = next_number(c);
    info.addressModeV = next_number(c);
    info.addressModeW = next_number(c);
    info.borderColor = next_number(c);
    info.unnormalizedCoordinates = next_number(c);
    info.maxLod = info.unnormalizedCoordinates ? 0 : VK_LOD_CLAMP_NONE;
    CHECK(vkCreateSampler(c->device->handle, &info, NULL, &object->sampler));
}

void destroy_object(VkDevice device, const Object *object)
{
    vkDestroyPipeline(device, object->pipeline, NULL);
    vkDestroyPipelineLayout(device, object->layout, NULL);
    vkDestroyDescriptorPool(device, object->descriptors, NULL);
    vkDestroyDescriptorSetLayout(device, object->set_layout, NULL);
    vkDestroyEvent(device, object->event, NULL);
    vkDestroySampler(device, object->sampler, NULL);
    vkDestroyImageView(device, object->view, NULL);
    vkDestroyImage(device, object->image, NULL);
    vkDestroyBufferView(device, object->texels, NULL);
    vkDestroyBuffer(device, object->buffer, NULL);
    vkFreeMemory(device, object->memory, NULL);
}

const Statement resource_statements[] = {
    {"needs", needs},
    {"memory", memory},
    {"buffer", buffer},
    {"texels", texels},
    {"image", image},
    {"sampler", sampler},
    {NULL},
};
