// OpenVDB as a peer: a tree of bytes, driven as its documentation advises.
// Dense arrays are [x][y][z] with z fastest, and points are three int64_t each.

#include <openvdb/openvdb.h>
#include <openvdb/io/File.h>
#include <openvdb/tools/Dense.h>
#include <openvdb/tools/Prune.h>

#include <cstdint>

namespace {

using Tree = openvdb::tree::Tree4<uint8_t, 5, 4, 3>::Type;
using Grid = openvdb::Grid<Tree>;
using Leaf = Tree::LeafNodeType;
using openvdb::Coord;
using openvdb::CoordBBox;

constexpr const char* GRID_NAME = "materials";

Coord coord(const int64_t* point) {
    return Coord(int32_t(point[0]), int32_t(point[1]), int32_t(point[2]));
}

// OpenVDB's boxes include their upper corner.
CoordBBox box(const int64_t* min, const int64_t* max) {
    return CoordBBox(coord(min), coord(max).offsetBy(-1));
}

int64_t squared(const Coord& v) {
    return int64_t(v.x()) * v.x() + int64_t(v.y()) * v.y() + int64_t(v.z()) * v.z();
}

// Empties the part of a ball that lies in one leaf's box: as a tile if that is all of it.
void carve_leaf(Grid::Accessor& accessor, const Coord& origin, const Coord& centre, int64_t limit) {
    const Coord low = origin - centre, high = low.offsetBy(Leaf::DIM - 1);
    const Coord nearest = Coord::maxComponent(low, Coord::minComponent(high, Coord(0)));
    if (squared(nearest) > limit) return;

    Leaf* leaf = accessor.probeLeaf(origin);
    if (!leaf && !accessor.isValueOn(origin)) return;
    if (squared(Coord::maxComponent(openvdb::math::Abs(low), openvdb::math::Abs(high))) <= limit) {
        accessor.addTile(1, origin, 0, false);
        // The accessor may have cached the leaf that the tile replaced.
        accessor.clear();
        return;
    }

    if (!leaf) leaf = accessor.touchLeaf(origin);
    uint8_t* values = leaf->buffer().data();
    auto& active = leaf->getValueMask();
    openvdb::Index index = 0;
    for (int x = low.x(); x <= high.x(); ++x) {
        for (int y = low.y(); y <= high.y(); ++y) {
            const int left = int(limit) - x * x - y * y;
            uint8_t emptied = 0;
            for (int z = 0; z < int(Leaf::DIM); ++z) {
                const bool inside = (low.z() + z) * (low.z() + z) <= left;
                values[index + z] = inside ? 0 : values[index + z];
                emptied |= uint8_t(inside) << z;
            }
            active.getWord<uint8_t>(index / Leaf::DIM) &= uint8_t(~emptied);
            index += Leaf::DIM;
        }
    }
}

}  // namespace

// An exception ends the process with its message: nothing here can go on after one.
extern "C" {

Grid::Ptr* vdb_new() noexcept {
    openvdb::initialize();
    if (!Grid::isRegistered()) Grid::registerGrid();
    auto grid = Grid::create(0);
    grid->setName(GRID_NAME);
    return new Grid::Ptr(grid);
}

uint32_t vdb_version() noexcept {
    return OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER * 100 + OPENVDB_LIBRARY_MINOR_VERSION_NUMBER;
}

void vdb_free(Grid::Ptr* grid) noexcept { delete grid; }

void vdb_write_dense(Grid::Ptr* grid, const int64_t* min, const int64_t* max,
                     const uint8_t* materials) noexcept {
    const openvdb::tools::Dense<uint8_t> dense(box(min, max), const_cast<uint8_t*>(materials));
    openvdb::tools::copyFromDense(dense, **grid, uint8_t(0), /*serial=*/true);
}

void vdb_read_dense(const Grid::Ptr* grid, const int64_t* min, const int64_t* max,
                    uint8_t* materials) noexcept {
    openvdb::tools::Dense<uint8_t> dense(box(min, max), materials);
    openvdb::tools::copyToDense(**grid, dense, /*serial=*/true);
}

void vdb_prune(Grid::Ptr* grid) noexcept {
    openvdb::tools::prune((*grid)->tree(), uint8_t(0), /*threaded=*/false);
}

uint64_t vdb_sum(const Grid::Ptr* grid, const int64_t* points, size_t count) noexcept {
    const auto accessor = (*grid)->getConstUnsafeAccessor();
    uint64_t sum = 0;
    for (size_t i = 0; i < count; ++i) sum += accessor.getValue(coord(points + 3 * i));
    return sum;
}

uint64_t vdb_sum_around(const Grid::Ptr* grid, const int64_t* points, size_t count,
                        const int64_t* steps, size_t step_count) noexcept {
    const auto accessor = (*grid)->getConstUnsafeAccessor();
    uint64_t sum = 0;
    for (size_t i = 0; i < count; ++i) {
        const Coord middle = coord(points + 3 * i);
        for (size_t j = 0; j < step_count; ++j) sum += accessor.getValue(middle + coord(steps + 3 * j));
    }
    return sum;
}

uint64_t vdb_walk(Grid::Ptr* grid, const int64_t* points, size_t count) noexcept {
    auto accessor = (*grid)->getUnsafeAccessor();
    uint64_t sum = 0;
    for (size_t i = 0; i < count; ++i) {
        const Coord at = coord(points + 3 * i);
        const uint8_t material = accessor.getValue(at);
        accessor.setValue(at, 1 + (material & 3));
        sum += material;
    }
    return sum;
}

void vdb_set(Grid::Ptr* grid, const int64_t* points, const uint8_t* materials,
             size_t count) noexcept {
    auto accessor = (*grid)->getUnsafeAccessor();
    for (size_t i = 0; i < count; ++i) accessor.setValue(coord(points + 3 * i), materials[i]);
}

void vdb_carve(Grid::Ptr* grid, const int64_t* at, int32_t radius) noexcept {
    auto accessor = (*grid)->getAccessor();
    const Coord centre = coord(at);
    const Coord min = centre.offsetBy(-radius) & ~int32_t(Leaf::DIM - 1);
    const Coord max = centre.offsetBy(radius);
    for (int x = min.x(); x <= max.x(); x += Leaf::DIM)
        for (int y = min.y(); y <= max.y(); y += Leaf::DIM)
            for (int z = min.z(); z <= max.z(); z += Leaf::DIM)
                carve_leaf(accessor, Coord(x, y, z), centre, int64_t(radius) * radius);
}

uint64_t vdb_solid(const Grid::Ptr* grid) noexcept { return (*grid)->activeVoxelCount(); }

uint64_t vdb_memory(const Grid::Ptr* grid) noexcept { return (*grid)->memUsage(); }

void vdb_save(const Grid::Ptr* grid, const char* path) noexcept {
    openvdb::io::File file(path);
    file.setCompression(openvdb::io::COMPRESS_ZIP | openvdb::io::COMPRESS_ACTIVE_MASK);
    file.write(openvdb::GridCPtrVec{*grid});
}

// Maps the file, and leaves each leaf's values on disk until they are read.
Grid::Ptr* vdb_open(const char* path) noexcept {
    openvdb::io::File file(path);
    // By default a small file is first copied, in case someone changes it.
    file.setCopyMaxBytes(0);
    file.open(/*delayLoad=*/true);
    return new Grid::Ptr(openvdb::gridPtrCast<Grid>(file.readGrid(GRID_NAME)));
}

}  // extern "C"
