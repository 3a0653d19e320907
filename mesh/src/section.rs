//! Cross-sections: the ground as an upright cut along a line shows it.

use budwood_octree::{Point, Qef, Region, Snapshot};
use glam::{DVec2, DVec3, I64Vec3, Vec3Swizzles};
use hashbrown::HashMap;

use crate::contour::{Contouring, PatchList, Rules, Scope, Style};
use crate::error::{Error, Result};
use crate::mesh::Mesh;

/// No triangle reaches farther than this from its voxel.
const MARGIN: i64 = 4;
/// The longest line, in voxels.
const MAX_LENGTH: f64 = (1 << 24) as f64;
/// Points that are nearer than this many voxels are the same, and so are lines.
const PRECISION: f64 = 1e-6;

/// Where the ground meets the upright surface over a line.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "profile")]
pub struct Section {
    /// The voxel that positions count from.
    pub origin: I64Vec3,
    /// The line's length, seen from above.
    pub length: f64,
    /// The area of the ground that is cut.
    pub area: f64,
    /// The curves of the surface. With the line's start on the left, each has the ground on its right, so the
    /// top runs forwards. One that does not reach an end of the line ends where it starts.
    pub outlines: Vec<Vec<Station>>,
}

/// A point of a [`Section`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Station {
    /// How far along the line it lies.
    pub distance: f64,
    /// Where it lies, in voxels from the section's origin.
    pub position: DVec3,
}

/// Cuts the ground in `region` along a line, whose heights do not count. The surface is that of
/// [`extract`](crate::extract). Distances and the area are for voxels of this size.
///
/// ```
/// use budwood_octree::{Field, MaterialId, Region, Shape, Store, Voxel};
///
/// let mut store = Store::new();
/// let empty = store.empty(Voxel::AIR);
/// let mut edit = store.edit(&empty)?;
/// edit.fill_smooth(&Field::of(&Shape::sphere([0, 0, 0], 20.0))?, Voxel::ground(MaterialId::new(1)?))?;
/// let line = [[-30, 0, -40].into(), [30, 0, 40].into()];
/// let section = budwood_mesh::section(&edit.finish()?, Region::ALL, &line, [1.0; 3])?;
/// assert!(section.length == 100.0 && section.outlines.len() == 1 && (section.area - 1256.6).abs() < 1.0);
/// # Ok::<(), budwood_mesh::Error>(())
/// ```
pub fn section(
    snapshot: &Snapshot,
    region: Region,
    line: &[Point],
    voxel_size: impl Into<DVec3>,
) -> Result<Section> {
    let voxel_size = voxel_size.into();
    let length: f64 = line.windows(2).map(|ends| (ends[1] - ends[0]).xz().length()).sum();
    if !(length > 0.0 && length <= MAX_LENGTH) {
        return Err(Error::InvalidLine(length));
    }
    let reader = snapshot.reader();
    let scope = Scope { region, is_closed: true, is_of_open_materials: false };
    let legs = line.windows(2).filter(|ends| (ends[1] - ends[0]).xz() != DVec2::ZERO);
    let legs = Vec::from_iter(legs.map(|ends| [ends[0], ends[1]]));
    let patch_lists = legs.iter().map(|&leg| {
        PatchList::of_parts(&reader, scope, |node| near(leg, node)?.intersection(region))
    });
    let patch_lists = patch_lists.collect::<Result<Vec<_>>>()?;

    let mut section =
        Section { origin: PatchList::origin(&patch_lists, region)?, ..Section::default() };
    let mut pieces = Vec::new();
    for (leg, patch_list) in legs.iter().zip(&patch_lists) {
        let rules = Rules::new(Style::Clean, section.origin, None);
        let mesh = Contouring { reader: &reader, solver: &Qef::default(), rules }
            .polygons(patch_list, |_| ())?
            .into_mesh();
        let length = ((leg[1] - leg[0]) * voxel_size).xz().length();
        let station =
            |(share, position)| Station { distance: section.length + share * length, position };
        pieces.extend(
            cut(&mesh, leg.map(|end| (end - Point::from(mesh.origin)).xz()))
                .map(|it| it.map(station)),
        );
        section.length += length;
    }
    let area = |[from, to]: &[Station; 2]| {
        (to.distance - from.distance) * from.position.y.midpoint(to.position.y)
    };
    section.area = pieces.iter().map(area).fold(0.0, |sum, it| sum + it) * voxel_size.y;
    section.outlines = chained(&pieces, voxel_size.x);
    Ok(section)
}

/// The part of a box whose triangles may reach a leg of the line.
fn near([from, to]: [Point; 2], node: Region) -> Option<Region> {
    let low = (from.voxel().min(to.voxel()) - MARGIN).with_y(i64::MIN);
    let high = (from.voxel().max(to.voxel()) + MARGIN + 1).with_y(i64::MAX);
    let part = node.intersection(Region::clamped(low, high))?;
    let aside = (to - from).xz().normalize().perp();
    let half = part.size().xz().as_dvec2() / 2.0;
    let middle = (Point::from(part.min()) - from).xz() + half;
    (middle.dot(aside).abs() <= (half + MARGIN as f64).dot(aside.abs())).then_some(part)
}

/// The piece of each triangle that lies over a leg: for both of its ends, the share of the leg and the position.
fn cut(mesh: &Mesh, [from, to]: [DVec2; 2]) -> impl Iterator<Item = [(f64, DVec3); 2]> {
    let way = to - from;
    let aside = move |point: DVec3| way.perp_dot(point.xz() - from);
    let share = move |point: DVec3| way.dot(point.xz() - from) / way.length_squared();
    mesh.corners().filter_map(move |corners| {
        // A corner in the plane counts as right of it. Both triangles of a side find its point from the left.
        let through = |step: usize| {
            let sides = (0..3).map(|it| [corners[it], corners[(it + step) % 3]]);
            let [left, right] =
                sides.into_iter().find(|&[a, b]| aside(a) < 0.0 && aside(b) >= 0.0)?;
            Some(left.lerp(right, aside(left) / (aside(left) - aside(right))))
        };
        let ends = [through(1)?, through(2)?];
        let [first, last] = ends.map(share);
        let within = |end: usize| match share(ends[end]) {
            own if (0.0..=1.0).contains(&own) => (own, ends[end]),
            own => (
                own.clamp(0.0, 1.0),
                ends[0].lerp(ends[1], (own.clamp(0.0, 1.0) - first) / (last - first)),
            ),
        };
        (first.max(last) > 0.0 && first.min(last) <= 1.0).then(|| [within(0), within(1)])
    })
}

/// Joins pieces end to end, and leaves out the points where they run straight on.
fn chained(pieces: &[[Station; 2]], voxel_width: f64) -> Vec<Vec<Station>> {
    let key = |it: &Station| {
        (DVec2::new(it.distance / voxel_width, it.position.y) / PRECISION).round().as_i64vec2()
    };
    let pieces = Vec::from_iter(pieces.iter().filter(|[from, to]| key(from) != key(to)));
    let mut leaving = HashMap::<_, Vec<_>>::new();
    let mut arriving = HashMap::<_, usize>::new();
    for &[from, to] in pieces.iter().copied() {
        leaving.entry(key(&from)).or_default().push(to);
        *arriving.entry(key(&to)).or_default() += 1;
    }
    // The curves that start at an end of the line go first. What is left then is closed.
    let (open, closed): (Vec<_>, Vec<_>) =
        pieces.iter().map(|it| it[0]).partition(|it| !arriving.contains_key(&key(it)));
    let mut outlines = Vec::new();
    for first in open.into_iter().chain(closed) {
        let mut outline = vec![first];
        while let Some(next) = outline.last().and_then(|last| leaving.get_mut(&key(last))?.pop()) {
            if let [.., before, last] = outline[..] {
                let [old, new] = [last.position - before.position, next.position - last.position];
                if old.dot(new) > 0.0 && old.cross(new).length() < PRECISION * (old + new).length()
                {
                    outline.pop();
                }
            }
            outline.push(next);
        }
        outlines.extend((outline.len() > 1).then_some(outline));
    }
    outlines
}
