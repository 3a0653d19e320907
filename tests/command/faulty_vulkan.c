// A Vulkan loader that passes everything on to the real one, LOADER, and fails when it is told to.
//
// A file in the working folder with the name of a call holds the result that the call then gives.
// The call removes that file, unless there is also one named "always".

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef void *(*Lookup)(void *, const char *);
// Each call here takes at most six handles, pointers or integers, which registers pass alike.
typedef int32_t (*Call)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static int32_t fault(const char *name) {
    int32_t result = 0;
    FILE *file = fopen(name, "r");
    if (!file) return 0;
    if (fscanf(file, "%d", &result) == 1 && access("always", F_OK) != 0) unlink(name);
    fclose(file);
    return result;
}

#define CALLS(X) X(vkQueueSubmit) X(vkCreateBuffer) X(vkAllocateMemory) X(vkAcquireNextImageKHR)

#define WRAP(name)                                                                                \
    static Call real_##name;                                                                      \
    static int32_t faulty_##name(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f) { \
        int32_t result = fault(#name);                                                            \
        return result ? result : real_##name(a, b, c, d, e, f);                                   \
    }
CALLS(WRAP)

static Lookup device_lookup;

static void *lookup_on_device(void *device, const char *wanted) {
    void *found = device_lookup(device, wanted);
    // A device with no swapchain only compiles, and its calls must not replace the window's.
    if (!device_lookup(device, "vkAcquireNextImageKHR")) return found;
#define REPLACE(name)                          \
    if (found && !strcmp(wanted, #name)) {     \
        real_##name = (Call)found;             \
        return faulty_##name;                  \
    }
    CALLS(REPLACE)
    return found;
}

void *vkGetInstanceProcAddr(void *instance, const char *wanted) {
    static Lookup lookup;
    if (!lookup) lookup = (Lookup)dlsym(dlopen(LOADER, RTLD_NOW | RTLD_DEEPBIND), "vkGetInstanceProcAddr");
    void *found = lookup(instance, wanted);
    if (!found || strcmp(wanted, "vkGetDeviceProcAddr")) return found;
    device_lookup = (Lookup)found;
    return lookup_on_device;
}
