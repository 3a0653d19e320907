// The first hit of a ray in all the windows.

#include "scene.glsl"

// Hears that the kernel's ray may have missed a figure.
void keep_doubt();

// In base units. The ray meets none of the windows' own voxels before `clear`.
struct Reach {
    float clear;
    float far;
    Cone cone;
};

// That of the kernel's ray. Asking for it again takes fewer registers than keeping it.
Reach own_reach();

// Traces the kernel's ray through one window, and tells whether it goes on to the next.
bool passes_window(Window window, bool is_as_seen, inout bool ground_only) {
    // A ray may start in a cut cell. Then it is in the ground if a second ray from there meets the
    // back of a facet, or a solid cell. That one goes first, through the same copy of the code.
    bool sounds = SMOOTH && max(own_reach().clear, window.near) == 0.0;
    Outcome outcome;
    bool again;
    do {
        Reach reach = own_reach();
        outcome = trace(
            window,
            sounds || ground_only,
            window.near * window.scale,
            reach.clear * window.scale,
            sounds ? MAX_DISTANCE : min(reach.far, window.far) * window.scale,
            Cone(reach.cone.width * window.scale, reach.cone.angle),
            sounds ? FIND_INSIDE : FIND_FIRST);
        bool submerged = !sounds && is_as_seen && !ground_only && outcome.face == FACE_INSIDE && outcome.t == 0.0;
        again = sounds && outcome.face == FACE_MISS || submerged;
        if (again) {
            sounds = false;
            ground_only = ground_only || submerged;
        }
    } while (again);
    if (outcome.is_doubtful) {
        keep_doubt();
    }
    return outcome.face == FACE_MISS && !outcome.is_doubtful && !is_last(window);
}

// All the lanes of a wave are in one window at a time, so a GPU keeps that in its scalar registers.
void first_hit(uint stop) {
    uint index = 0u;
    bool ground_only = stop == STOP_AT_GROUND, is_as_seen = stop == STOP_AS_SEEN, passes;
    do {
        passes = passes_window(window_at(index++), is_as_seen, ground_only);
    } while (passes);
}
