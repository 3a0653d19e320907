// Embree as a peer: a quad for each exposed face, in a hierarchy of the highest quality.

#include <embree3/rtcore.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

namespace {

using Vector = std::array<float, 3>;

constexpr float MISS = std::numeric_limits<float>::infinity();
// Rays are traced tile by tile, so that they find their nodes in the cache.
constexpr int TILE = 4;

struct Camera {
    float eye[4], forward[4], right[4], down[4];
};

struct Scene {
    RTCDevice device = rtcNewDevice(nullptr);
    RTCScene scene = rtcNewScene(device);
    std::vector<Vector> corners;
    std::vector<uint32_t> indices;
};

void add_face(Scene& scene, Vector corner, int axis) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (const auto& [along, step] : {std::pair{u, 1}, {v, 1}, {u, -1}, {v, -1}}) {
        scene.corners.push_back(corner);
        corner[along] += step;
    }
}

// Calls `trace` with the directions of each tile's pixels, and a place for their depths.
template <typename Trace>
void for_each_tile(const Camera& camera, int width, int height, float* depths, Trace trace) {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    for (int top = 0; top < height; top += TILE) {
        for (int left = 0; left < width; left += TILE, depths += TILE * TILE) {
            float directions[3][TILE * TILE];
            for (int axis = 0; axis < 3; ++axis) {
                for (int i = 0; i < TILE * TILE; ++i) {
                    const float x = left + i % TILE + 0.5f - 0.5f * width;
                    const float y = top + i / TILE + 0.5f - 0.5f * height;
                    directions[axis][i] =
                        camera.forward[axis] + x * camera.right[axis] + y * camera.down[axis];
                }
            }
            trace(context, directions, depths);
        }
    }
}

}  // namespace

extern "C" {

// The array is [x][y][z] with z fastest.
Scene* embree_new(const int64_t* origin, const int64_t* size, const uint8_t* materials) noexcept {
    auto* scene = new Scene;
    const int64_t strides[3] = {size[1] * size[2], size[2], 1};
    for (int64_t x = 0; x < size[0]; ++x) {
        for (int64_t y = 0; y < size[1]; ++y) {
            for (int64_t z = 0; z < size[2]; ++z, ++materials) {
                const int64_t at[3] = {x, y, z};
                for (int axis = 0; *materials && axis < 3; ++axis) {
                    Vector corner{float(origin[0] + x), float(origin[1] + y), float(origin[2] + z)};
                    if (at[axis] == 0 || !materials[-strides[axis]]) add_face(*scene, corner, axis);
                    corner[axis] += 1;
                    const bool is_last = at[axis] == size[axis] - 1;
                    if (is_last || !materials[strides[axis]]) add_face(*scene, corner, axis);
                }
            }
        }
    }
    const size_t count = scene->corners.size();
    // Embree reads sixteen bytes at the last vertex.
    scene->corners.emplace_back();
    scene->indices.resize(count);
    std::iota(scene->indices.begin(), scene->indices.end(), 0);

    RTCGeometry quads = rtcNewGeometry(scene->device, RTC_GEOMETRY_TYPE_QUAD);
    rtcSetSharedGeometryBuffer(quads, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               scene->corners.data(), 0, sizeof(Vector), count);
    rtcSetSharedGeometryBuffer(quads, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4,
                               scene->indices.data(), 0, 4 * sizeof(uint32_t), count / 4);
    rtcCommitGeometry(quads);
    rtcAttachGeometry(scene->scene, quads);
    rtcReleaseGeometry(quads);
    rtcSetSceneBuildQuality(scene->scene, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene->scene);
    return scene;
}

void embree_free(Scene* scene) noexcept {
    rtcReleaseScene(scene->scene);
    rtcReleaseDevice(scene->device);
    delete scene;
}

// Both sizes are multiples of the tile's, and the depths are stored tile by tile.
void embree_trace_single(const Scene* scene, const Camera* camera, int width, int height,
                         float* depths) noexcept {
    const float* eye = camera->eye;
    for_each_tile(*camera, width, height, depths, [&](auto& context, auto& to, float* depths) {
        for (int i = 0; i < TILE * TILE; ++i) {
            RTCRayHit query;
            query.ray = {eye[0], eye[1], eye[2], 0, to[0][i], to[1][i], to[2][i], 0, MISS, ~0u, 0, 0};
            query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
            rtcIntersect1(scene->scene, &context, &query);
            depths[i] = query.ray.tfar;
        }
    });
}

void embree_trace_packets(const Scene* scene, const Camera* camera, int width, int height,
                          float* depths) noexcept {
    const float* eye = camera->eye;
    alignas(64) std::array<int, TILE * TILE> valid;
    valid.fill(-1);
    for_each_tile(*camera, width, height, depths, [&](auto& context, auto& to, float* depths) {
        RTCRayHit16 query;
        RTCRay16& ray = query.ray;
        for (int i = 0; i < TILE * TILE; ++i) {
            ray.org_x[i] = eye[0], ray.org_y[i] = eye[1], ray.org_z[i] = eye[2];
            ray.dir_x[i] = to[0][i], ray.dir_y[i] = to[1][i], ray.dir_z[i] = to[2][i];
            ray.tnear[i] = 0, ray.tfar[i] = MISS, ray.time[i] = 0;
            ray.mask[i] = ~0u, ray.flags[i] = 0;
            query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        }
        rtcIntersect16(valid.data(), scene->scene, &context, &query);
        std::copy_n(ray.tfar, TILE * TILE, depths);
    });
}

}  // extern "C"
