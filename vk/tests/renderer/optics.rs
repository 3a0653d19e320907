//! What happens to light after it has reached the camera: the lens, and bloom.

use budwood_vk::RendererOptions;
use budwood_world::render::{Lens, Quality};
use glam::DVec3;

use crate::{light::colors, scenes::*, set::*, validated, validated_with};

#[test]
fn a_lens_blurs_an_edge_by_its_circle_of_confusion_and_keeps_its_focus_sharp() {
    let scene = set_of([([-99, -99, -21], [0, 99, -20], glowing(0.5))]).scene();
    let camera = perspective(point(0.0, 0.0, 0.0), DVec3::NEG_Z);
    let mut options = overcast(0.0, Quality::Low, 128);
    options.size = [64, 16].into();
    let pixel = 2.0 * 30f64.to_radians().tan() / 16.0;
    validated(|renderer| {
        for focus in [20.0, 8.0] {
            options.lens = Some(Lens::new(4.0, focus));
            // The middle 70% of a disc spans 1.17 of its radius.
            let expected = 1.17 * 2.0 * (1.0 / focus - 1.0 / 20.0) / pixel;
            for picture in [
                renderer.draw(&scene, &camera, &options).unwrap(),
                budwood_render::draw(&scene, &camera, &options).unwrap(),
            ] {
                let blurred = colors(&picture)[..64]
                    .iter()
                    .filter(|it| (0.15..0.85).contains(&(it.y / 0.5)))
                    .count();
                assert!((blurred as f64 - expected).abs() < 1.0, "{blurred} pixels for {expected}");
            }
        }
    });
}

#[test]
fn only_a_bright_lamp_blooms_and_alike_in_bands_and_in_frames() {
    let camera = perspective(point(0.5, 0.5, 20.0), DVec3::NEG_Z);
    let mut options = overcast(0.0, Quality::Medium, 2);
    options.size = [100, 90].into();
    options.bloom = 1.0;
    let [dim, bright] =
        [1.0, 12.0].map(|it| set_of([([-1, -1, 0], [2, 2, 1], glowing(it))]).scene());
    let halo = |rgba: &[u8]| [59, 62, 66, 95].map(|x| rgba[4 * (45 * 100 + x)]);
    let whole = validated(|renderer| {
        assert_eq!(halo(renderer.draw(&dim, &camera, &options).unwrap().rgba()), [0; 4]);
        let still = renderer.draw(&bright, &camera, &options).unwrap();
        let [near, middle, far, corner] = halo(still.rgba());
        assert!(
            near > 100 && near > middle && middle > far && corner == 0,
            "{:?}",
            halo(still.rgba())
        );
        renderer.draw_frame(&bright, &camera, &options, options.size).unwrap();
        assert!(
            renderer.draw_frame(&bright, &camera, &options, options.size).unwrap() == still.rgba()
        );
        let moved = perspective(point(0.51, 0.5, 20.0), DVec3::NEG_Z);
        let moving = halo(renderer.draw_frame(&bright, &moved, &options, options.size).unwrap());
        assert!(moving[0].abs_diff(near) < 20, "{moving:?}");
        still
    });
    let in_bands = RendererOptions::default().with_batch_rays(1);
    assert!(
        validated_with(in_bands, |renderer| renderer.draw(&bright, &camera, &options).unwrap())
            == whole
    );
}
