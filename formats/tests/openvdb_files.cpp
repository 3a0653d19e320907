// Writes the files of files/openvdb.zip into the current folder, with whichever OpenVDB it is linked to.
// formats/vdb_import.rs has the same formulas.
//
//   c++ -std=c++17 openvdb_files.cpp -lopenvdb -ltbb && ./a.out

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/PointIndexGrid.h>

#include <fstream>

using namespace openvdb;

template <typename GridType>
typename GridType::Ptr named(const std::string& name, typename GridType::ValueType background = {}) {
    auto grid = GridType::create(background);
    grid->setName(name);
    return grid;
}

// An octahedron about 40,40,40, whose distances a half float holds exactly, with tiles inside.
template <typename GridType>
typename GridType::Ptr octahedron(const std::string& name, bool is_saved_as_half = false) {
    using Value = typename GridType::ValueType;
    auto grid = named<GridType>(name, Value(3));
    for (const Coord& at : CoordBBox(Coord(0), Coord(79))) {
        const float distance = std::abs(at.x() - 40) + std::abs(at.y() - 40) + std::abs(at.z() - 40) - 27.25f;
        if (std::abs(distance) < 3) grid->tree().setValueOn(at, Value(distance));
        if (distance < -3) grid->tree().setValueOff(at, Value(-3));
    }
    grid->tree().prune();
    grid->setGridClass(GRID_LEVEL_SET);
    grid->setSaveFloatAsHalf(is_saved_as_half);
    return grid;
}

// A leaf for each of the seven ways to store inactive values.
FloatGrid::Ptr layouts() {
    const std::vector<std::vector<float>> inactive = {{3}, {-3}, {-1}, {3, -3}, {3, -1}, {-1, 2}, {-1, 2, -4}};
    auto grid = named<FloatGrid>("layouts", 3);
    for (const Coord& at : CoordBBox(Coord(0), Coord(55, 7, 7))) {
        const int nth = at.x() % 8 * 64 + at.y() * 8 + at.z();
        const auto& values = inactive[at.x() / 8];
        if (nth % 3 == 0) grid->tree().setValueOn(at, nth % 5 - 2.5f);
        else grid->tree().setValueOff(at, values[nth / 3 % values.size()]);
    }
    grid->setGridClass(GRID_LEVEL_SET);
    return grid;
}

// Values from 0 to 19 across the plane x = 0, of which some are inactive, and a tile of 8.
template <typename GridType>
typename GridType::Ptr pattern(const std::string& name) {
    using Value = typename GridType::ValueType;
    auto grid = named<GridType>(name);
    for (const Coord& at : CoordBBox(Coord(-5, 1, 2), Coord(9, 6, 13))) {
        grid->tree().setValueOn(at, Value((at.x() + 5 + 3 * at.y() + 7 * at.z()) % 20));
        if (at.y() == 4) grid->tree().setActiveState(at, false);
    }
    grid->tree().addTile(1, Coord(16, 0, 0), Value(7), true);
    return grid;
}

GridCPtrVec grids() {
    auto tiles = named<Int32Grid>("tiles");
    tiles->tree().addTile(3, Coord(-4096, 0, 0), 2, true);
    tiles->tree().addTile(3, Coord(-8192, 0, 0), 5, false);
    tiles->tree().addTile(2, Coord(128, 0, 0), 300, true);
    tiles->tree().addTile(2, Coord(128, 0, 128), 300, true);

    auto density = pattern<FloatGrid>("density");
    density->setGridClass(GRID_FOG_VOLUME);
    density->transform().postScale(Vec3d(0.5, 0.25, 2));
    density->transform().postTranslate(Vec3d(10, 20, 30));

    // These three share a tree with another grid.
    auto ids = pattern<Int32Grid>("int32");
    auto turned = ids->copy();
    turned->setName("turned");
    turned->setTransform(math::Transform::createLinearTransform(
        Mat4d(0., 0., -2., 0., 3., 0., 0., 0., 0., 4., 0., 0., 10., 20., 30., 1.)));
    auto oblique = ids->copy();
    oblique->setName("oblique");
    oblique->setTransform(math::Transform::createLinearTransform());
    oblique->transform().postRotate(0.3, math::Y_AXIS);
    auto frustum = ids->copy();
    frustum->setName("frustum");
    frustum->setTransform(math::Transform::createFrustumTransform(BBoxd(Vec3d(0), Vec3d(9)), 0.5, 2));

    auto velocity = named<Vec3SGrid>("velocity");
    velocity->tree().setValueOn(Coord(1, 2, 3), Vec3s(1, 2, 3));
    velocity->setSaveFloatAsHalf(true);
    auto mask = named<MaskGrid>("mask");
    mask->topologyUnion(*ids);

    GridCPtrVec all = {velocity, density, octahedron<FloatGrid>("float"), octahedron<FloatGrid>("as_half", true),
                       layouts(), pattern<DoubleGrid>("double"), ids, pattern<Int64Grid>("int64"),
                       pattern<BoolGrid>("bool"), mask, tiles, turned, oblique, frustum};
#if OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER >= 13
    all.push_back(octahedron<HalfGrid>("half"));
#endif
    return all;
}

int main() {
    initialize();
    const std::string version = std::to_string(OPENVDB_LIBRARY_MAJOR_VERSION);
    const GridCPtrVec all = grids();
    const std::pair<const char*, uint32_t> compressions[] = {
        {"none", io::COMPRESS_NONE},
        {"mask", io::COMPRESS_ACTIVE_MASK},
        {"zip", io::COMPRESS_ZIP | io::COMPRESS_ACTIVE_MASK},
        {"blosc", io::COMPRESS_BLOSC | io::COMPRESS_ACTIVE_MASK},
        {"blosc-unmasked", io::COMPRESS_BLOSC},
    };
    for (const auto& [name, compression] : compressions) {
        io::File file(version + "-" + name + ".vdb");
        file.setCompression(compression);
        file.write(all);
    }
    std::ofstream stream(version + "-stream.vdb", std::ios::binary);
    io::Stream(stream).write(all);
    io::File(version + "-points.vdb").write(GridCPtrVec{named<tools::PointIndexGrid>("particles")});
}
