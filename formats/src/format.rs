//! Telling formats apart.

use std::fs::DirEntry;
use std::path::Path;

/// A kind of file that Budwood reads or writes. The crate's front page says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A MagicaVoxel scene.
    Vox,
    /// A NumPy array: material ids if it has three dimensions, and heights if it has two.
    Npy,
    /// A NumPy archive of Hermite data, or of distances.
    Npz,
    /// A grid of solid and empty voxels.
    Binvox,
    /// A compressed world, region or difference.
    Pack,
    /// A mesh in binary glTF.
    Glb,
    /// A mesh in glTF.
    Gltf,
    /// A Wavefront mesh.
    Obj,
    /// A mesh in STL.
    Stl,
    /// A mesh in PLY.
    Ply,
    /// A heightmap in a PNG.
    Png,
    /// A heightmap in a TIFF or a GeoTIFF.
    Tiff,
    /// A heightmap in ESRI's ASCII grid.
    Asc,
    /// An SRTM elevation tile.
    Hgt,
    /// A heightmap of bare 16-bit samples.
    Raw,
    /// A whole document, as text.
    Json,
    /// Lidar points, in LAS or LAZ.
    Las,
    /// A drawing of a cross-section.
    Svg,
    /// The outlines of a cross-section.
    GeoJson,
    /// OpenVDB's grids.
    Vdb,
    /// A region of a Minecraft world, or a world's folder.
    Anvil,
    /// A Sponge schematic.
    Schem,
    /// A `.schematic` file. It is read if it holds a Sponge schematic, and refused if it holds MCEdit's.
    Schematic,
    /// A schematic of Litematica's.
    Litematic,
    /// A file of Minecraft: Bedrock Edition, which is known only so that it can be refused by name.
    Bedrock,
}

const EXTENSIONS: [(&str, Format); 26] = [
    ("vox", Format::Vox),
    ("npy", Format::Npy),
    ("npz", Format::Npz),
    ("binvox", Format::Binvox),
    ("budpack", Format::Pack),
    ("json", Format::Json),
    ("glb", Format::Glb),
    ("gltf", Format::Gltf),
    ("obj", Format::Obj),
    ("stl", Format::Stl),
    ("ply", Format::Ply),
    ("png", Format::Png),
    ("tif", Format::Tiff),
    ("tiff", Format::Tiff),
    ("asc", Format::Asc),
    ("hgt", Format::Hgt),
    ("r16", Format::Raw),
    ("raw", Format::Raw),
    ("las", Format::Las),
    ("laz", Format::Las),
    ("svg", Format::Svg),
    ("geojson", Format::GeoJson),
    ("vdb", Format::Vdb),
    ("mca", Format::Anvil),
    ("schem", Format::Schem),
    ("litematic", Format::Litematic),
];
/// Files with these are mostly or always refused, so messages do not offer them.
const UNLISTED_EXTENSIONS: [(&str, Format); 5] = [
    ("mcr", Format::Anvil),
    ("schematic", Format::Schematic),
    ("mcworld", Format::Bedrock),
    ("mcstructure", Format::Bedrock),
    ("mctemplate", Format::Bedrock),
];

impl Format {
    /// The format that a path's extension names, in any letter case. A folder that holds a Minecraft
    /// world, or its regions, is [`Format::Anvil`].
    ///
    /// ```
    /// # use budwood_formats::Format;
    /// assert_eq!(Format::of("castle.VOX"), Some(Format::Vox));
    /// assert_eq!(Format::of("castle.bud"), None);
    /// ```
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        if is_minecraft_folder(path) { Some(Self::Anvil) } else { Self::of_extension(path) }
    }

    fn of_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let mut all = EXTENSIONS.iter().chain(&UNLISTED_EXTENSIONS);
        all.find(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
    }

    /// Whether it holds Minecraft's blocks.
    pub fn is_minecraft(self) -> bool {
        matches!(
            self,
            Self::Anvil | Self::Schem | Self::Schematic | Self::Litematic | Self::Bedrock
        )
    }

    /// Whether it holds triangles.
    pub fn is_mesh(self) -> bool {
        matches!(self, Self::Glb | Self::Gltf | Self::Obj | Self::Stl | Self::Ply)
    }

    /// Whether it can hold a heightmap.
    pub fn may_be_heightmap(self) -> bool {
        matches!(self, Self::Png | Self::Tiff | Self::Asc | Self::Hgt | Self::Raw | Self::Npy)
    }

    /// Whether it can hold a cloud of points.
    pub fn may_be_points(self) -> bool {
        matches!(self, Self::Las | Self::Ply)
    }

    /// Whether it holds a cross-section, and so is only written.
    pub fn is_section(self) -> bool {
        matches!(self, Self::Svg | Self::GeoJson)
    }

    /// Whether it can hold a solid, which can be imported in a [`Mode`](crate::Mode).
    pub fn may_be_solid(self) -> bool {
        self.is_mesh()
            || self.may_be_heightmap()
            || matches!(self, Self::Npz | Self::Las | Self::Vdb)
    }

    pub(crate) fn can_be_exported(self) -> bool {
        self.is_mesh()
            || self.is_section()
            || matches!(
                self,
                Self::Vox | Self::Npy | Self::Npz | Self::Tiff | Self::Vdb | Self::Schem
            )
            || self.is_document()
    }

    /// Whether instances are written to it as they look.
    pub(crate) fn holds_instances(self) -> bool {
        self.is_mesh() || self == Self::Vox
    }

    /// Whether it holds a world's own document, with its generator and instances, and not just voxels.
    pub(crate) fn is_document(self) -> bool {
        matches!(self, Self::Pack | Self::Json)
    }

    /// The extensions of the formats that are wanted, for messages.
    pub(crate) fn extensions(is_wanted: fn(Self) -> bool) -> String {
        let wanted = EXTENSIONS.iter().filter(|&&(_, format)| is_wanted(format));
        wanted.map(|(name, _)| format!(".{name}")).collect::<Vec<_>>().join(", ")
    }
}

fn is_minecraft_folder(path: &Path) -> bool {
    let is_sign = |entry: DirEntry| {
        ["level.dat", "region"].iter().any(|&name| entry.file_name() == name)
            || Format::of_extension(&entry.path()) == Some(Format::Anvil)
    };
    path.is_dir() && path.read_dir().is_ok_and(|entries| entries.flatten().any(is_sign))
}
