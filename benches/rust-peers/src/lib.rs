//! The peers that are written in Rust. They are a library of their own so that they can be compiled for
//! this very processor, their generic code included, while Budwood is built as users build it.
//!
//! Each function times its peer, and gives the seconds.

mod interface;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Instant;

use binary_greedy_meshing as greedy;
use fast_surface_nets::ndshape::{ConstShape3u32, RuntimeShape};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use fidget::context::Tree;
use fidget::jit::JitShape;
use fidget::mesh::{Octree, Settings};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::interface::{Formula, Receiver, Slice, Triangles};

/// The chunks of binary-greedy-meshing have a layer of padding within their 64.
const GREEDY_SIDE: usize = 62;

thread_local! {
    /// The peers keep their buffers from round to round, as their docs advise.
    static NETS: RefCell<SurfaceNetsBuffer> = RefCell::default();
    static GREEDY: RefCell<greedy::Mesher<GREEDY_SIDE>> = RefCell::new(greedy::Mesher::new());
}

/// Contours a formula with fidget, on a grid of `2^depth` a side.
#[unsafe(no_mangle)]
extern "C" fn fidget_contour(formula: &Formula, depth: u8, receive: Receiver) -> f64 {
    let shape = JitShape::from(expression(formula)).try_into().expect("no free variable");
    let settings = Settings { depth, threads: None, ..Settings::default() };
    let (mesh, seconds) =
        timed(|| Octree::build(&shape, &settings).expect("nothing cancels it").walk_dual());
    let positions = Vec::from_iter(mesh.vertices.iter().map(|at| [at.x, at.y, at.z]));
    let corners = mesh.triangles.iter().flat_map(|it| [it.x, it.y, it.z]);
    receive(triangles(&positions, &Vec::from_iter(corners.map(|it| it as u32))));
    seconds
}

/// Meshes distances with fast-surface-nets. The first of `size` is that of the axis which runs fastest.
#[unsafe(no_mangle)]
extern "C" fn nets_mesh(distances: Slice<'_, f32>, size: &[u32; 3], receive: Receiver) -> f64 {
    let distances = distances.get();
    let last = size.map(|side| side - 1);
    NETS.with_borrow_mut(|buffer| {
        // It is faster with a shape that is known when it is compiled.
        let ((), seconds) = timed(|| match size {
            [256, 256, 256] => {
                surface_nets(distances, &ConstShape3u32::<256, 256, 256>, [0; 3], last, buffer)
            }
            [512, 512, 512] => {
                surface_nets(distances, &ConstShape3u32::<512, 512, 512>, [0; 3], last, buffer)
            }
            _ => surface_nets(distances, &RuntimeShape::<u32, 3>::new(*size), [0; 3], last, buffer),
        });
        receive(triangles(&buffer.positions, &buffer.indices));
        seconds
    })
}

/// Meshes chunks of 64 a side with binary-greedy-meshing, whose masks are made off the clock. Adds up the
/// faces that its quads cover.
#[unsafe(no_mangle)]
extern "C" fn greedy_mesh(voxels: Slice<'_, u16>, faces: &mut u64) -> f64 {
    let clear = BTreeSet::new();
    let with_masks = |voxels| {
        let opaque = greedy::compute_opaque_mask::<GREEDY_SIDE>(voxels, &clear);
        (voxels, opaque, greedy::compute_transparent_mask::<GREEDY_SIDE>(voxels, &clear))
    };
    let chunks = Vec::from_iter(voxels.get().chunks(64 * 64 * 64).map(with_masks));
    GREEDY.with_borrow_mut(|mesher| {
        let mut seconds = 0.0;
        for (voxels, opaque, clear) in &chunks {
            let ((), time) = timed(|| {
                mesher.clear();
                mesher.fast_mesh(voxels, opaque, clear)
            });
            seconds += time;
            *faces += mesher.quads.iter().flatten().map(|it| it.width() * it.height()).sum::<u64>();
        }
        seconds
    })
}

/// Simplifies with meshoptimizer, until it has `count` triangles or its own measure of error is `error`.
#[unsafe(no_mangle)]
extern "C" fn simplify_with_meshopt(
    mesh: &Triangles<'_>,
    count: usize,
    error: f32,
    receive: Receiver,
) -> f64 {
    let positions = mesh.positions.get();
    let vertices = VertexDataAdapter::new(bytemuck::cast_slice(positions), 12, 0)
        .expect("a position has twelve bytes");
    let options = SimplifyOptions::ErrorAbsolute;
    let (indices, seconds) =
        timed(|| meshopt::simplify(mesh.indices.get(), &vertices, 3 * count, error, options, None));
    receive(triangles(positions, &indices));
    seconds
}

fn expression(&Formula { is_sphere, half_size, axes }: &Formula) -> Tree {
    let (x, y, z) = Tree::axes();
    if is_sphere {
        return (x.square() + y.square() + z.square()).sqrt() - half_size[0];
    }
    let [a, b, c] = [0, 1, 2].map(|axis| {
        let normal = axes[axis];
        let height = x.clone() * normal[0] + y.clone() * normal[1] + z.clone() * normal[2];
        height.abs() - half_size[axis]
    });
    a.max(b).max(c)
}

fn triangles<'a>(positions: &'a [[f32; 3]], indices: &'a [u32]) -> Triangles<'a> {
    Triangles { positions: Slice::of(positions), indices: Slice::of(indices) }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (result, start.elapsed().as_secs_f64())
}
