// Large read-only arrays of 16-byte texels.
//
// Most devices allow a texel buffer far more room than a storage buffer. A few allow it only 65,536
// texels, and get modules that read storage buffers.

#ifndef ARRAY_GLSL
#define ARRAY_GLSL

#ifdef STORAGE_ARRAYS
#define ARRAY(number, Block, name) layout(binding = number, std430) readonly buffer Block { uvec4 name[]; }
// Some loads are made whatever their index, and their results dropped. Only a texel buffer forgives that.
#define fetch(name, index) name[min(uint(index), uint(name.length()) - 1u)]
#else
#define ARRAY(number, Block, name) layout(binding = number) uniform usamplerBuffer name
#define fetch(name, index) texelFetch(name, int(index))
#endif

// Declares an array that holds what an earlier kernel has written to a storage buffer. If this kernel
// writes an element that it also reads, what it writes must depend on what it read.
#define EARLIER(number, Block, name) ARRAY(number + READ_BINDINGS, Block, name)

// One word of an array.
#define fetch_word(name, index) fetch(name, (index) / 4u)[(index) % 4u]

#endif
