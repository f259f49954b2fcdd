#include "api/opencl/platform.h"

#include "api/opencl/capabilities.h"
#include "api/opencl/device_clock.h"
#include "base/util.h"
#include "report/run_lock.h"

#include <stdio.h>

struct _cl_platform_id the_platform = {&dispatch_table};
struct _cl_device_id the_device = {&dispatch_table};

static struct device *opened;

/* The device's thread allocates and frees, and so must a forked child. */
static void lock_memory(void)
{
    pthread_mutex_lock(&opened->memory.lock);
}

static void unlock_memory(void)
{
    pthread_mutex_unlock(&opened->memory.lock);
}

static void open_gpu(void)
{
    static struct device device;
    struct settings settings;
    struct diag diag;
    if (!settings_load(&settings, DEFAULT_MACHINE, &diag) || !settings_check(&settings, &diag) ||
        !device_open(&device, &settings, &diag)) {
        fprintf(stderr, "heddle: %s\n", diag.message);
        return;
    }
    opened = &device;
    pthread_atfork(lock_memory, unlock_memory, unlock_memory);
    run_lock_join(settings.journal.folder.text);
}

struct device *gpu(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_gpu);
    return opened;
}

cl_int check_devices(cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return REFUSE(CL_INVALID_VALUE, "num_devices is %u, but the list is %s", count,
                      devices ? "given" : "NULL");
    for (cl_uint i = 0; i < count; i++)
        if (devices[i] != &the_device)
            return REFUSE(CL_INVALID_DEVICE, "a device is given that is not heddle's");
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    NOTE_CALL();
    if (platforms ? room == 0 : !count)
        return REFUSE(CL_INVALID_VALUE, "num_entries is 0, or both results are NULL");
    if (platforms)
        platforms[0] = &the_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                         size_t *size)
{
    NOTE_CALL();
    struct query query = {name, room, value, size};
    if (platform && platform != &the_platform)
        return REFUSE(CL_INVALID_PLATFORM, "platform is not heddle");
    switch (name) {
    case CL_PLATFORM_PROFILE: return answer_text(query, profile_name());
    case CL_PLATFORM_VERSION: return answer_text(query, OPENCL_VERSION);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return answer_text(query, PLATFORM_NAME);
    case CL_PLATFORM_EXTENSIONS: return answer_extensions(query, false);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return answer_extensions(query, true);
    case CL_PLATFORM_NUMERIC_VERSION: return ANSWER(query, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return ANSWER(query, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer_text(query, "HEDDLE");
    default: return decline_query(name);
    }
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count)
{
    NOTE_CALL();
    const cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
    const cl_device_type others =
        CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (platform && platform != &the_platform)
        return REFUSE(CL_INVALID_PLATFORM, "platform is not heddle");
    if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~(ours | others)))
        return REFUSE(CL_INVALID_DEVICE_TYPE, "device_type 0x%llx is no type of device",
                      (unsigned long long)type);
    if (devices ? room == 0 : !count)
        return REFUSE(CL_INVALID_VALUE, "num_entries is 0, or both results are NULL");

    bool found = type & ours && gpu();
    if (devices && found)
        devices[0] = &the_device;
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

/* A root device has no reference count. */
cl_int clRetainDevice(cl_device_id device)
{
    NOTE_CALL();
    return check_devices(1, &device);
}

cl_int clReleaseDevice(cl_device_id device)
{
    NOTE_CALL();
    return check_devices(1, &device);
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_time, cl_ulong *host_time)
{
    NOTE_CALL();
    TRY(check_devices(1, &device));
    if (!device_time || !host_time)
        return REFUSE(CL_INVALID_VALUE, "a timestamp is NULL");
    *device_time = *host_time = device_clock_read();
    return CL_SUCCESS;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *time)
{
    return clGetDeviceAndHostTimer(device, time, time);
}

/* No compiler stays loaded. */
cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    NOTE_CALL();
    return platform == &the_platform ? CL_SUCCESS
                                     : REFUSE(CL_INVALID_PLATFORM, "platform is not heddle");
}
