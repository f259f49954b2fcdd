#include "cli/board.h"

#include "api/node/peripherals.h"
#include "api/node/request.h"
#include "cli/environment.h"

#include <arpa/inet.h>
#include <unistd.h>

#define LAYER_NAME "VK_LAYER_HEDDLE_buffers"

static bool put_file(const char *tree, const char *name, const char *text, size_t size)
{
    struct path path = path_format("%s/%s", tree, name);
    return folder_create(path_folder(path.text).text) && file_create(path.text, text, size);
}

static bool put_text(const char *tree, const char *name, const char *text)
{
    return put_file(tree, name, text, strlen(text));
}

static bool put_link(const char *tree, const char *name, const char *target)
{
    struct path path = path_format("%s/%s", tree, name);
    return folder_create(path_folder(path.text).text) && symlink(target, path.text) == 0;
}

static bool put_node(const char *tree, const struct board *board, const char *name,
                     const char *role, int minor)
{
    struct path in_sys = path_format("../../devices/gpu/drm/%s", name);
    return put_text(tree, path_format("dev/dri/%s", name).text, "") &&
           put_link(tree, path_format("dev/dri/by-path/platform-%s-%s", board->device, role).text,
                    path_format("../%s", name).text) &&
           put_text(
               tree, path_format("sys/devices/gpu/drm/%s/uevent", name).text,
               path_format("MAJOR=%d\nMINOR=%d\nDEVNAME=dri/%s\n", DRM_MAJOR_NUMBER, minor, name)
                   .text) &&
           put_link(tree, path_format("sys/devices/gpu/drm/%s/device", name).text, "../..") &&
           put_link(tree, path_format("sys/dev/char/%d:%d", DRM_MAJOR_NUMBER, minor).text,
                    in_sys.text) &&
           put_link(tree, path_format("sys/class/drm/%s", name).text, in_sys.text);
}

static bool put_gpu(const char *tree, const struct board *board)
{
    struct path event = path_format("DRIVER=%s\nOF_FULLNAME=/soc/%s\nOF_COMPATIBLE_0=%s\n"
                                    "OF_COMPATIBLE_N=1\n",
                                    board->driver, board->device, board->compatible);
    return put_node(tree, board, "card0", "card", 0) &&
           put_node(tree, board, "renderD128", "render", RENDER_MINOR) &&
           put_text(tree, "sys/devices/gpu/uevent", event.text) &&
           put_link(tree, "sys/devices/gpu/subsystem", "../../bus/platform");
}

/* Programs for VideoCore IV find the peripherals by the ranges of the bus. */
static bool put_model(const char *tree, const struct board *board)
{
    const uint32_t ranges[] = {htonl(0x7e000000), htonl(PI_3_PERIPHERALS), htonl(PERIPHERALS_SIZE)};
    return put_file(tree, "sys/firmware/devicetree/base/model", board->model,
                    strlen(board->model) + 1) &&
           (board->driver || put_file(tree, "sys/firmware/devicetree/base/soc/ranges",
                                      (const char *)ranges, sizeof ranges)) &&
           put_link(tree, "proc/device-tree", "../sys/firmware/devicetree/base");
}

/* Both loaders find the library by its name, since it is preloaded. */
static bool offer_layers(const char *tree)
{
    static const char MANIFEST[] =
        "{\"file_format_version\": \"1.1.2\", \"layer\": {\"name\": \"" LAYER_NAME "\", "
        "\"type\": \"GLOBAL\", \"library_path\": \"" PRELOAD_NAME "\", \"api_version\": \"1.4.0\", "
        "\"implementation_version\": \"1\", \"description\": \"Tells heddle the sizes of "
        "buffers\", "
        "\"functions\": {\"vkNegotiateLoaderLayerInterfaceVersion\": "
        "\"heddle_negotiate_layer\"}}}\n";
    const char *variable = getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
    return put_text(tree, "layers/heddle.json", MANIFEST) &&
           setenv("VK_LOADER_LAYERS_ALLOW", LAYER_NAME, true) == 0 &&
           environment_prepend(variable, path_format("%s/layers", tree).text) &&
           environment_prepend("VK_INSTANCE_LAYERS", LAYER_NAME) &&
           environment_prepend("OPENCL_LAYERS", PRELOAD_NAME);
}

/* To Mesa's software renderers, GALLIUM_DRIVER names one that does not exist. */
static bool offer_driver(const char *tree, const struct board *board,
                         const struct settings *settings)
{
    return put_gpu(tree, board) &&
           setenv("VK_LOADER_DRIVERS_SELECT", path_format("*%s*", board->vulkan_driver).text,
                  true) == 0 &&
           setenv("GALLIUM_DRIVER", board->driver, true) == 0 &&
           setenv("RUSTICL_ENABLE", board->driver, true) == 0 &&
           unsetenv("LIBGL_ALWAYS_SOFTWARE") == 0 && unsetenv("MESA_LOADER_DRIVER_OVERRIDE") == 0 &&
           (!settings_track(settings) || offer_layers(tree));
}

bool board_offer(const struct board *board, const struct board *named,
                 const struct settings *settings)
{
    struct path tree = path_format("%s/board", settings->journal.folder.text);
    return put_model(tree.text, named) && setenv(DEVICE_TREE_VARIABLE, tree.text, true) == 0 &&
           (!board->driver || offer_driver(tree.text, board, settings));
}
