// The first hit of a ray in all the windows.

#include "scene.glsl"

// Hears that the kernel's ray may have missed a figure.
void keep_doubt();

// Traces the kernel's ray through one window, and tells whether it goes on to the next.
bool passes_window(Window window, float clear, float far, Cone cone, inout uint stop) {
    // A ray may start in a cut cell. Then it is in the ground if a second ray from there meets the
    // back of a facet, or a solid cell. That one goes first, through the same copy of the code.
    bool sounds = SMOOTH && max(clear, window.near) == 0.0;
    Outcome outcome;
    bool again;
    do {
        outcome = trace(
            window,
            sounds || stop == STOP_AT_GROUND,
            window.near * window.scale,
            clear * window.scale,
            sounds ? MAX_DISTANCE : min(far, window.far) * window.scale,
            Cone(cone.width * window.scale, cone.angle),
            sounds ? FIND_INSIDE : FIND_FIRST);
        bool submerged = !sounds && stop == STOP_AS_SEEN && outcome.face == FACE_INSIDE && outcome.t == 0.0;
        again = sounds && outcome.face == FACE_MISS || submerged;
        if (again) {
            sounds = false;
            stop = submerged ? STOP_AT_GROUND : stop;
        }
    } while (again);
    if (outcome.is_doubtful) {
        keep_doubt();
    }
    return outcome.face == FACE_MISS && !outcome.is_doubtful && !is_last(window);
}

// Its distances are in base units, and it meets none of the windows' own voxels before `clear`.
//
// All the lanes of a wave are in one window at a time, so a GPU keeps that in its scalar registers.
void first_hit(float clear, float far, Cone cone, uint stop) {
    uint index = 0u;
    bool passes;
    do {
        passes = passes_window(window_at(index++), clear, far, cone, stop);
    } while (passes);
}
