// All that shading is given besides the materials.

#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL

#include "batch.glsl"

layout(binding = BINDING_LIGHTING) uniform LightingBlock { Lighting lightings[1]; };
#define lighting lightings[ONLY_ELEMENT]

#endif
