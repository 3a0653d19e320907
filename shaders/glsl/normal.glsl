// Normals in 32 bits: three signed fields of ten bits, which count 511ths.

#ifndef NORMAL_GLSL
#define NORMAL_GLSL

uint pack_normal(vec3 normal) {
    uvec3 fields = uvec3(ivec3(roundEven(normal * 511.0))) & 0x3ffu;
    return fields.x | fields.y << 10 | fields.z << 20;
}

vec3 unpack_normal(uint bits) {
    return vec3(ivec3(uvec3(bits) << uvec3(22, 12, 2)) >> 22) * (1.0 / 511.0);
}

// The same in three fields of 16 bits.
uvec2 pack_fine_normal(vec3 normal) {
    return uvec2(packSnorm2x16(normal.xy), packSnorm2x16(normal.zz));
}

vec3 unpack_fine_normal(uvec2 bits) {
    return vec3(unpackSnorm2x16(bits.x), unpackSnorm2x16(bits.y).x);
}

// The axis normal of a face, which is numbered as in Surface.
ivec3 normal_of(uint face) {
    return ivec3(equal(uvec3(0u, 1u, 2u), uvec3(face / 2u))) * (2 * int(face & 1u) - 1);
}

#endif
