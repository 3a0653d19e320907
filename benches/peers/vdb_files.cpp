// OpenVDB as a peer in reading its own files, and the files that both contenders read.

#include <openvdb/io/File.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/LevelSetSphere.h>

#include <cstdint>

using openvdb::GridBase;

extern "C" {

GridBase::Ptr* grid_sphere(float radius) noexcept {
    openvdb::initialize();
    return new GridBase::Ptr(
        openvdb::tools::createLevelSetSphere<openvdb::FloatGrid>(radius, openvdb::Vec3f(0), 1.0f));
}

// A ball of fog, whose density varies from voxel to voxel as a simulation's does.
GridBase::Ptr* grid_fog(float radius) noexcept {
    openvdb::initialize();
    auto grid = openvdb::FloatGrid::create(0);
    auto accessor = grid->getAccessor();
    const openvdb::Coord reach(int32_t(radius) + 1);
    for (const openvdb::Coord& at : openvdb::CoordBBox(-reach, reach)) {
        const double depth = 1 - at.asVec3d().length() / radius;
        const double swirl = std::sin(at.x() * 0.11 + 3 * std::sin(at.y() * 0.07) + at.z() * 0.05);
        if (depth > 0) accessor.setValue(at, float(depth * (1.5 + swirl)));
    }
    grid->setGridClass(openvdb::GRID_FOG_VOLUME);
    return new GridBase::Ptr(grid);
}

// Reads all of a grid now. With delayed loading, its leaves would stay on disk.
GridBase::Ptr* grid_read(const char* path, const char* name) noexcept {
    openvdb::initialize();
    openvdb::io::File file(path);
    file.open(/*delayLoad=*/false);
    return new GridBase::Ptr(file.readGrid(name));
}

void grid_write(const GridBase::Ptr* grid, const char* path, const char* name, uint32_t compression) noexcept {
    (*grid)->setName(name);
    openvdb::io::File file(path);
    file.setCompression(compression | openvdb::io::COMPRESS_ACTIVE_MASK);
    file.write(openvdb::GridCPtrVec{*grid});
}

// The voxels inside a level set, or the active ones of any other grid.
uint64_t grid_solid(const GridBase::Ptr* grid) noexcept {
    if ((*grid)->getGridClass() != openvdb::GRID_LEVEL_SET) return (*grid)->activeVoxelCount();
    uint64_t count = 0;
    for (auto value = openvdb::gridPtrCast<openvdb::FloatGrid>(*grid)->cbeginValueAll(); value; ++value) {
        if (*value < 0) count += value.getVoxelCount();
    }
    return count;
}

void grid_free(GridBase::Ptr* grid) noexcept { delete grid; }

}  // extern "C"
