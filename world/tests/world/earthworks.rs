//! Prisms, sweeps, the smoothing brush, and strokes that are given on a map.

use budwood_octree::{Axis, Edge, Field, Point, Region, Shape};
use budwood_world::{Boolean, Command, Extrusion, MapFrame, World};
use glam::{DMat2, DVec2, DVec3, I64Vec3, Vec3Swizzles};
use serde_json::{Value, json};

use crate::{change, cube, digest, fill, id, places};

const FAR: I64Vec3 = I64Vec3::splat(1 << 59);

fn command(line: &Value) -> budwood_world::Result<Command> {
    line.to_string().parse()
}

fn after(mut world: World, line: &Value) -> World {
    let parsed = command(line).unwrap();
    assert_eq!(parsed.to_string().parse::<Command>().unwrap(), parsed);
    change(&mut world, |edit| edit.apply(&parsed));
    world
}

/// Checks each voxel near `site` against a test of its centre.
fn assert_filled(world: &mut World, site: I64Vec3, is_inside: impl Fn(DVec3) -> bool) {
    for at in places(cube(-24, 24)) {
        assert_eq!(world.get(site + at).unwrap() == id(1), is_inside(at.as_dvec3() + 0.5), "{at}");
    }
}

/// Whether a ray from a place crosses a polygon's sides an odd number of times.
fn is_in(polygon: &[[f64; 2]], place: DVec2) -> bool {
    let sides = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let crosses = |&(&[ax, ay], &[bx, by]): &(&[f64; 2], &[f64; 2])| {
        (ay > place.y) != (by > place.y) && place.x < ax + (bx - ax) * (place.y - ay) / (by - ay)
    };
    sides.filter(crosses).count() % 2 == 1
}

/// The crossings near the origin, as places.
fn surface(world: &World) -> Vec<DVec3> {
    let mut found = Vec::new();
    let place = |edge: Edge, t: f32| {
        let [lower, upper] = edge.ends().map(|end| end.as_dvec3() + 0.5);
        lower.lerp(upper, t.into())
    };
    world
        .stored()
        .reader()
        .crossings(cube(-99, 99), |edge, it| found.push(place(edge, it.t())))
        .unwrap();
    found
}

#[test]
fn a_prism_fills_its_polygon_either_way_round_and_anywhere() {
    let mut polygon = vec![[-15.2, -11.1], [17.3, -14.7], [2.2, 0.3], [13.9, 18.1], [-9.4, 12.8]];
    for (site, is_smooth) in [(I64Vec3::ZERO, true), (FAR, true), (-FAR, false)] {
        polygon.reverse();
        let shape = json!({"prism": {"polygon": polygon, "bottom": -3.3, "top": 8.9}});
        let line = json!({"op": "fill", "at": site.to_array(), "shape": shape, "material": 1, "smooth": is_smooth});
        let mut world = after(World::new(), &line);
        assert_filled(&mut world, site, |at| {
            is_in(&polygon, at.xz()) && (-3.3..8.9).contains(&at.y)
        });
    }
}

#[test]
fn a_swept_profile_stays_upright_on_a_slope_and_has_its_right_on_the_right() {
    let profile = [[-2.1, 0.0], [3.2, 0.0], [9.3, 6.4], [-2.1, 6.4]];
    let from = DVec3::new(-15.1, -7.2, -9.3);
    let to = DVec3::new(14.2, 3.7, 8.9);
    let shape = json!({"sweep": {"profile": profile, "path": [from.to_array(), to.to_array()]}});
    let mut world =
        after(World::new(), &json!({"op": "fill", "shape": shape, "material": 1, "smooth": true}));
    let ahead = (to - from).with_y(0.0);
    let right = ahead.cross(DVec3::Y).normalize();
    assert_filled(&mut world, I64Vec3::ZERO, |at| {
        let share = (at - from).dot(ahead) / ahead.length_squared();
        let offset = at - from.lerp(to, share);
        (0.0..1.0).contains(&share) && is_in(&profile, DVec2::new(offset.dot(right), offset.y))
    });
}

#[test]
fn a_bend_has_no_gap_and_no_wall() {
    let path = [[-40.0, 0.2, -5.3], [1.1, 0.2, 2.2], [-3.3, 0.2, 40.0]].map(DVec3::from);
    let solid =
        Extrusion::sweep([0; 3], [[-5.2, 0.0], [5.2, 0.0], [5.2, 4.0], [-5.2, 4.0]], path).unwrap();
    let mut world = World::new();
    change(&mut world, |edit| edit.fill_field(&solid.field()?, id(1)));
    let from_path = |at: DVec3| {
        let from_leg = |leg: &[DVec3]| {
            let [a, b] = [leg[0].xz(), leg[1].xz()];
            a.lerp(b, ((at.xz() - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
                .distance(at.xz())
        };
        path.windows(2).map(from_leg).fold(f64::MAX, f64::min)
    };
    assert_filled(&mut world, I64Vec3::ZERO, |at| {
        from_path(at) < 5.2 && (0.2..4.2).contains(&at.y)
    });
    for at in surface(&world).into_iter().filter(|at| at.abs().max_element() < 24.0) {
        let off = [from_path(at) - 5.2, at.y - 0.2, at.y - 4.2].map(f64::abs);
        assert!(DVec3::from(off).min_element() < 0.02, "{at}");
    }
}

#[test]
fn a_polygon_that_crosses_itself_or_has_no_area_is_refused() {
    for (polygon, cause) in [
        (json!([[0, 0], [9, 9], [9, 0], [0, 9]]), "itself"),
        (json!([[0, 0], [9, 0], [9, 9], [4, 0], [0, 9]]), "itself"),
        (json!([[0, 0], [9, 0]]), "3 different corners"),
    ] {
        for shape in [
            json!({"prism": {"polygon": polygon, "bottom": 0, "top": 5}}),
            json!({"sweep": {"profile": polygon, "path": [[0, 0, 0], [9, 0, 0]]}}),
        ] {
            let message = command(&json!({"op": "fill", "shape": shape, "material": 1}))
                .unwrap_err()
                .to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}

#[test]
fn smoothing_keeps_a_plane_flattens_a_ripple_and_stays_in_its_ball() {
    let ground = |ripple: f64| {
        let mut world = World::new();
        let height = move |at: DVec3| at.y - 0.3 * at.x - 0.1 - ripple * (1.5 * at.z).sin();
        let field = Field::new([0; 3], cube(-30, 30), move |at| height(at) / 2.0);
        change(&mut world, |edit| edit.fill_field(&field, id(1)));
        world
    };
    let off_plane = |world: &World, range: std::ops::Range<f64>| {
        let within = surface(world).into_iter().filter(|at| range.contains(&at.length()));
        Vec::from_iter(within.map(|at| (at.y - 0.3 * at.x - 0.1).abs()))
    };
    let worst = |errors: Vec<f64>| errors.into_iter().reduce(f64::max).unwrap();
    let brush = json!({"op": "smooth", "at": [0, 0, 0], "radius": 14});
    assert!(worst(off_plane(&after(ground(0.0), &brush), 0.0..20.0)) < 0.02);
    let evened = after(ground(0.6), &brush);
    assert!(worst(off_plane(&evened, 0.0..8.0)) < 0.3);
    assert_eq!(off_plane(&evened, 16.0..25.0), off_plane(&ground(0.6), 16.0..25.0));
}

#[test]
fn strokes_on_the_map_are_those_in_voxels() {
    let on_map = || {
        let steps = DMat2::from_diagonal(DVec2::new(2.0, -2.0));
        let frame = MapFrame::new([0; 3], [600_000.0, 5_200_000.0, 0.0], steps, 2.0).unwrap();
        let mut world = World::new();
        change(&mut world, |edit| edit.set_map_frame(Some(frame.with_system("EPSG:32632")?)));
        fill(&mut world, Region::new([-9; 3], [40, 10, 40]).unwrap(), 2);
        world
    };
    let triangle = |scale: f64| [[0.0, 0.0], [4.25 * scale, 0.0], [0.0, 3.25 * scale]];
    for (in_metres, in_voxels) in [
        (json!({"sphere": {"radius": 9}}), json!({"sphere": {"radius": 4.5}})),
        (
            json!({"box": {"min": [0, 0, -4], "max": [6, 8, 2]}}),
            json!({"box": {"min": [0, -2, -4], "max": [3, 1, 0]}}),
        ),
        (
            json!({"cone": {"from": [0, 0, 0], "to": [8, 14, -6], "radius": 7, "end_radius": 3}}),
            json!({"cone": {"from": [0, 0, 0], "to": [4, -3, -7], "radius": 3.5, "end_radius": 1.5}}),
        ),
        (
            json!({"prism": {"polygon": [[0, 0], [17, 1], [2, 13]], "bottom": -5, "top": 9}}),
            json!({"prism": {"polygon": [[0, 0], [8.5, -0.5], [1, -6.5]], "bottom": -2.5, "top": 4.5}}),
        ),
        (
            json!({"sweep": {"profile": triangle(2.0), "path": [[0, 0, -3], [20, 7, -5]]}}),
            json!({"sweep": {"profile": triangle(1.0), "path": [[0, -1.5, 0], [10, -2.5, -3.5]]}}),
        ),
    ] {
        let at = [600_020, 5_199_960, 20];
        let mapped = json!({"op": "fill", "units": "map", "at": at, "shape": in_metres, "material": 0, "smooth": true});
        let plain = json!({"op": "fill", "at": [10, 10, 20], "shape": in_voxels, "material": 0, "smooth": true});
        let [found, expected] = [&mapped, &plain].map(|line| digest(&after(on_map(), line)));
        assert!(found == expected && found != digest(&on_map()), "{in_metres}");
        let error = World::new().edit().unwrap().apply(&command(&mapped).unwrap()).unwrap_err();
        assert!(error.to_string().contains("no place on a map"));
    }
}

#[test]
fn booleans_keep_the_outer_or_the_inner_of_two_surfaces_within_one_voxel() {
    let ground = |top: f64, material: u16| {
        let mut world = World::new();
        let shape =
            Shape::cuboid_between(Point::new(FAR, [0.0; 3]), Point::new(FAR, [9.0, top, 9.0]));
        change(&mut world, |edit| edit.fill_smooth(&shape, id(material)));
        world
    };
    let top = FAR + I64Vec3::splat(4);
    for (operation, other, height, material) in [
        (Boolean::Add, 5.3, 5.3, 2),
        (Boolean::Add, 4.7, 5.1, 2),
        (Boolean::Intersect, 5.3, 5.1, 1),
        (Boolean::Intersect, 4.7, 4.7, 1),
        (Boolean::Paint, 5.3, 5.1, 2),
    ] {
        let mut world = ground(5.1, 1);
        change(&mut world, |edit| edit.combine(operation, &ground(other, 2).stored()));
        let crossing = world.stored().reader().crossing(Edge::new(top, Axis::Y)).unwrap().unwrap();
        assert!((4.5 + f64::from(crossing.t()) - height).abs() < 0.005, "{operation:?} {other}");
        assert_eq!(world.get(top).unwrap(), id(material));
    }
}
