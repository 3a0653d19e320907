//! Topology and comparison, on meshes whose answers are known.

use budwood_mesh::{Error, Mesh, compare};
use glam::DVec3;

const TETRAHEDRON: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];

fn counts(triangles: &[[u32; 3]]) -> [i64; 4] {
    let found = Mesh::new(vec![DVec3::ZERO; 9], triangles.to_vec()).unwrap().topology();
    [
        found.boundary_edges as i64,
        found.bad_edges as i64,
        found.bad_vertices as i64,
        found.euler_number,
    ]
}

fn square(heights: [f64; 2]) -> Mesh {
    let corners = [(0, 0.0), (1, 0.0), (1, 1.0), (0, 1.0)];
    let positions = corners.map(|(x, z)| DVec3::new(x as f64, heights[x], z));
    Mesh::new(positions.to_vec(), vec![[0, 2, 1], [0, 3, 2]]).unwrap()
}

#[test]
fn each_kind_of_flaw_is_counted() {
    let joined = |numbers: [u32; 4]| {
        [TETRAHEDRON, TETRAHEDRON.map(|old| old.map(|vertex| numbers[vertex as usize]))].concat()
    };
    assert_eq!(counts(&TETRAHEDRON), [0, 0, 0, 2]);
    assert_eq!(counts(&TETRAHEDRON[1..]), [3, 0, 0, 1], "a hole");
    assert_eq!(
        counts(&[&TETRAHEDRON[1..], &[[0, 1, 2]]].concat()),
        [0, 3, 3, 2],
        "one is turned over"
    );
    assert_eq!(counts(&joined([0, 4, 5, 6])), [0, 0, 1, 3], "two share a vertex");
    assert_eq!(counts(&joined([0, 1, 5, 6])), [0, 1, 2, 3], "two share an edge");
    assert_eq!(counts(&[[0, 1, 2], [0, 3, 4]]), [6, 0, 1, 1], "a bow tie");
}

#[test]
fn a_ramp_lies_above_a_floor_by_what_calculus_says() {
    let mut ramp = square([-5.0, -4.0]);
    ramp.origin.y = 5;
    let found = compare(&ramp, &square([0.0; 2])).unwrap();
    for (distances, scale) in [(found.forward, 1.0), (found.backward, 0.5f64.sqrt())] {
        let exact = DVec3::new(0.5, (1.0f64 / 3.0).sqrt(), 1.0) * scale;
        assert!(DVec3::new(distances.mean, distances.rms, distances.max).abs_diff_eq(exact, 1e-3));
    }
}

#[test]
fn volumes_are_compared_and_bad_meshes_refused() {
    let sized = |size: f64| {
        let corners = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|corner| corner * size);
        Mesh::new(corners.to_vec(), TETRAHEDRON.to_vec()).unwrap()
    };
    let found = compare(&sized(6.0), &sized(3.0)).unwrap();
    assert_eq!([found.volume, found.reference_volume, found.volume_error], [36.0, 4.5, 7.0]);
    assert!(matches!(compare(&sized(1.0), &sized(0.0)), Err(Error::NoArea("reference"))));
    assert!(matches!(Mesh::new(vec![DVec3::NAN], Vec::new()), Err(Error::InvalidPosition { .. })));
    assert!(matches!(Mesh::new(Vec::new(), vec![[0; 3]]), Err(Error::InvalidIndex { .. })));
}
