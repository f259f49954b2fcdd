/* What the driver tells of its core. Mesa knows the rest, quirks included, by the core's BVNC. */
#include "api/drm/powervr/objects.h"

#include <errno.h>

enum { PAGE_BITS = 12 };

/* As in Linux, but for the general heap, which is as large as guest memory. */
static const struct drm_pvr_heap HEAPS[DRM_PVR_HEAP_COUNT] = {
    [DRM_PVR_HEAP_GENERAL] = {GENERAL_START, GENERAL_END - GENERAL_START, 0, PAGE_BITS},
    [DRM_PVR_HEAP_PDS_CODE_DATA] = {PDS_HEAP, UINT64_C(4) << 30, 0, PAGE_BITS},
    [DRM_PVR_HEAP_USC_CODE] = {USC_HEAP, UINT64_C(4) << 30, 0, PAGE_BITS},
    [DRM_PVR_HEAP_RGNHDR] = {0xdbf0000000, 256 << 20, 0, PAGE_BITS},
    [DRM_PVR_HEAP_VIS_TEST] = {0xf200000000, 2 << 20, 0, PAGE_BITS},
    [DRM_PVR_HEAP_TRANSFER_FRAG] = {TRANSFER_HEAP, UINT64_C(16) << 30, 0, PAGE_BITS},
};

static const struct drm_pvr_static_data_area AREAS[] = {
    {DRM_PVR_STATIC_DATA_AREA_FENCE, DRM_PVR_HEAP_GENERAL, 128, 0},
    {DRM_PVR_STATIC_DATA_AREA_YUV_CSC, DRM_PVR_HEAP_GENERAL, 1024, 128},
    {DRM_PVR_STATIC_DATA_AREA_VDM_SYNC, DRM_PVR_HEAP_PDS_CODE_DATA, 128, 0},
    {DRM_PVR_STATIC_DATA_AREA_EOT, DRM_PVR_HEAP_PDS_CODE_DATA, 128, 128},
    {DRM_PVR_STATIC_DATA_AREA_VDM_SYNC, DRM_PVR_HEAP_USC_CODE, 128, 0},
};

/* Without a pointer it gives only the size. */
static int answer(struct drm_call *call, struct drm_pvr_ioctl_dev_query_args *query,
                  const void *data, uint32_t size)
{
    query->size = query->pointer ? MIN(query->size, size) : size;
    return !query->pointer || call->caller->write(call->caller, data, query->pointer, query->size)
               ? 0
               : EFAULT;
}

/* Without an array it gives only the count. */
static int answer_with_array(struct drm_call *call, struct drm_pvr_ioctl_dev_query_args *query,
                             const void *items, uint32_t count, uint32_t size)
{
    struct drm_pvr_obj_array given = {0};
    if (query->pointer &&
        !call->caller->read(call->caller, &given, query->pointer, MIN(query->size, sizeof given)))
        return EFAULT;
    given.count = given.array ? MIN(given.count, count) : count;
    given.stride = given.array ? given.stride : size;
    for (uint64_t i = 0; given.array && i < given.count; i++)
        if (!call->caller->write(call->caller, (const char *)items + i * size,
                                 given.array + i * given.stride, MIN(given.stride, size)))
            return EFAULT;
    return answer(call, query, &given, sizeof given);
}

/* Only the last number has to do with compute. The others must merely let Mesa start. */
static struct drm_pvr_dev_query_runtime_info runtime_of(const struct machine *machine)
{
    enum { LEAST_PAGES = 50, MOST_PAGES = 1 << 19, PARTITION_WORDS = 8192, LOCAL_WORDS = 4096 };
    uint32_t words = machine->local_store / 4;
    return (struct drm_pvr_dev_query_runtime_info){
        LEAST_PAGES, MOST_PAGES, words, PARTITION_WORDS, words, MIN(words, (uint32_t)LOCAL_WORDS)};
}

int pvr_query(struct drm_call *call, void *arguments)
{
    enum { CLUSTERS_IN_PHANTOM = 4 };
    struct drm_pvr_ioctl_dev_query_args *query = arguments;
    const struct machine *machine = &call->device->settings.machine;
    struct drm_pvr_dev_query_gpu_info gpu = {
        machine->bvnc, (uint32_t)divide_up(machine->cores, CLUSTERS_IN_PHANTOM)};
    struct drm_pvr_dev_query_runtime_info runtime = runtime_of(machine);
    struct drm_pvr_dev_query_quirks none = {0};
    switch (query->type) {
    case DRM_PVR_DEV_QUERY_GPU_INFO_GET: return answer(call, query, &gpu, sizeof gpu);
    case DRM_PVR_DEV_QUERY_RUNTIME_INFO_GET: return answer(call, query, &runtime, sizeof runtime);
    case DRM_PVR_DEV_QUERY_QUIRKS_GET:
    case DRM_PVR_DEV_QUERY_ENHANCEMENTS_GET: return answer(call, query, &none, sizeof none);
    case DRM_PVR_DEV_QUERY_HEAP_INFO_GET:
        return answer_with_array(call, query, HEAPS, COUNT_OF(HEAPS), sizeof *HEAPS);
    case DRM_PVR_DEV_QUERY_STATIC_DATA_AREAS_GET:
        return answer_with_array(call, query, AREAS, COUNT_OF(AREAS), sizeof *AREAS);
    default: return EINVAL;
    }
}
