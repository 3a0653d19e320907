//! The landmark that stands at a site which has no model of its own.

use std::sync::OnceLock;

use budwood_octree::{CHUNK_SIDE, Chunk, Region};
use budwood_world::{Color, DefaultAnchor, Hint, Material, Model, Result, Role, RoleDef, register};
use glam::{I64Vec3, IVec3};

register!(DefaultAnchor::new("an octahedron", roles, model, SCALE));

/// From its middle to a tip, in cells.
const RADIUS: i32 = 167;
/// The width of a cell, in voxels.
const SCALE: f64 = 2.0;
/// How many cells deep its rim and inlay go, and how wide the rim is on each face.
const SHELL: i32 = 3;
/// The side of the smallest triangles of the inlay, of which sixteen make an edge.
const TRIANGLE: i32 = 10;

const BODY: Role = Role(1);
const INLAY: Role = Role(2);
const RIM: Role = Role(3);

fn roles() -> Vec<RoleDef> {
    let look = |rgb, hint| Material::new(Color::from_srgb(rgb)).with_hint(hint);
    let polished = Hint::Metal { metalness: 0.7, roughness: 0.3 };
    vec![
        RoleDef::new("body", "Body", look([44, 36, 34], polished)),
        RoleDef::new("inlay", "Inlay", look([200, 116, 16], Hint::Emissive { strength: 0.9 })),
        RoleDef::new(
            "rim",
            "Rim",
            look([255, 176, 16], Hint::Pulsing { strength: 2.4, period: 4.0 }),
        ),
    ]
}

/// A regular octahedron. It is made once.
fn model() -> Result<Model> {
    static MODEL: OnceLock<Model> = OnceLock::new();
    // Not `get_or_init`, which would hold a lock while the thread pool runs other work.
    if let Some(model) = MODEL.get() {
        return Ok(model.clone());
    }
    let reach = i64::from(RADIUS) / CHUNK_SIDE + 1;
    let steps = || (-reach..reach).map(|chunk| chunk * CHUNK_SIDE);
    let rows = steps().flat_map(|x| steps().map(move |y| (x, y)));
    let corners = rows.flat_map(|(x, y)| steps().map(move |z| I64Vec3::new(x, y, z)));
    let model = Model::from_chunks(&roles(), [0; 3], corners, |chunk| {
        paint(chunk, chunk.region().min().as_ivec3(), CHUNK_SIDE as i32);
    })?;
    Ok(MODEL.get_or_init(|| model).clone())
}

/// Paints an aligned cube, and splits it only where the shell passes through.
fn paint(chunk: &mut Chunk<Role>, corner: IVec3, side: i32) {
    let [a, b] = [corner, corner + side - 1].map(folded);
    if a.min(b).element_sum() >= RADIUS {
        return;
    }
    let is_core = a.max(b).element_sum() < RADIUS - SHELL;
    if is_core || side == 1 {
        let cube = Region::clamped(corner.as_i64vec3(), (corner + side).as_i64vec3());
        return chunk.fill(cube, if is_core { BODY } else { shell_role(a) });
    }
    for octant in 0..8 {
        let step = IVec3::new(octant, octant >> 1, octant >> 2) & 1;
        paint(chunk, corner + step * (side / 2), side / 2);
    }
}

/// How many cells lie between a cell and each of the three planes through the middle.
fn folded(cell: IVec3) -> IVec3 {
    cell.max(-1 - cell)
}

fn shell_role(folded: IVec3) -> Role {
    // Sierpinski's triangle: the places whose coordinates share no bit.
    let place = (folded - SHELL) / TRIANGLE;
    let is_upright = place.element_sum() == 15;
    if folded.min_element() < SHELL {
        RIM
    } else if is_upright && place.x & place.z == 0 && place.y & (place.x | place.z) == 0 {
        INLAY
    } else {
        BODY
    }
}
