//! The colours of faces from so far away that a pixel holds many voxels.

use budwood_world::render::{Background, Lod, Quality};
use budwood_world::{Color, Hint};
use glam::{DVec3, I64Vec3, Vec3};

use crate::{
    light::{colors, mean},
    scenes::*,
    set::*,
    validated,
};

#[test]
fn each_side_of_a_box_keeps_the_colour_of_its_skin_on_both_casters() {
    let skins =
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE - Vec3::X, Vec3::ONE - Vec3::Y, Vec3::ONE - Vec3::Z];
    let outwards = |face: usize| I64Vec3::AXES[face / 2] * [-1, 1][face % 2];
    validated(|renderer| {
        // In line with the nodes, and not.
        for half in [128, 201] {
            let skin = |face: usize| {
                let [low, high] =
                    [-half, half].map(|it| I64Vec3::splat(it) * (1 - outwards(face).abs()));
                let [inner, outer] = [half - 1, half].map(|it| outwards(face) * it);
                let material = paint(skins[face]).with_hint(Hint::Emissive { strength: 0.5 });
                ((low + inner.min(outer)).into(), (high + inner.max(outer)).into(), Some(material))
            };
            let scene =
                set_of([([-half; 3], [half; 3], glowing(0.5))].into_iter().chain((0..6).map(skin)))
                    .scene();
            for (face, distance) in (0..6).flat_map(|face| [(face, 400.0), (face, 1100.0)]) {
                let eye = outwards(face).as_dvec3() * distance + DVec3::splat(0.3);
                let camera = perspective(point(eye.x, eye.y, eye.z), -outwards(face).as_dvec3());
                let mut options = overcast(0.0, Quality::Low, 1);
                options.lod = Lod::Auto;
                options.background = Background::Transparent;
                for picture in [
                    renderer.draw(&scene, &camera, &options).unwrap(),
                    budwood_render::draw(&scene, &camera, &options).unwrap(),
                ] {
                    let middle = colors(&picture)[16 * 32 + 15..][..3].to_vec();
                    assert!(
                        middle.iter().all(|it| it.abs_diff_eq(0.5 * skins[face], 0.02)),
                        "{middle:?} on face {face} of {half} from {distance}"
                    );
                }
            }
        }
    });
}

#[test]
fn flat_ground_shows_no_step_where_its_level_of_detail_changes() {
    validated(|renderer| {
        // No top is in line with the nodes. The view reaches from cells of 1 voxel to those of 64.
        for top in [1, 5, 18, -77] {
            let floor = ([-1 << 16, -999, -1 << 16], [1 << 16, top, 1 << 16], grey());
            let scene = set_of([floor]).scene();
            for height in [150.0, 600.0, 2400.0] {
                let camera = perspective(point(0.3, top as f64 + height, 0.1), [1.0, -1.1, 0.4]);
                let mut options = overcast(0.0, Quality::Medium, 1);
                options.size = [96, 96].into();
                options.haze = 1e9;
                options.interior.as_mut().unwrap().light = Color::from_linear([1.0; 3]);
                for picture in [
                    renderer.draw(&scene, &camera, &options).unwrap(),
                    budwood_render::draw(&scene, &camera, &options).unwrap(),
                ] {
                    let lit = mean(&picture).x;
                    let dark = colors(&picture).iter().filter(|it| it.x < 0.9 * lit).count();
                    assert!(lit > 0.1 && dark <= 2, "{dark} pixels, from {height} over {top}");
                }
            }
        }
    });
}
