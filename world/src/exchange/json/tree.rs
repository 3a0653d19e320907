//! A layer's voxels as cubes of one value, and chunks of runs.

use std::collections::BTreeMap;

use budwood_octree::{
    Axis, CHUNK_SIDE, Chunk, Crossing, Edge, Reader, Region, Shape, Snapshot, Transaction, Voxel,
};
use glam::I64Vec3;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::text::{Whole, whole};

/// The side of the chunks that are written.
pub(super) const CHUNK_SIZE: i64 = 32;
/// The most cubes and chunks in a document, and the most voxels in its chunks.
pub(super) const MAX_PIECES: usize = 1 << 18;
pub(super) const MAX_VOXELS: u128 = 1 << 33;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CubeForm {
    #[serde(deserialize_with = "whole")]
    at: [i64; 3],
    #[serde(deserialize_with = "whole")]
    size: i64,
    /// A place in the layer's palette.
    #[serde(deserialize_with = "whole")]
    value: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ChunkForm {
    #[serde(deserialize_with = "whole")]
    pub(super) at: [i64; 3],
    /// A place in the layer's palette and a count, again and again, in `[x][y][z]` order.
    runs: Vec<Whole<u64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    crossings: Vec<CrossingForm>,
}

/// The edge's lower end from the chunk's corner, its axis, how far along it lies, and its normal.
type CrossingForm = (Whole<[i32; 3]>, Whole<usize>, f32, [f32; 3]);

/// All of a tree that is not its background, in order of position.
#[derive(Default)]
pub(super) struct Pieces {
    pub(super) palette: Vec<Voxel>,
    pub(super) cubes: Vec<CubeForm>,
    pub(super) chunks: Vec<ChunkForm>,
}

/// A chunk that has been checked.
pub(super) struct Runs {
    region: Region,
    runs: Vec<(Voxel, u32)>,
    crossings: Vec<(Edge, Crossing)>,
}

impl Pieces {
    /// `None` if there would be more than `most`.
    pub(super) fn of(voxels: &Snapshot, most: usize) -> budwood_octree::Result<Option<Self>> {
        let reader = voxels.reader();
        let mut nodes = BTreeMap::new();
        let mut pending = vec![reader.root()];
        while let Some(node) = pending.pop() {
            if node.bud().is_none() && node.level().side() > CHUNK_SIZE {
                pending.extend(node.children()?);
            } else if node.bud() != Some(voxels.background()) {
                nodes.insert(node.origin().to_array(), node);
            }
            if nodes.len() > most {
                return Ok(None);
            }
        }
        let palette = voxels.distinct_voxels()?.into_iter().collect();
        let mut pieces = Self { palette, ..Self::default() };
        for (at, node) in nodes {
            match node.bud().map(|voxel| pieces.place_of(voxel)) {
                Some(value) => pieces.cubes.push(CubeForm { at, size: node.level().side(), value }),
                None => pieces.chunks.push(pieces.chunk(&reader, node.region())?),
            }
        }
        Ok(Some(pieces))
    }

    fn chunk(&self, reader: &Reader, region: Region) -> budwood_octree::Result<ChunkForm> {
        let mut voxels = vec![Voxel::AIR; region.volume() as usize];
        reader.read(region, &mut voxels)?;
        let run = |run: &[Voxel]| [self.place_of(run[0]) as u64, run.len() as u64];
        let runs = voxels.chunk_by(|a, b| a == b).flat_map(run).map(Whole).collect();
        let mut crossings = Vec::new();
        reader.crossings(region, |Edge { voxel, axis, .. }, crossing| {
            let at = (voxel - region.min()).as_ivec3().to_array();
            crossings.push((
                Whole(at),
                Whole(axis.index()),
                crossing.t(),
                crossing.normal().to_array(),
            ));
        })?;
        crossings.sort_unstable_by_key(|&(at, axis, ..)| (at.0, axis.0));
        Ok(ChunkForm { at: region.min().into(), runs, crossings })
    }

    fn place_of(&self, voxel: Voxel) -> usize {
        self.palette.partition_point(|&other| other < voxel)
    }
}

impl CubeForm {
    pub(super) fn fill(&self, edit: &mut Transaction<'_>, palette: &[Voxel]) -> Result<(), String> {
        let region = cube(self.at, self.size)?;
        let voxel = entry(palette, self.value as u64)?;
        edit.fill(&Shape::cuboid(region), voxel).map_err(|error| error.to_string())
    }
}

impl ChunkForm {
    pub(super) fn check(self, size: i64, palette: &[Voxel]) -> Result<Runs, String> {
        let region = cube(self.at, size)?;
        if region.min() % size != I64Vec3::ZERO {
            return Err(format!("it is at {}, which is no multiple of {size}", region.min()));
        }
        let (pairs, []) = self.runs.as_chunks() else {
            return Err("its runs end in a value with no count".into());
        };
        let total: u128 = pairs.iter().map(|&[_, count]| u128::from(count.0)).sum();
        if total != region.volume() {
            return Err(format!(
                "its runs have {total} voxels, and a chunk has {}",
                region.volume()
            ));
        }
        let run = |&[Whole(value), Whole(count)]: &[Whole<u64>; 2]| {
            Ok((entry(palette, value)?, count as u32))
        };
        let crossing = |(Whole(at), Whole(axis), t, normal): CrossingForm| {
            let axis = Axis::ALL.get(axis).ok_or("the axis of a crossing is 0, 1 or 2")?;
            let edge = Edge::new(region.min() + I64Vec3::from(at.map(i64::from)), *axis);
            if !edge.ends().into_iter().any(|end| region.contains(end)) {
                return Err(format!("the crossing at {at:?} has no end in the chunk"));
            }
            Ok((edge, Crossing::new(t, normal).map_err(|error| error.to_string())?))
        };
        Ok(Runs {
            region,
            runs: pairs.iter().map(run).collect::<Result<_, String>>()?,
            crossings: self.crossings.into_iter().map(crossing).collect::<Result<_, String>>()?,
        })
    }
}

/// Writes chunks of any one size, by way of the tree's own.
pub(super) fn write_runs(edit: &mut Transaction<'_>, all: &[Runs]) -> budwood_octree::Result<()> {
    let mut by_target = HashMap::<_, Vec<_>>::new();
    for runs in all {
        let cover = runs.region.rounded_to_chunks();
        let steps =
            |axis: usize| (cover.min()[axis]..cover.max()[axis]).step_by(CHUNK_SIDE as usize);
        for (x, y) in steps(0).flat_map(|x| steps(1).map(move |y| (x, y))) {
            steps(2).for_each(|z| by_target.entry(I64Vec3::new(x, y, z)).or_default().push(runs));
        }
    }
    let produce = |chunk: &mut Chunk<_>| {
        by_target[&chunk.region().min()].iter().for_each(|runs| runs.write(chunk));
        Ok(())
    };
    edit.write_chunks(by_target.keys().copied(), produce, Ok)
}

impl Runs {
    fn write(&self, chunk: &mut Chunk<Option<Voxel>>) {
        let side = self.region.size().x;
        let mut index = 0;
        for &(voxel, count) in &self.runs {
            let end = index + i64::from(count);
            while index < end {
                let from = I64Vec3::new(index / side / side, index / side % side, index % side);
                let length = (side - from.z).min(end - index);
                let min = self.region.min() + from;
                chunk.fill(Region::clamped(min, min + I64Vec3::new(1, 1, length)), Some(voxel));
                index += length;
            }
        }
        let region = chunk.region();
        let is_near =
            |(edge, _): &&(Edge, _)| edge.ends().into_iter().any(|it| region.contains(it));
        self.crossings.iter().filter(is_near).for_each(|&(edge, it)| chunk.set_crossing(edge, it));
    }
}

fn cube(at: [i64; 3], size: i64) -> Result<Region, String> {
    let max = I64Vec3::from(at).saturating_add(I64Vec3::splat(size));
    Region::new(at, max).map_err(|error| error.to_string())
}

fn entry(palette: &[Voxel], place: u64) -> Result<Voxel, String> {
    let voxel = usize::try_from(place).ok().and_then(|place| palette.get(place));
    voxel.copied().ok_or_else(|| {
        format!("it has the value {place}, and the palette only {} entries", palette.len())
    })
}
