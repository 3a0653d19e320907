// NanoVDB as a peer. Its grid is pruned, and has one bit a voxel, which is all that a ray needs
// and the least that it can read.

#include <openvdb/openvdb.h>
#include <openvdb/tools/Dense.h>
#include <openvdb/tools/Prune.h>

#include <nanovdb/util/HDDA.h>
#include <nanovdb/util/Ray.h>

// The build script's copy.
#include <OpenToNanoVDB.h>

#include <cstdint>
#include <limits>

namespace {

using Handle = nanovdb::GridHandle<>;
using Ray = nanovdb::Ray<float>;
using nanovdb::Coord;
using nanovdb::Vec3f;

constexpr float MISS = std::numeric_limits<float>::infinity();
// Takes a ray just across a boundary. The library's own loops use a whole voxel, and skip voxels.
constexpr float NUDGE = 2e-4f;

template <typename Accessor>
float trace(const Accessor& accessor, Ray ray) {
    if (!ray.clip(accessor.root().bbox())) return MISS;
    const Vec3f& direction = ray.dir();
    const Vec3f nudge(std::copysign(NUDGE, direction[0]), std::copysign(NUDGE, direction[1]),
                      std::copysign(NUDGE, direction[2]));
    ray.setEye(ray.eye() + nudge);
    for (float time = ray.t0(); time < ray.t1();) {
        const Coord voxel = nanovdb::RoundDown<Coord>(ray(time));
        const int side = accessor.getDim(voxel, ray);
        nanovdb::HDDA<Ray> hdda{};
        hdda.init(ray, time, ray.t1(), side);
        if (side > 1) {
            if (accessor.isActive(voxel)) return time;
            hdda.step();
        } else {
            // Within a leaf, the steps go on from each other and read its mask directly.
            const auto* leaf = accessor.probeLeaf(voxel);
            do {
                if (leaf->isActive(hdda.voxel())) return hdda.time();
            } while (hdda.step() && (hdda.voxel() & ~7) == (voxel & ~7));
        }
        time = hdda.time() + NUDGE;
    }
    return MISS;
}

}  // namespace

extern "C" {

// The array is [x][y][z] with z fastest, over a half-open box.
Handle* nanovdb_new(const int32_t* min, const int32_t* max, const uint8_t* materials) noexcept {
    const openvdb::CoordBBox box{openvdb::Coord(min), openvdb::Coord(max).offsetBy(-1)};
    const openvdb::tools::Dense<uint8_t> dense(box, const_cast<uint8_t*>(materials));
    openvdb::BoolGrid grid(false);
    openvdb::tools::copyFromDense(dense, grid, false, /*serial=*/true);
    openvdb::tools::prune(grid.tree(), false, /*threaded=*/false);
    return new Handle(nanovdb::openToNanoVDB(grid));
}

uint32_t nanovdb_version() noexcept { return NANOVDB_MAJOR_VERSION_NUMBER * 100 + NANOVDB_MINOR_VERSION_NUMBER; }

void nanovdb_free(Handle* handle) noexcept { delete handle; }

const uint8_t* nanovdb_bytes(const Handle* handle, size_t* count) noexcept {
    *count = handle->size();
    return handle->data();
}

// Each ray is an origin and a direction. One accessor serves them all.
void nanovdb_trace(const Handle* handle, const Vec3f (*rays)[2], size_t count,
                   float* depths) noexcept {
    const auto accessor = handle->grid<bool>()->getAccessor();
    for (size_t i = 0; i < count; ++i) depths[i] = trace(accessor, Ray(rays[i][0], rays[i][1], 0));
}

}  // extern "C"
