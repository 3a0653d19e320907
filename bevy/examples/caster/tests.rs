//! The two renderers' depths, against rays on the CPU, with validation on.

use std::sync::Mutex;

use budwood::glam::{DVec2, UVec2};
use budwood::octree::{MaterialId, Point, Shape};
use budwood::world::World;
use budwood::world::render::{Camera, Lod, Options};

use crate::{Caster, Host, projection, ring_at, view};

const SIZE: UVec2 = UVec2::new(192, 108);

static COMPLAINTS: Complaints = Complaints(Mutex::new(Vec::new()));

/// `wgpu` logs what the validation layer finds, and that the layer is missing.
struct Complaints(Mutex<Vec<String>>);

impl log::Log for Complaints {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("wgpu_hal::vulkan")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            let text = record.args().to_string();
            if text.contains("VALIDATION [") || text.contains("unable to find layer") {
                self.0.lock().unwrap().push(text);
            }
        }
    }

    fn flush(&self) {}
}

#[test]
fn voxels_hide_the_ring_exactly_where_they_are_nearer_in_every_frame() {
    const FAR: i64 = 1 << 50;
    log::set_logger(&COMPLAINTS).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    let mut world = World::new();
    let mut options = Options::default();
    options.size = SIZE;
    options.lod = Lod::Off;
    let camera = Camera::new(Point::new([FAR, 0, 0], [0.3, 0.1, 70.7]), [0.0, 0.0, -1.0]).unwrap();
    let host = Host::new(SIZE, wgpu::InstanceFlags::VALIDATION).unwrap();
    let projection = projection(16.0 / 9.0);
    let mut caster =
        Caster::new(&host.device, &host.queue, &host.color, &host.depth, projection).unwrap();
    let ring = ring_at([0.0, 0.0, -70.0].into(), 35.0, &camera);

    // Reading back leaves the colours in another layout, which the next frame must cope with.
    for ball in [[-30, 0, 6], [28, 10, -9], [0, 27, 3]] {
        let mut edit = world.edit().unwrap();
        edit.fill(&Shape::sphere([FAR + ball[0], ball[1], ball[2]], 12.0), MaterialId::from_u8(1))
            .unwrap();
        edit.finish().unwrap();
        let scene = world.scene();
        caster.draw(&scene, &camera, &options).unwrap();
        host.draw_ring(projection * view(&camera) * ring);

        let mut shown = 0;
        let mut hidden = 0;
        for (index, pixel) in (0..).zip(host.read_back().unwrap().chunks(4)) {
            let center = DVec2::new((index % SIZE.x).into(), (index / SIZE.x).into()) + 0.5;
            let ray = camera.ray(center, SIZE);
            let distance = -70.0 / ray.direction().z;
            let inside =
                0.15 - ((ray.direction().truncate() * distance).length() / 35.0 - 0.85).abs();
            // A frame in motion takes its depth anywhere in a pixel, so those at an outline prove nothing.
            let is_nearer = |step: i32| {
                let at = center + 0.5 * DVec2::new((step % 3 - 1).into(), (step / 3 - 1).into());
                let ray = camera.ray(at, SIZE);
                let voxels = scene.pick(&ray).unwrap().map_or(f64::INFINITY, |it| it.hit.distance);
                -70.0 / ray.direction().z < voxels
            };
            if inside.abs() > 0.005 && (1..9).all(|step| is_nearer(step) == is_nearer(0)) {
                let shows = inside > 0.0 && is_nearer(0);
                assert_eq!(pixel[0] == 255 && pixel[2] == 0, shows, "at {center}");
                assert_ne!(pixel[..3], [0; 3], "wgpu has cleared {center}");
                shown += usize::from(shows);
                hidden += usize::from(inside > 0.0 && !shows);
            }
        }
        assert!(shown > 1000 && hidden > 200, "{shown} shown and {hidden} hidden");
    }
    drop(caster);
    drop(host);
    assert_eq!(*COMPLAINTS.0.lock().unwrap(), [""; 0]);
}
