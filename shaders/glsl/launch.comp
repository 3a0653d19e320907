#version 450
// Sends the shadow ray of each pixel's first surface, and lists the pixel under the simplest
// variant of `shade` that can light it.
//
// Mesa 22 runs every branch, taken or not, so sky would cost half as much as woods. On a GPU the
// simpler variants need fewer registers.
//
// An invocation takes a *quad* of 2 x 2 pixels, which share its atomics and barriers. At low quality,
// one pixel stands for a quad that shows only the top of water: variable-rate shading.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "camera.glsl"
#include "surfaces.glsl"
#include "surface_point.glsl"
#include "finish.glsl"
#include "probing.glsl"
#include "retry.glsl"
#include "shadows.glsl"

// Stands for the queue of a pixel that has no job, or no shadow ray.
const uint NO_QUEUE = 3u;

// What a pixel has sent.
struct Sent {
    // QUEUE_SKY, QUEUE_MATT or QUEUE_LAYERED.
    uint kind;
    // 0 for a leader, and 1 for a follower.
    uint shadow;
    uint window;
    bool is_on_water;
};

// A quad's first pixel is the one that may have to send a probe.
uvec2 pixel_of_quad(uint index) {
    uvec2 first = LOW_QUALITY ? probing_pixel(uvec2(0u)) % 2u : uvec2(0u);
    return 2u * own_place() + (first ^ uvec2(index % 2u, index / 2u));
}

// Whether all of the quad shows the top of one layer of one material.
bool is_level_quad() {
    Surface first = surface_at(pixel_of_quad(0u));
    bool is_level = is_in_batch(2u * own_place() + 1u) && face_of(first) == FACE_TOP && figure_of(first) == NO_FIGURE;
    uint index = 1u;
    do {
        Surface other = surface_at(pixel_of_quad(index));
        is_level = is_level && other.details == first.details && other.cell.y == first.cell.y && other.form == first.form;
    } while (++index < 4u);
    return is_level;
}

Sent send(uvec2 pixel) {
    Surface surface = surface_at(pixel);
    Sent sent = Sent(is_found(face_of(surface)) ? QUEUE_MATT : QUEUE_SKY, NO_QUEUE, 0u, false);
    if (sent.kind == QUEUE_MATT && !is_buried(surface)) {
        SurfacePoint point = front_point(surface, camera_ray(pixel));
        Material material = plain_material_at(point);
        bool has_layers = HINTS && is_layered(point.voxel, material);
        vec3 key = key_direction(pixel);
        bool faces = faces_key(point, key);
        // One that is not sent still gives the probe its origin.
        rays[ray_index(pixel, SLOT_FRONT)] = pack_segment(shadow_segment(point, key), faces ? LIT : UNSENT);
        sent.kind = has_layers ? QUEUE_LAYERED : QUEUE_MATT;
        sent.shadow = faces ? uint(shadow_queue(pixel, has_layers) == QUEUE_FOLLOWERS) : NO_QUEUE;
        sent.window = point.window.index;
        sent.is_on_water = HINTS && is_water(point, material);
    }
    return sent;
}

// How many of a quad's four bytes have a value in their lowest two bits.
uint count_of(uint bytes, uint value) {
    uint differences = bytes ^ value * 0x01010101u;
    return bitCount(~(differences | differences >> 1) & 0x01010101u);
}

void main() {
    begin_queueing();
    bool may_share = LOW_QUALITY && HINTS && is_level_quad(), is_shared = false;
    bool is_quad_traced = is_traced(2u * own_place());
    // A byte for each pixel: its kind, its shadow ray's queue, and its window.
    uint all_sent = ~0u, index = 0u;
    bool going;
    do {
        if (is_quad_traced && is_in_batch(pixel_of_quad(index))) {
            Sent sent = send(pixel_of_quad(index));
            all_sent = bitfieldInsert(all_sent, sent.kind | sent.shadow << 2 | sent.window << 4, 8 * int(index), 8);
            is_shared = may_share && index == 0u && sent.is_on_water;
        }
        going = index < 3u && !is_shared;
        index += uint(going);
    } while (going);
    Ticket sky = reserve_run(QUEUE_SKY, count_of(all_sent, QUEUE_SKY));
    Ticket matt = reserve_run(QUEUE_MATT, count_of(all_sent, QUEUE_MATT));
    Ticket layered = reserve_run(QUEUE_LAYERED, HINTS ? count_of(all_sent, QUEUE_LAYERED) : 0u);
    Ticket leaders = reserve_run(QUEUE_SHADOWS, count_of(all_sent >> 2, 0u));
    Ticket followers = reserve_run(QUEUE_FOLLOWERS, LOW_QUALITY ? 0u : count_of(all_sent >> 2, 1u));
    end_reserving();

    // Where the next job of each kind goes, and the next shadow ray.
    uvec3 kinds = uvec3(place_of(sky), place_of(matt), place_of(layered));
    uvec2 shadows = uvec2(place_of(leaders), place_of(followers));
    index = 0u;
    do {
        uint sent = all_sent >> 8u * index, kind = sent & 3u, shadow = sent >> 2 & 3u, window = sent >> 4 & 7u;
        uvec3 is_kind = uvec3(equal(uvec3(kind), uvec3(QUEUE_SKY, QUEUE_MATT, QUEUE_LAYERED)));
        uvec3 place = kinds * is_kind;
        if (kind != NO_QUEUE) {
            jobs[place.x + place.y + place.z] = pack_job(Job(pixel_of_quad(index), is_shared ? SLOT_QUAD : 0u, window));
        }
        if (shadow != NO_QUEUE) {
            uint slot = shadow == 1u && kind == QUEUE_LAYERED ? SLOT_LAYERED_FRONT : SLOT_FRONT;
            jobs[shadow == 0u ? shadows.x : shadows.y] = pack_job(Job(pixel_of_quad(index), slot, window));
        }
        kinds += is_kind;
        shadows += uvec2(equal(uvec2(shadow), uvec2(0u, 1u)));
    } while (++index < 4u && !is_shared);
    report_work();
}
