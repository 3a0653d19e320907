// Embree as a peer: quads or triangles, in a hierarchy of the highest quality.

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <vector>

namespace {

using Vector = std::array<float, 3>;

constexpr float MISS = std::numeric_limits<float>::infinity();
// A packet is a tile of pixels this wide.
constexpr int TILE = 4;

struct Camera {
    float eye[4], forward[4], right[4], down[4];
};

struct Scene {
    RTCDevice device = rtcNewDevice(std::getenv("EMBREE_CONFIG"));
    RTCScene scene = rtcNewScene(device);
    std::vector<Vector> corners;
    std::vector<uint32_t> indices;
    // The material of each quad.
    std::vector<uint8_t> materials;
};

// What a ray has hit.
struct Found {
    float depth;
    uint32_t primitive;
};

// Embree 4 moved the context to the end of each call, and renamed it.
#if RTC_VERSION_MAJOR >= 4
struct Options : RTCIntersectArguments {
    Options(bool is_coherent) {
        rtcInitIntersectArguments(this);
        flags = is_coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
    }
};
#define QUERY(scene, query, options) scene, &query, &options
#else
struct Options : RTCIntersectContext {
    Options(bool is_coherent) {
        rtcInitIntersectContext(this);
        flags = is_coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
    }
};
#define QUERY(scene, query, options) scene, &options, &query
#endif

void add_face(Scene& scene, Vector corner, int axis, uint8_t material) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (const auto& [along, step] : {std::pair{u, 1}, {v, 1}, {u, -1}, {v, -1}}) {
        scene.corners.push_back(corner);
        corner[along] += step;
    }
    scene.materials.push_back(material);
}

// Builds the hierarchy over polygons that have three or four corners each.
Scene* committed(Scene* scene, size_t corners) {
    const size_t count = scene->corners.size();
    // Embree reads sixteen bytes at the last vertex.
    scene->corners.emplace_back();
    RTCGeometry geometry =
        rtcNewGeometry(scene->device, corners == 4 ? RTC_GEOMETRY_TYPE_QUAD : RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               scene->corners.data(), 0, sizeof(Vector), count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                               corners == 4 ? RTC_FORMAT_UINT4 : RTC_FORMAT_UINT3, scene->indices.data(), 0,
                               corners * sizeof(uint32_t), scene->indices.size() / corners);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene->scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcSetSceneBuildQuality(scene->scene, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene->scene);
    return scene;
}

template <int LANES, typename Packet, typename Intersect>
void trace_packets(const Camera& camera, int width, int height, Found* found, Intersect intersect) {
    alignas(64) std::array<int, LANES> valid;
    valid.fill(-1);
    for (int top = 0; top < height; top += LANES / TILE) {
        for (int left = 0; left < width; left += TILE) {
            Packet query;
            auto& ray = query.ray;
            for (int i = 0; i < LANES; ++i) {
                const float x = left + i % TILE + 0.5f - 0.5f * width;
                const float y = top + i / TILE + 0.5f - 0.5f * height;
                const auto to = [&](int axis) {
                    return camera.forward[axis] + x * camera.right[axis] + y * camera.down[axis];
                };
                ray.org_x[i] = camera.eye[0], ray.org_y[i] = camera.eye[1], ray.org_z[i] = camera.eye[2];
                ray.dir_x[i] = to(0), ray.dir_y[i] = to(1), ray.dir_z[i] = to(2);
                ray.tnear[i] = 0, ray.tfar[i] = MISS, ray.time[i] = 0;
                ray.mask[i] = ~0u, ray.flags[i] = 0;
                query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
            }
            intersect(valid.data(), query);
            for (int i = 0; i < LANES; ++i) {
                found[(top + i / TILE) * width + left + i % TILE] = {ray.tfar[i], query.hit.primID[i]};
            }
        }
    }
}

}  // namespace

extern "C" {

uint32_t embree_version() noexcept { return RTC_VERSION_MAJOR * 100 + RTC_VERSION_MINOR; }

// A quad for each exposed face. The array is [x][y][z] with z fastest.
Scene* embree_of_voxels(const int64_t* origin, const int64_t* size, const uint8_t* materials) noexcept {
    auto* scene = new Scene;
    const int64_t strides[3] = {size[1] * size[2], size[2], 1};
    for (int64_t x = 0; x < size[0]; ++x) {
        for (int64_t y = 0; y < size[1]; ++y) {
            for (int64_t z = 0; z < size[2]; ++z, ++materials) {
                const int64_t at[3] = {x, y, z};
                for (int axis = 0; *materials && axis < 3; ++axis) {
                    Vector corner{float(origin[0] + x), float(origin[1] + y), float(origin[2] + z)};
                    if (at[axis] == 0 || !materials[-strides[axis]]) add_face(*scene, corner, axis, *materials);
                    corner[axis] += 1;
                    const bool is_last = at[axis] == size[axis] - 1;
                    if (is_last || !materials[strides[axis]]) add_face(*scene, corner, axis, *materials);
                }
            }
        }
    }
    scene->indices.resize(scene->corners.size());
    std::iota(scene->indices.begin(), scene->indices.end(), 0);
    return committed(scene, 4);
}

Scene* embree_of_triangles(const Vector* positions, size_t position_count, const uint32_t* indices,
                           size_t count) noexcept {
    auto* scene = new Scene;
    scene->corners.assign(positions, positions + position_count);
    scene->indices.assign(indices, indices + 3 * count);
    return committed(scene, 3);
}

void embree_free(Scene* scene) noexcept {
    rtcReleaseScene(scene->scene);
    rtcReleaseDevice(scene->device);
    delete scene;
}

// The material of a quad, or 0 if there is no such quad.
uint8_t embree_material(const Scene* scene, uint32_t primitive) noexcept {
    return primitive < scene->materials.size() ? scene->materials[primitive] : 0;
}

// Each ray is an origin and a direction.
void embree_trace_list(const Scene* scene, const Vector (*rays)[2], size_t count, bool is_coherent,
                       Found* found) noexcept {
    Options options(is_coherent);
    for (size_t i = 0; i < count; ++i) {
        const auto& [from, to] = rays[i];
        RTCRayHit query;
        query.ray = {from[0], from[1], from[2], 0, to[0], to[1], to[2], 0, MISS, ~0u, 0, 0};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(QUERY(scene->scene, query, options));
        found[i] = {query.ray.tfar, query.hit.primID};
    }
}

// Both sizes are multiples of the tile's. Depths are in lengths of the rays' directions.
void embree_trace_camera(const Scene* scene, const Camera* camera, int width, int height, int lanes,
                         Found* found) noexcept {
    Options options(true);
    if (lanes == 16) {
        trace_packets<16, RTCRayHit16>(*camera, width, height, found, [&](int* valid, auto& query) {
            rtcIntersect16(valid, QUERY(scene->scene, query, options));
        });
    } else {
        trace_packets<8, RTCRayHit8>(*camera, width, height, found, [&](int* valid, auto& query) {
            rtcIntersect8(valid, QUERY(scene->scene, query, options));
        });
    }
}

}  // extern "C"
