// OpenVDB as a peer in voxelising: a mesh to a narrow-band level set, on one thread.

#include <openvdb/openvdb.h>
#include <openvdb/tools/MeshToVolume.h>

#include <tbb/global_control.h>

#include <cstdint>
#include <vector>

// The narrowest band that holds both ends of every edge that the surface crosses, which is what
// Budwood stores. The default of three voxels would take the peer longer.
constexpr float HALF_WIDTH = 1.01f;

extern "C" {

// Positions are in voxels.
openvdb::FloatGrid::Ptr* level_set_new(const openvdb::Vec3s* positions, size_t position_count,
                                       const openvdb::Vec3I* triangles, size_t count) noexcept {
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    const std::vector<openvdb::Vec3s> points(positions, positions + position_count);
    const std::vector<openvdb::Vec3I> faces(triangles, triangles + count);
    const auto transform = openvdb::math::Transform::createLinearTransform(1.0);
    return new openvdb::FloatGrid::Ptr(
        openvdb::tools::meshToLevelSet<openvdb::FloatGrid>(*transform, points, faces, HALF_WIDTH));
}

void level_set_free(openvdb::FloatGrid::Ptr* grid) noexcept { delete grid; }

// The distance at the voxel nearest to a position.
float level_set_distance(const openvdb::FloatGrid::Ptr* grid, const openvdb::Vec3s* position) noexcept {
    return (*grid)->tree().getValue(openvdb::Coord::round(*position));
}

}  // extern "C"
