// Builds the NanoVDB grid that the `gpu_rays` row traces: pruned, and with one bit a voxel, which
// is all that a ray needs and the least that it can read.

#include <openvdb/openvdb.h>
#include <openvdb/tools/Dense.h>
#include <openvdb/tools/Prune.h>

#include <nanovdb/util/OpenToNanoVDB.h>

#include <cstdint>

// Calls `take` with the grid's bytes. The array is [x][y][z] with z fastest, over a half-open box.
extern "C" void nanovdb_build(const int32_t* min, const int32_t* max, const uint8_t* materials,
                              void (*take)(void*, const uint8_t*, size_t), void* context) noexcept {
    const openvdb::CoordBBox box{openvdb::Coord(min), openvdb::Coord(max).offsetBy(-1)};
    const openvdb::tools::Dense<uint8_t> dense(box, const_cast<uint8_t*>(materials));
    openvdb::BoolGrid grid(false);
    openvdb::tools::copyFromDense(dense, grid, false, /*serial=*/true);
    openvdb::tools::prune(grid.tree(), false, /*threaded=*/false);
    const auto handle = nanovdb::openToNanoVDB(grid);
    take(context, handle.data(), handle.size());
}
