/* Runs compute shaders through OpenGL ES 3.1, and checks their results.
 *
 * usage: run_gles [overrun | draw]
 *
 * `overrun` instead writes a few elements past a buffer, and `draw` draws a triangle. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GLSL(...) "#version 310 es\n" #__VA_ARGS__

/* The shaders state these sizes too. */
enum { GROUP = 64, SIDE = 32, WORDS = SIDE * SIDE };

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "run_gles: failed: %s\n", what);
    exit(1);
}

static EGLDisplay open_context(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require(eglInitialize(display, NULL, NULL), "eglInitialize");
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(context, "eglCreateContext");
    require(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "eglMakeCurrent");
    return display;
}

static void attach(GLuint program, GLenum stage, const char *source)
{
    GLuint shader = glCreateShader(stage);
    GLint compiled;
    char log[1024];
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    require(compiled, log);
    glAttachShader(program, shader);
}

static void link_and_use(GLuint program)
{
    GLint linked;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked, "glLinkProgram");
    glUseProgram(program);
}

static void use_compute(const char *source)
{
    GLuint program = glCreateProgram();
    attach(program, GL_COMPUTE_SHADER, source);
    link_and_use(program);
}

static void bind_new_buffer(GLenum target, const GLuint *words, size_t count)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)(count * sizeof *words), words, GL_DYNAMIC_COPY);
    if (target == GL_SHADER_STORAGE_BUFFER)
        glBindBufferBase(target, 0, buffer);
}

/* Binds a storage buffer that holds 0, 1, 2 and so on, up to WORDS of them. */
static void bind_counting(size_t count)
{
    GLuint words[WORDS];
    for (GLuint i = 0; i < WORDS; i++)
        words[i] = i;
    bind_new_buffer(GL_SHADER_STORAGE_BUFFER, words, count);
}

static GLuint bind_new_texture(GLsizei levels, GLenum format)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, levels, format, SIDE, SIDE);
    return texture;
}

/* Compares the storage buffer's first words with a function of their index. */
static void expect(const char *name, GLuint count, GLuint (*expected)(GLuint))
{
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    const GLuint *words = glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0,
                                           (GLsizeiptr)(count * sizeof *words), GL_MAP_READ_BIT);
    require(words && glGetError() == GL_NO_ERROR, name);
    for (GLuint i = 0; i < count; i++)
        require(words[i] == expected(i), name);
    glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
    printf("%s: ok\n", name);
}

/* clang-format off */
static const char square_source[] = GLSL(
    layout(local_size_x = 64) in;
    layout(std430, binding = 0) buffer Data { uint data[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        data[i] = i * i + 1u;
    });

static const char reverse_source[] = GLSL(
    layout(local_size_x = 64) in;
    layout(std430, binding = 0) buffer Data { uint data[]; };
    shared uint tile[64];
    void main() {
        tile[gl_LocalInvocationIndex] = data[gl_GlobalInvocationID.x];
        memoryBarrierShared();
        barrier();
        data[gl_GlobalInvocationID.x] = tile[63u - gl_LocalInvocationIndex];
    });

static const char store_source[] = GLSL(
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(r32ui, binding = 0) writeonly uniform highp uimage2D picture;
    void main() {
        uvec2 at = gl_GlobalInvocationID.xy;
        imageStore(picture, ivec2(at), uvec4(at.y * 32u + at.x));
    });

static const char transpose_source[] = GLSL(
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(r32ui, binding = 0) readonly uniform highp uimage2D picture;
    layout(std430, binding = 0) buffer Data { uint data[]; };
    void main() {
        uvec2 at = gl_GlobalInvocationID.xy;
        data[at.y * 32u + at.x] = imageLoad(picture, ivec2(at.yx)).x;
    });

static const char sample_source[] = GLSL(
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(binding = 0) uniform highp sampler2D picture;
    layout(std430, binding = 0) buffer Data { uint data[]; };
    void main() {
        vec2 at = (vec2(gl_LocalInvocationID.xy) + 0.5) / 8.0;
        uvec2 steps = uvec2(textureLod(picture, at, 2.0).xy * 255.0 / 4.0 + 0.5);
        data[gl_LocalInvocationIndex] = steps.y << 8 | steps.x;
    });

static const char vertex_source[] = GLSL(
    void main() {
        gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
    });

static const char fragment_source[] = GLSL(
    out mediump vec4 colour;
    void main() { colour = vec4(0, 1, 0, 1); });
/* clang-format on */

static GLuint squared(GLuint i)
{
    return i * i + 1;
}

static GLuint reversed(GLuint i)
{
    return i ^ (GROUP - 1);
}

static GLuint transposed(GLuint i)
{
    return i % SIDE * SIDE + i / SIDE;
}

/* A texel of level 2 is the mean of four columns and rows, which the shader gives in fours. */
static GLuint averaged(GLuint i)
{
    return (i / 8 * 8 + 3) << 8 | (i % 8 * 8 + 3);
}

static void test_buffer_and_fence(void)
{
    bind_counting(WORDS);
    use_compute(square_source);
    glDispatchCompute(WORDS / GROUP, 1, 1);
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    GLenum waited = glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 60000000000);
    require(waited == GL_CONDITION_SATISFIED || waited == GL_ALREADY_SIGNALED, "fence");
    glDeleteSync(fence);
    expect("buffer and fence", WORDS, squared);
}

static void test_shared_memory(void)
{
    bind_counting(WORDS);
    use_compute(reverse_source);
    glDispatchCompute(WORDS / GROUP, 1, 1);
    expect("shared memory", WORDS, reversed);
}

static void test_indirect(void)
{
    bind_new_buffer(GL_DISPATCH_INDIRECT_BUFFER, (GLuint[]){0, WORDS / GROUP, 1, 1}, 4);
    bind_counting(WORDS);
    use_compute(square_source);
    glDispatchComputeIndirect(sizeof(GLuint));
    expect("indirect dispatch", WORDS, squared);
}

static void test_storage_image(void)
{
    GLuint texture = bind_new_texture(1, GL_R32UI);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    use_compute(store_source);
    glDispatchCompute(SIDE / 8, SIDE / 8, 1);
    glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    bind_counting(WORDS);
    use_compute(transpose_source);
    glDispatchCompute(SIDE / 8, SIDE / 8, 1);
    expect("storage image", WORDS, transposed);
}

static void test_mipmaps(void)
{
    GLuint texels[WORDS];
    for (GLuint i = 0; i < WORDS; i++)
        texels[i] = (i / SIDE * 8) << 8 | i % SIDE * 8;
    bind_new_texture(3, GL_RGBA8);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
    bind_counting(GROUP);
    use_compute(sample_source);
    glDispatchCompute(1, 1, 1);
    expect("mipmaps", GROUP, averaged);
}

static void overrun(void)
{
    bind_counting(WORDS - 4);
    use_compute(square_source);
    glDispatchCompute(WORDS / GROUP, 1, 1);
    expect("overrun", WORDS - 4, squared);
}

static void draw(void)
{
    GLuint framebuffer, program = glCreateProgram();
    GLuint texture = bind_new_texture(1, GL_RGBA8);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    attach(program, GL_VERTEX_SHADER, vertex_source);
    attach(program, GL_FRAGMENT_SHADER, fragment_source);
    link_and_use(program);
    glViewport(0, 0, SIDE, SIDE);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    GLuint pixel = 0;
    glReadPixels(SIDE / 2, SIDE / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    require(pixel == 0xff00ff00, "draw");
    puts("draw: ok");
}

int main(int argc, char **argv)
{
    EGLDisplay display = open_context();
    puts((const char *)glGetString(GL_RENDERER));
    fflush(stdout);
    if (argc < 2) {
        test_buffer_and_fence();
        test_shared_memory();
        test_indirect();
        test_storage_image();
        test_mipmaps();
    } else if (!strcmp(argv[1], "overrun")) {
        overrun();
    } else {
        require(!strcmp(argv[1], "draw"), "the argument must be `overrun` or `draw`");
        draw();
    }
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
    return 0;
}
