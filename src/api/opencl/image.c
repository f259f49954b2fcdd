/* Creating and querying images. */
#include "api/opencl/image.h"

static const struct image_shape SHAPES[] = {
    {CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, false},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", 1, false, MOST_BUFFER_TEXELS},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 1, true},
    {CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, false},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 2, true},
    {CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, false, MOST_VOLUME_WIDTH},
};

const struct image_shape *shape_of_type(const char *type)
{
    for (const struct image_shape *shape = SHAPES; shape < SHAPES + COUNT_OF(SHAPES); shape++)
        if (same_text(type, shape->type))
            return shape;
    return NULL;
}

static const struct image_shape *shape_of_code(cl_mem_object_type code)
{
    for (const struct image_shape *shape = SHAPES; shape < SHAPES + COUNT_OF(SHAPES); shape++)
        if (shape->code == code)
            return shape;
    return NULL;
}

static cl_image_format code_of(struct texel_format format)
{
    return (cl_image_format){format.order->code, format.type->code};
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint room, cl_image_format *formats, cl_uint *count_out)
{
    NOTE_CALL();
    TRY(check_handle(context, TYPE_CONTEXT, "context"));
    TRY(check_flags(flags));
    if (!shape_of_code(type))
        return DECLINE(CL_INVALID_VALUE, "image_type 0x%x is no type of image", type);
    if (formats && !room)
        return REFUSE(CL_INVALID_VALUE, "image_formats is given, but num_entries is 0");
    cl_uint count = 0;
    for (struct texel_format format; has_images() && format_at(count, &format); count++)
        if (formats && count < room)
            formats[count] = code_of(format);
    if (count_out)
        *count_out = count;
    return CL_SUCCESS;
}

/* The formats that OpenCL has, and this device has not. */
static bool is_unsupported(cl_image_format format)
{
    cl_channel_type type = format.image_channel_data_type;
    bool is_packed = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
    switch (format.image_channel_order) {
    case CL_RGB:
    case CL_RGBx: return is_packed;
    case CL_Rx:
    case CL_RGx: return !is_packed && type >= CL_SNORM_INT8 && type <= CL_FLOAT;
    default: return format.image_channel_order >= CL_DEPTH && format.image_channel_order <= CL_ABGR;
    }
}

static cl_int find_format(const cl_image_format *wanted, struct texel_format *format)
{
    for (unsigned i = 0; wanted && format_at(i, format); i++)
        if (format->order->code == wanted->image_channel_order &&
            format->type->code == wanted->image_channel_data_type)
            return CL_SUCCESS;
    if (wanted && is_unsupported(*wanted))
        return DECLINE(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                       "clGetSupportedImageFormats does not list image_format");
    return REFUSE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                  "image_format is NULL, or its order and its type make no format");
}

static cl_int take_size(const struct image_shape *shape, const cl_image_desc *wanted,
                        struct texture *texture)
{
    static const char *const NAMES[] = {"width", "height", "depth"};
    const size_t sides[] = {wanted->image_width, wanted->image_height, wanted->image_depth};
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_layers = axis == 2 && shape->is_array;
        size_t size = is_layers                  ? wanted->image_array_size
                      : axis < shape->dimensions ? sides[axis]
                                                 : 1;
        size_t most = is_layers     ? MOST_IMAGE_LAYERS
                      : shape->most ? shape->most
                                    : gpu_machine()->max_image_size;
        if (!size || size > most)
            return REFUSE(CL_INVALID_IMAGE_SIZE, "image_%s is %zu, but must be 1 to %zu",
                          is_layers ? "array_size" : NAMES[axis], size, most);
        texture->size[axis] = (uint32_t)size;
    }
    texture->dimensions = shape->dimensions;
    texture->is_array = shape->is_array;
    return CL_SUCCESS;
}

/* Either pitch may be 0, for no padding. The size of the whole goes to pitch[3]. */
static cl_int find_pitches(const struct texture *texture, size_t row, size_t slice, size_t pitch[4])
{
    bool has_slices = texture->is_array || texture->dimensions == 3;
    const size_t given[] = {0, row, has_slices ? slice : 0, 0};
    pitch[0] = texel_size(texture->format);
    for (unsigned i = 1; i < 4; i++) {
        size_t least = pitch[i - 1] * texture->size[i - 1];
        pitch[i] = given[i] ? given[i] : least;
        if (pitch[i] < least || pitch[i] % pitch[i - 1])
            return REFUSE(CL_INVALID_IMAGE_DESCRIPTOR,
                          "image_%s_pitch is %zu, but must be a multiple of %zu from %zu on",
                          i == 1 ? "row" : "slice", pitch[i], pitch[i - 1], least);
        if (pitch[i] > largest_buffer(gpu_machine()))
            return REFUSE(CL_INVALID_IMAGE_SIZE, "the image takes more than %u bytes",
                          largest_buffer(gpu_machine()));
    }
    return CL_SUCCESS;
}

static void copy_rows(cl_mem image, const uint8_t *host, const size_t pitch[3])
{
    const struct texture *texture = &image->texture;
    for (size_t z = 0; z < texture->size[2]; z++)
        for (size_t y = 0; y < texture->size[1]; y++)
            memcpy(image->content + z * texture->pitch[2] + y * texture->pitch[1],
                   host + z * pitch[2] + y * pitch[1], texture->size[0] * pitch[0]);
}

static cl_int create_over_buffer(cl_context context, cl_mem_flags flags, cl_mem buffer, size_t size,
                                 cl_mem *result)
{
    if (!is_buffer(buffer) || buffer->context != context)
        return REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc has no live buffer of this context");
    if (!inherit_flags(buffer->flags, &flags))
        return REFUSE(CL_INVALID_VALUE,
                      "flags names a host pointer, or allows more than those of the buffer");
    if (size > buffer->size)
        return REFUSE(CL_INVALID_IMAGE_SIZE, "the image takes %zu bytes, and its buffer has %zu",
                      size, buffer->size);
    return create_view(buffer, flags, 0, size, result);
}

static cl_int create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *wanted, void *host, cl_mem *result)
{
    TRY(check_has_images(context));
    TRY(check_flags(flags));
    struct texture texture = {0};
    TRY(find_format(format, &texture.format));
    const struct image_shape *shape = wanted ? shape_of_code(wanted->image_type) : NULL;
    if (shape && wanted->buffer && shape->code == CL_MEM_OBJECT_IMAGE2D)
        return DECLINE(CL_INVALID_OPERATION, "this device makes no 2-D image from a buffer");
    if (!shape || wanted->num_mip_levels || wanted->num_samples ||
        !wanted->buffer == (shape->code == CL_MEM_OBJECT_IMAGE1D_BUFFER))
        return REFUSE(CL_INVALID_IMAGE_DESCRIPTOR,
                      "image_desc has an unknown type, mip levels, samples, or a buffer that does "
                      "not go with its type");
    TRY(take_size(shape, wanted, &texture));
    TRY(check_host_pointer(flags, host));
    if (!host && !wanted->buffer && (wanted->image_row_pitch || wanted->image_slice_pitch))
        return REFUSE(CL_INVALID_IMAGE_DESCRIPTOR, "a pitch is given, but host_ptr is NULL");

    size_t in_host[4], pitch[4];
    TRY(find_pitches(&texture, wanted->image_row_pitch, wanted->image_slice_pitch, in_host));
    bool shares = flags & CL_MEM_USE_HOST_PTR;
    TRY(find_pitches(&texture, shares ? in_host[1] : 0, shares ? in_host[2] : 0, pitch));
    TRY(wanted->buffer ? create_over_buffer(context, flags, wanted->buffer, pitch[3], result)
                       : create_memory(context, flags, pitch[3], host, result));
    cl_mem image = *result;
    texture.address = image->address;
    texture.texels = image->content;
    for (unsigned axis = 0; axis < 3; axis++)
        texture.pitch[axis] = (uint32_t)pitch[axis];
    image->shape = shape;
    image->texture = texture;
    if (host && !shares)
        copy_rows(image, host, in_host);
    if (host)
        buffer_mark_written(image, 0, image->size);
    return CL_SUCCESS;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *error_out)
{
    NOTE_CALL();
    cl_mem image = NULL;
    cl_int error = create_image(context, flags, format, shape, host, &image);
    return conclude(image, error, error_out);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *shape, void *host, cl_int *error_out)
{
    NOTE_CALL();
    cl_mem image = NULL;
    cl_int error = check_memory_properties(properties);
    if (!error && !(error = create_image(context, flags, format, shape, host, &image)))
        image->has_properties = properties != NULL;
    return conclude(image, error, error_out);
}

/* OpenCL 1.1 has no descriptors to call invalid. */
static cl_mem create_as_before(cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, cl_image_desc shape, void *host,
                               cl_int *error_out)
{
    cl_mem image = NULL;
    cl_int error = create_image(context, flags, format, &shape, host, &image);
    return conclude(image, error == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error,
                    error_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t row_pitch, void *host, cl_int *error_out)
{
    NOTE_CALL();
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return create_as_before(context, flags, format, shape, host, error_out);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t row_pitch,
                       size_t slice_pitch, void *host, cl_int *error_out)
{
    NOTE_CALL();
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
    return create_as_before(context, flags, format, shape, host, error_out);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void *value, size_t *size)
{
    NOTE_CALL();
    struct query query = {name, room, value, size};
    TRY(check_image(image, "image"));
    const struct texture *texture = &image->texture;
    switch (name) {
    case CL_IMAGE_FORMAT: return ANSWER(query, cl_image_format, code_of(texture->format));
    case CL_IMAGE_ELEMENT_SIZE: return ANSWER(query, size_t, texture->pitch[0]);
    case CL_IMAGE_ROW_PITCH: return ANSWER(query, size_t, texture->pitch[1]);
    case CL_IMAGE_SLICE_PITCH: return ANSWER(query, size_t, slice_pitch_of(image));
    case CL_IMAGE_WIDTH: return ANSWER(query, size_t, texture->size[0]);
    case CL_IMAGE_HEIGHT:
        return ANSWER(query, size_t, texture->dimensions > 1 ? texture->size[1] : 0);
    case CL_IMAGE_DEPTH:
        return ANSWER(query, size_t, texture->dimensions > 2 ? texture->size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return ANSWER(query, size_t, texture->is_array ? texture->size[2] : 0);
    case CL_IMAGE_BUFFER: return ANSWER(query, cl_mem, image->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return ANSWER(query, cl_uint, 0);
    default: return decline_query(name);
    }
}
