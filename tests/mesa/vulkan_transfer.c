/* The statements that copy, fill and clear. */
#include <stdlib.h>

#include "run_vulkan.h"

/* copy FROM OFFSET TO OFFSET BYTES */
static void copy(Case *c)
{
    VkBufferCopy region;
    VkBuffer from = next_object(c)->buffer;
    region.srcOffset = next_number(c);
    VkBuffer to = next_object(c)->buffer;
    region.dstOffset = next_number(c);
    region.size = next_number(c);
    vkCmdCopyBuffer(c->commands, from, to, 1, &region);
}

/* fill BUFFER OFFSET WORD [BYTES] */
static void fill(Case *c)
{
    VkBuffer buffer = next_object(c)->buffer;
    uint32_t offset = next_number(c), word = next_number(c);
    vkCmdFillBuffer(c->commands, buffer, offset, has_word(c) ? next_number(c) : VK_WHOLE_SIZE,
                    word);
}

/* update BUFFER OFFSET FILE */
static void update(Case *c)
{
    VkBuffer buffer = next_object(c)->buffer;
    uint32_t offset = next_number(c);
    size_t size;
    void *bytes = read_file(c->folder, next_word(c), &size);
    vkCmdUpdateBuffer(c->commands, buffer, offset, size, bytes);
    free(bytes);
}

/* All layers of one mip level. */
typedef struct {
    VkImage image;
    VkImageSubresourceLayers layers;
    VkExtent3D extent;
} Level;

static uint32_t minified(uint32_t size, uint32_t level)
{
    return size >> level ? size >> level : 1;
}

/* Reads IMAGE LEVEL. */
static Level next_level(Case *c)
{
    const Object *object = next_object(c);
    uint32_t level = next_number(c);
    VkExtent3D full = object->extent;
    return (Level){
        object->image,
        {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, object->layers},
        {minified(full.width, level), minified(full.height, level), minified(full.depth, level)},
    };
}

/* Reads OFFSET [X Y WIDTH HEIGHT]. Without a rectangle, the region is the whole level. */
static VkBufferImageCopy next_region(Case *c, Level level)
{
    VkBufferImageCopy region = {next_number(c), .imageSubresource = level.layers,
                                .imageExtent = level.extent};
    if (has_word(c)) {
        region.imageOffset.x = (int32_t)next_number(c);
        region.imageOffset.y = (int32_t)next_number(c);
        region.imageExtent.width = next_number(c);
        region.imageExtent.height = next_number(c);
    }
    return region;
}

/* upload IMAGE LEVEL BUFFER OFFSET [X Y WIDTH HEIGHT] */
static void upload(Case *c)
{
    Level to = next_level(c);
    VkBuffer from = next_object(c)->buffer;
    VkBufferImageCopy region = next_region(c, to);
    vkCmdCopyBufferToImage(c->commands, from, to.image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
}

/* download IMAGE LEVEL BUFFER OFFSET [X Y WIDTH HEIGHT] */
static void download(Case *c)
{
    Level from = next_level(c);
    VkBuffer to = next_object(c)->buffer;
    VkBufferImageCopy region = next_region(c, from);
    vkCmdCopyImageToBuffer(c->commands, from.image, VK_IMAGE_LAYOUT_GENERAL, to, 1, &region);
}

/* copy_image FROM LEVEL TO LEVEL */
static void copy_image(Case *c)
{
    Level from = next_level(c), to = next_level(c);
    VkImageCopy region = {
        .srcSubresource = from.layers, .dstSubresource = to.layers, .extent = from.extent};
    vkCmdCopyImage(c->commands, from.image, VK_IMAGE_LAYOUT_GENERAL, to.image,
                   VK_IMAGE_LAYOUT_GENERAL, 1, &region);
}

/* clear IMAGE RED GREEN BLUE ALPHA */
static void clear(Case *c)
{
    VkImage image = next_object(c)->image;
    VkClearColorValue colour;
    for (size_t i = 0; i < COUNT(colour.uint32); i++)
        colour.uint32[i] = next_number(c);
    vkCmdClearColorImage(c->commands, image, VK_IMAGE_LAYOUT_GENERAL, &colour, 1, &whole_image);
}

const Statement transfer_statements[] = {
    {"copy", copy},         {"fill", fill},
    {"update", update},     {"upload", upload},
    {"download", download}, {"copy_image", copy_image},
    {"clear", clear},       {NULL},
};
