//! The volume and the area of all the ground.

use budwood_octree::{Level, Node, NodeKey, Reader, Snapshot};
use glam::{DVec3, I64Vec3};
use hashbrown::HashMap;

use super::{BRICK_LEVEL, MIN_REMEMBERED_LEVEL, bulge, ground_mask, side, uniform};
use crate::error::Result;

/// For each axis of a brick: the voxels of its first layer, and the shift from one layer to the next.
const LAYERS: [(u64, u32); 3] =
    [(0x1111_1111_1111_1111, 1), (0x000F_000F_000F_000F, 4), (0xFFFF, 16)];

/// The size of some ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Measures {
    /// The volume inside its smooth surface.
    pub volume: f64,
    /// The area of that surface, with that of its underside and its caves.
    pub area: f64,
}

/// Measures a snapshot's ground, whose voxels have this size along each axis. Water and glass do not count.
///
/// It makes no mesh, and reads each distinct node once. Blocks are measured exactly.
///
/// ```
/// use budwood_octree::{Field, MaterialId, Shape, Store, Voxel};
///
/// let mut store = Store::new();
/// let empty = store.empty(Voxel::AIR);
/// let mut edit = store.edit(&empty)?;
/// edit.fill_smooth(&Field::of(&Shape::sphere([0, 0, 0], 20.0))?, Voxel::ground(MaterialId::new(1)?))?;
/// let ball = budwood_mesh::measure(&edit.finish()?, [0.5; 3])?;
/// assert!((ball.volume / 4188.8 - 1.0).abs() < 0.002 && (ball.area / 1256.6 - 1.0).abs() < 0.005);
/// # Ok::<(), budwood_mesh::Error>(())
/// ```
pub fn measure(snapshot: &Snapshot, voxel_size: impl Into<DVec3>) -> Result<Measures> {
    let voxel_size = voxel_size.into();
    let reader = snapshot.reader();
    let mut walk = Walk {
        reader: &reader,
        face_areas: voxel_size.element_product() / voxel_size,
        nodes: HashMap::new(),
        interfaces: HashMap::new(),
    };
    let Measures { volume, area } = walk.node(reader.node_at([0; 3], Level::MAX)?)?;
    Ok(Measures { volume: volume * voxel_size.element_product(), area })
}

struct Walk<'a> {
    reader: &'a Reader,
    /// The area of a voxel's face across each axis.
    face_areas: DVec3,
    nodes: HashMap<NodeKey, Measures>,
    interfaces: HashMap<([NodeKey; 2], usize), f64>,
}

impl Walk<'_> {
    /// A node's volume in voxels, and its area but for the faces of blocks on its own walls.
    fn node(&mut self, node: Node<'_>) -> Result<Measures> {
        if let Some(is_ground) = uniform(&node)?
            && !node.summary()?.has_crossings()
        {
            return Ok(Measures { volume: f64::from(is_ground) * side(&node).powi(3), area: 0.0 });
        } else if node.level().get() == BRICK_LEVEL {
            return self.brick(&node);
        }
        let key = node.key().filter(|_| node.level().get() >= MIN_REMEMBERED_LEVEL);
        if let Some(&known) = key.and_then(|key| self.nodes.get(&key)) {
            return Ok(known);
        }
        let children = node.children()?;
        let mut total = Measures::default();
        for (octant, &child) in children.iter().enumerate() {
            let Measures { volume, area } = self.node(child)?;
            total.volume += volume;
            total.area += area;
            for axis in (0..3).filter(|axis| octant >> axis & 1 == 0) {
                let faces = self.interface([child, children[octant | 1 << axis]], axis)?;
                total.area += faces * self.face_areas[axis];
            }
        }
        self.nodes.extend(key.map(|key| (key, total)));
        Ok(total)
    }

    fn brick(&self, brick: &Node<'_>) -> Result<Measures> {
        let ground = ground_mask(brick)?;
        let mut total = Measures { volume: ground.count_ones().into(), area: 0.0 };
        for (axis, (first, step)) in LAYERS.into_iter().enumerate() {
            let faces = (ground ^ ground << step) & !first;
            total.area += f64::from(faces.count_ones()) * self.face_areas[axis];
        }
        if brick.summary()?.has_crossings() {
            self.reader.crossings(brick.region(), |edge, crossing| {
                let place = edge.voxel - brick.origin();
                let faces_up = place.min_element() >= 0
                    && ground >> place.dot(I64Vec3::new(1, 4, 16)) & 1 == 1;
                total.volume += bulge(edge, crossing, faces_up);
                // A plane crosses the edges of each axis as often as its normal's part along that says.
                let axis = edge.axis.index();
                let normal = crossing.normal().as_dvec3();
                total.area += normal[axis].abs() * (normal * self.face_areas).length();
                total.area -= self.face_areas[axis];
            })?;
        }
        Ok(total)
    }

    /// How many faces of blocks lie between a node and the next along an axis.
    fn interface(&mut self, [low, high]: [Node<'_>; 2], axis: usize) -> Result<f64> {
        if let (Some(below), Some(above)) = (uniform(&low)?, uniform(&high)?) {
            return Ok(f64::from(below != above) * side(&low).powi(2));
        } else if low.level().get() == BRICK_LEVEL {
            let (first, step) = LAYERS[axis];
            let faces = (ground_mask(&low)? >> (3 * step) ^ ground_mask(&high)?) & first;
            return Ok(faces.count_ones().into());
        }
        let keys = low.key().zip(high.key()).filter(|_| low.level().get() >= MIN_REMEMBERED_LEVEL);
        let key = keys.map(|keys| (keys.into(), axis));
        if let Some(&known) = key.and_then(|key| self.interfaces.get(&key)) {
            return Ok(known);
        }
        let below = low.children()?;
        let above = high.children()?;
        let mut faces = 0.0;
        for octant in (0..8).filter(|octant| octant >> axis & 1 == 0) {
            faces += self.interface([below[octant | 1 << axis], above[octant]], axis)?;
        }
        self.interfaces.extend(key.map(|key| (key, faces)));
        Ok(faces)
    }
}
