//! What stands at the middle of a site.

use std::sync::OnceLock;

use budwood_octree::internal::Pattern;
use budwood_octree::{CHUNK_SIDE, Point};
use glam::{IVec3, UVec3};

use super::cell::between;
use super::{Cell, Site};
use crate::entity::Model;
use crate::error::Result;
use crate::palette::{Color, Hint, Material, Role, RoleDef};
use crate::place::Transform;

/// The palette's key for the roles of the octahedron.
pub(crate) const OCTAHEDRON_KEY: &str = "site.anchor";

/// From its middle to a tip, in cells of two voxels.
const RADIUS: i32 = 167;
const SCALE: f64 = 2.0;
/// How deep its rim and inlay go, and how wide the rim is on each face.
const SKIN: i32 = 3;
/// The side of the smallest triangles of the inlay, of which sixteen make an edge.
const TRIANGLE: i32 = 10;

const BODY: Role = Role(1);
const INLAY: Role = Role(2);
const RIM: Role = Role(3);

/// The palette's key for the roles of a site's model.
pub(crate) fn model_key(name: &str) -> String {
    format!("site.model.{name}")
}

pub(crate) fn octahedron_roles() -> [RoleDef; 3] {
    let look = |rgb, hint| Material::new(Color::from_srgb(rgb)).with_hint(hint);
    let polished = Hint::Metal { metalness: 0.7, roughness: 0.3 };
    [
        RoleDef::new("body", "Body", look([44, 36, 34], polished)),
        RoleDef::new("inlay", "Inlay", look([200, 116, 16], Hint::Emissive { strength: 0.9 })),
        RoleDef::new(
            "rim",
            "Rim",
            look([255, 176, 16], Hint::Pulsing { strength: 2.4, period: 4.0 }),
        ),
    ]
}

/// The regular octahedron of radius 334, as it stands at a site. It is made once.
pub(crate) fn octahedron(site: &Site) -> Result<(Model, Transform)> {
    static MODEL: OnceLock<Model> = OnceLock::new();
    // Not `get_or_init`, which would hold a lock while the thread pool runs other work.
    let model = match MODEL.get() {
        Some(model) => model,
        None => {
            let reach = i64::from(RADIUS) / CHUNK_SIDE + 1;
            let chunks = between([-reach; 3].into(), [reach - 1; 3].into());
            let corners = chunks.map(|chunk| chunk * CHUNK_SIDE);
            let made = Model::from_chunks(&octahedron_roles(), [0; 3].into(), corners, |chunk| {
                chunk.fill_nodes(&mut Octahedron { corner: chunk.region().min().as_ivec3() });
            })?;
            MODEL.get_or_init(|| made)
        }
    };
    Ok((model.clone(), at_scale(site, model, SCALE)))
}

/// Stands a model in the middle of a site, with its longest side as long as a cell's.
pub(crate) fn centred(site: &Site, model: &Model) -> Transform {
    at_scale(site, model, Cell::SIDE as f64 / model.size().max_element().max(1) as f64)
}

fn at_scale(site: &Site, model: &Model, scale: f64) -> Transform {
    let foot = model.anchor().as_dvec3() + Transform::FOOT - model.size().as_dvec3() / 2.0;
    Transform { scale, ..Transform::at(Point::new(site.cell.center(), foot * scale)) }
}

/// One chunk of it. Its middle is the origin.
struct Octahedron {
    corner: IVec3,
}

impl Octahedron {
    /// The cells between this one and each of the three planes through the middle.
    fn folded(&self, cell: UVec3) -> IVec3 {
        let at = self.corner + cell.as_ivec3();
        at.max(-1 - at)
    }

    fn role(folded: IVec3) -> Role {
        // Sierpinski's triangle: the places whose two coordinates share no bit.
        let place = (folded - SKIN) / TRIANGLE;
        let is_upright = place.element_sum() == 15;
        match RADIUS - 1 - folded.element_sum() {
            ..0 => Role::AIR,
            SKIN.. => BODY,
            _ if folded.min_element() < SKIN => RIM,
            _ if is_upright && place.x & place.z == 0 && place.y & (place.x | place.z) == 0 => {
                INLAY
            }
            _ => BODY,
        }
    }
}

impl Pattern<Role> for Octahedron {
    fn node(&mut self, corner: UVec3, side: u32) -> Option<Role> {
        let (a, b) = (self.folded(corner), self.folded(corner + side - 1));
        if a.min(b).element_sum() >= RADIUS {
            Some(Role::AIR)
        } else {
            (a.max(b).element_sum() < RADIUS - SKIN).then_some(BODY)
        }
    }

    fn brick(&mut self, corner: UVec3, mut paint: impl FnMut(Role, u64)) {
        let mut masks = [0; 4];
        for bit in 0..64 {
            let cell = corner + (UVec3::new(bit, bit >> 2, bit >> 4) & 3);
            masks[usize::from(Self::role(self.folded(cell)).0)] |= 1 << bit;
        }
        (0..).zip(masks).for_each(|(role, mask)| paint(Role(role), mask));
    }
}
