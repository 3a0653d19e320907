// What a dispatch is for, and each invocation's place in it.

#ifndef BATCH_GLSL
#define BATCH_GLSL

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(push_constant) uniform BatchBlock { Batch batch; };

// Where a branch depends only on uniforms at fixed offsets, Mesa 22 may compile the kernel again for
// every dispatch, to put in their values. That takes longer than a small picture does. So uniforms
// are arrays of one, with an index that the driver cannot know to be 0.
#define ONLY_ELEMENT (batch.first >> 31)

// This invocation's place in a rectangle. Workgroups are numbered down its columns, since lavapipe
// gives each thread one run of them, and a thread that got only sky would have little to do.
uvec2 own_place() {
    return gl_WorkGroupID.yx * GROUP_SIDE + gl_LocalInvocationID.xy;
}

#endif
