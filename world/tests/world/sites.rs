//! Sites: their mask, their JSON, their anchors, and what a change of them does to a world.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use budwood_generators::Megastructure;
use budwood_octree::{Point, Ray, Region, Voxel};
use budwood_world::render::{Camera, Options};
use budwood_world::{
    Cell, Chunk, Command, Error, Generator, Hint, Mask, Model, Origin, Random, Recipe, Result,
    Role, RoleDef, Site, Sites, StreamOptions, Streamer, World,
};
use glam::{DVec3, I64Vec3, IVec3, UVec3};
use parking_lot::Mutex;

use crate::{at, change, cube, fill, places, roles};

pub(crate) const THREE: &str = r#"[
 {"id": 0, "cell": [4, 0, 4], "radius": [2, 1, 2], "label": "NEXUS GATE ALPHA", "model": null},
 {"id": 1, "cell": [-6, 1, 2], "radius": [2, 1, 2], "label": "Éclat β", "model": "shard.glb"},
 {"id": 2, "cell": [0, -1, -8], "radius": [3, 2, 3], "label": "<b>CATHEDRAL</b> \"VOID\""}
]"#;

/// Fills each cell, but for the gaps, with role 1; or with role 2 if its relief is scaled.
#[derive(Clone, Default)]
struct Blocks(Arc<Mutex<Vec<Region>>>);

impl Generator for Blocks {
    fn recipe(&self) -> Recipe {
        Recipe::new("blocks", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        roles(2)
    }

    fn coarsest_lod(&self) -> u8 {
        3
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        self.0.lock().push(chunk.region());
        chunk.fill_cells(Mask::THRESHOLD, |_, relief, blueprint| {
            let role = Role(if relief < 1.0 { 2 } else { 1 });
            blueprint.fill(IVec3::splat(-256)..IVec3::splat(256), &[], role);
        });
        Ok(())
    }
}

fn site(id: u64, cell: [i64; 3], radius: [u32; 3]) -> Site {
    let mut site = Site::new(id, cell);
    site.radius = radius.into();
    site
}

pub(crate) fn add(world: &mut World, site: Site) {
    assert!(change(world, |edit| edit.add_site(site)));
}

fn in_cell(world: &mut World, cell: [i64; 3]) -> u16 {
    at(world, Cell::from(cell).center().into())
}

fn ids<'a>(sites: impl IntoIterator<Item = &'a Site>) -> Vec<u64> {
    sites.into_iter().map(|site| site.id).collect()
}

#[test]
fn cells_are_512_wide_and_608_apart_and_own_every_voxel_once() {
    let far = Megastructure::LATTICE.limit();
    for cell in [[0, 0, 0], [-1, 7, -9], [far, -far, 3]].map(Cell::from) {
        let region = cell.region();
        assert_eq!((cell.center(), region.size()), (cell.0 * 608 + 256, I64Vec3::splat(608)));
        assert_eq!(Vec::from_iter(Cell::touching(region)), [cell]);
        assert_eq!(
            [region.min() - 1, region.max()].map(|at| Cell::of(at).0),
            [-1, 1].map(|by| cell.0 + by)
        );
    }
    let mut world = World::generated(Blocks::default()).unwrap();
    assert_eq!(
        [-1, 0, 511, 512, 607, 608].map(|x| at(&mut world, [x, 0, 0])),
        [0, 16, 16, 0, 0, 16]
    );
}

#[test]
fn radii_of_2_1_2_give_27_empty_cells_and_48_on_the_boundary() {
    let sites = Sites::from_json(THREE.as_bytes()).unwrap();
    let count = |id, is_empty| {
        let masks = places(cube(-14, 14)).filter_map(|cell| sites.mask(cell));
        masks.filter(|it| it.site.id == id && it.is_empty(Mask::THRESHOLD) == is_empty).count()
    };
    let counts = [0, 1, 2].map(|id| [count(id, true), count(id, false)]);
    assert_eq!(counts, [[27, 48], [27, 48], [75, 170]]);
    assert!((sites.mask([6, 0, 4]).unwrap().blend - 0.896).abs() < 1e-12);

    let point = site(9, [0; 3], [0; 3]);
    let mask = point.mask(Cell::default()).unwrap();
    assert!(mask.blend == 0.0 && mask.is_anchor && mask.is_empty(0.0));
    assert!(point.mask([1, 0, 0].into()).is_none() && point.mask([i64::MIN; 3].into()).is_none());
}

#[test]
fn queries_agree_with_a_plain_scan_as_sites_come_and_go() {
    let mut random = Random::new(1);
    for home in [0, Megastructure::LATTICE.limit() - 400] {
        let mut sites = Sites::default();
        let mut list = Vec::<Site>::new();
        let cell = |random: &mut Random| I64Vec3::ZERO.map(|_| home + random.below(50) as i64 - 25);
        for round in 0..400 {
            if round % 3 == 2 {
                sites.remove(list.swap_remove(random.below(list.len())).id);
            } else {
                let radius = [(); 3].map(|()| [0, 1, 2, 2, 7, 8, 20, 300][random.below(8)]);
                list.push(site(sites.next_id(), cell(&mut random).into(), radius));
                sites.add(list[list.len() - 1].clone()).unwrap();
            }
            list.sort_by_key(|site| site.id);
            for _ in 0..20 {
                let at = cell(&mut random);
                let blend = |site: &Site| {
                    let way = (at - site.cell.0).abs().as_dvec3();
                    let radius = site.radius.as_dvec3();
                    let t = (way / (radius + 0.5)).max_element();
                    way.cmple(radius).all().then_some((t * t * (3.0 - 2.0 * t), site.id))
                };
                let lowest = list.iter().filter_map(blend).min_by(|a, b| a.partial_cmp(b).unwrap());
                assert_eq!(sites.mask(at).map(|mask| (mask.blend, mask.site.id)), lowest);
            }
            let point = Point::from(cell(&mut random) * 608 + 77);
            let way = |site: &Site| (Point::from(site.cell.center()) - point).length();
            let nearest = list.iter().min_by(|a, b| way(a).total_cmp(&way(b)));
            assert_eq!(sites.nearest(point), nearest);
            let near = list.iter().filter(|site| way(site) <= 5000.0);
            assert_eq!(ids(sites.within(point, 5000.0)), ids(near));
            assert_eq!(sites.anchored_at(list[0].cell), Some(&list[0]));
        }
        assert!(sites.nearest([-1 << 60; 3]).is_some());
    }
    assert_eq!(Sites::default().nearest([0; 3]), None);
}

#[test]
fn a_file_reads_the_same_in_any_spelling() {
    let sites = Sites::from_json(THREE.as_bytes()).unwrap();
    let labels = ["NEXUS GATE ALPHA", "Éclat β", "<b>CATHEDRAL</b> \"VOID\""];
    assert!(sites.iter().map(Site::name).eq(labels));
    let other = r#"[
      {"label": "<b>CATHEDRAL</b> \"VOID\"", "radius": [3.0, 2, 3], "cell": [0, -1, -8], "id": 2},
      {"id": 0, "cx": 4, "cy": 0, "cz": 4, "radiusX": 2, "radiusY": 1, "radiusZ": 2,
       "modelUrl": null, "label": "NEXUS GATE ALPHA"},
      {"modelUrl": "shard.glb", "label": "\u00c9clat β", "cz": 2, "cy": 1, "cx": -6, "id": 1}]"#;
    for text in [format!("\u{FEFF}{}", other.replace('\n', "\r\n")), sites.to_json()] {
        assert_eq!(Sites::from_json(text.as_bytes()).unwrap(), sites);
    }
    for command in sites.iter().cloned().map(Command::Site).chain([Command::RemoveSite { id: 7 }]) {
        assert_eq!(command.to_string().parse::<Command>().unwrap(), command);
    }
}

#[test]
fn a_bad_site_is_an_error_that_names_it() {
    let second = |keys: &str| {
        let text = format!(r#"[{{"id": 3, "cell": [0, 0, 0]}}, {{"label": "GATE", {keys}}}]"#);
        Sites::from_json(text.as_bytes()).unwrap_err().to_string()
    };
    for (keys, words) in [
        (r#""id": 3, "cell": [1, 0, 0]"#, "is taken by the site at cell 0,0,0"),
        (r#""id": 4, "cell": [1, 0, 0], "radius": [2, -1, 2]"#, "\"radius\" has -1"),
        (r#""id": 4, "cell": [1, 0, 0], "radius": [2, 1e9, 2]"#, "from 0 to 1000000"),
        (r#""id": 4, "cell": [1, 1152921504606846976, 0]"#, "to 1896252474682313"),
        (r#""id": 4, "cell": [1, 0.5, 0]"#, "whole numbers"),
        (r#""id": 4, "cell": [1, 0]"#, "three numbers"),
        (r#""id": 4, "cx": 1, "cz": 1"#, "all three"),
        (r#""id": 4, "cell": [1, 0, 0], "cx": 1"#, "other spelling"),
        (r#""id": 4, "cell": [1, 0, 0], "raduis": 1"#, "\"raduis\" is not one of"),
        (r#""id": 4, "cell": [1, 0, 0], "model": 1"#, "must be text"),
        (r#""id": 4"#, "no \"cell\""),
    ] {
        let message = second(keys);
        assert!(message.contains("(\"GATE\"): ") && message.contains(words), "{message}");
    }
    assert!(second(r#""id": -1"#).starts_with("site number 2 in the list: \"id\" has -1"));
    assert!(matches!(Sites::from_json(b"{}"), Err(Error::InvalidSites(_))));

    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    assert!(
        edit.add_site(Site::new(5, [0, i64::MIN, 0])).unwrap_err().to_string().contains("site 5")
    );
    assert!(!edit.finish().unwrap());
}

#[test]
fn hashed_sites_depend_only_on_their_blocks_and_keep_apart() {
    for start in [0i64, 1 << 59] {
        let scattered =
            |seed, min: i64, max: i64| Sites::scattered(seed, 8, cube(start + min, start + max));
        let all = scattered(1, -20_000, 20_000).unwrap();
        let part = scattered(1, 0, 9000).unwrap();
        assert!((400..700).contains(&all.len()) && !part.is_empty(), "{}", all.len());
        assert!(part.iter().all(|site| all.get(site.id) == Some(site)));
        assert_ne!(scattered(2, 0, 9000).unwrap(), part);
        for site in all.iter() {
            assert_eq!(
                all.iter().filter_map(|it| it.region().intersection(site.region())).count(),
                1
            );
        }
    }
    assert!(
        Sites::scattered(0, 7, cube(0, 1)).is_err() && Sites::scattered(0, 8, Region::ALL).is_err()
    );
}

#[test]
fn a_site_is_a_step_that_keeps_edits_and_survives_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let blocks = Blocks::default();
    let mut world = World::generated(blocks.clone()).unwrap();
    let row = |world: &mut World| [0, 1, 2, 3].map(|x| in_cell(world, [x, 0, 0]));
    fill(&mut world, cube(10, 12), 3);
    assert_eq!(row(&mut world), [16; 4]);

    add(&mut world, Site::new(0, [0; 3]));
    blocks.0.lock().clear();
    assert_eq!((row(&mut world), at(&mut world, [11; 3])), ([0, 0, 17, 16], 3));
    assert_eq!(blocks.0.lock().len(), 3, "the unmasked cell was generated again");
    world.save_as(folder.path().join("w.bud")).unwrap();
    drop(world);

    let mut world = World::open(folder.path().join("w.bud")).unwrap();
    world.attach_generator(blocks).unwrap();
    assert_eq!((row(&mut world), world.anchors().len()), ([0, 0, 17, 16], 1));
    world.undo().unwrap();
    assert_eq!((row(&mut world), world.scene().figures.iter().len()), ([16; 4], 0));
    world.redo().unwrap();
    assert_eq!(row(&mut world), [0, 0, 17, 16]);
    assert!(change(&mut world, |edit| edit.remove_site(0)));
    assert_eq!((row(&mut world), at(&mut world, [11; 3])), ([16; 4], 3));
    assert!(!change(&mut world, |edit| edit.remove_site(0)));
}

#[test]
fn peers_and_packs_carry_sites_and_a_merge_needs_the_same() {
    let mut world = World::new();
    let mut peer = World::new();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    world.observe(move |command, _| log.lock().push(command.to_string()));
    let mut behind = World::new();
    add(&mut world, Site::new(0, [0; 3]));
    add(&mut world, Site::new(1, [5; 3]));
    add(&mut world, Site::new(2, [-9; 3]));
    world.undo().unwrap();
    let mut edit = peer.edit_as(Origin::Remote).unwrap();
    heard.lock().iter().for_each(|line| edit.apply(&line.parse().unwrap()).unwrap());
    edit.finish().unwrap();
    assert_eq!(
        (ids(peer.sites().iter()), peer.palette().colors()),
        (vec![0, 1], world.palette().colors())
    );

    let pack = world.pack(Region::ALL).unwrap();
    assert_eq!(World::from_pack(&pack).unwrap().sites(), world.sites());
    change(&mut behind, |edit| edit.merge_pack(&pack));
    assert_eq!(behind.sites(), world.sites());
    behind.undo().unwrap();
    change(&mut behind, |edit| edit.merge_pack(&world.pack_since(0)?));
    assert_eq!((behind.sites(), behind.anchors().len()), (world.sites(), 2));
    behind.edit().unwrap().merge(&world).unwrap();
}

#[test]
fn a_streamer_builds_only_a_changed_sites_chunks_again_and_leaves_none_stale() {
    for threads in [0, 2] {
        let blocks = Blocks::default();
        let mut options = StreamOptions::default();
        options.threads = threads;
        options.horizon = 1000.0;
        let start = |world: &World| Streamer::new(world, options).unwrap();
        let settle = |streamer: &mut Streamer, world: &mut World, x: i64| {
            streamer.focus([x, 256, 256], 128.0, Some(128.0));
            while streamer.step(world, Duration::MAX).unwrap() > 0 {
                streamer.wait(Duration::from_secs(1));
            }
            world.scene().voxels.digest().unwrap()
        };
        let fresh = |site: Option<&Site>, x| {
            let mut world = World::generated(Blocks::default()).unwrap();
            site.into_iter().for_each(|site| add(&mut world, site.clone()));
            settle(&mut start(&world), &mut world, x)
        };
        let mut world = World::generated(blocks.clone()).unwrap();
        let pocket = site(0, [0; 3], [0; 3]);
        let mut streamer = start(&world);
        let whole = settle(&mut streamer, &mut world, 540);

        blocks.0.lock().clear();
        add(&mut world, pocket.clone());
        assert_eq!(world.scene().voxels.get([20; 3]).unwrap(), Voxel::UNSET, "gone at once");
        assert_eq!(settle(&mut streamer, &mut world, 540), fresh(Some(&pocket), 540));
        let built = blocks.0.lock().clone();
        assert!(built.iter().all(|chunk| chunk.intersection(pocket.region()).is_some()));
        assert_eq!(HashSet::<Region>::from_iter(built.clone()).len(), built.len());

        // While chunks are out, and back to the same sites between two steps.
        world.undo().unwrap();
        streamer.step(&mut world, Duration::ZERO).unwrap();
        world.redo().unwrap();
        world.undo().unwrap();
        assert_eq!(settle(&mut streamer, &mut world, 540), whole);

        // Left behind before they are back.
        world.redo().unwrap();
        streamer.step(&mut world, Duration::ZERO).unwrap();
        assert_eq!(settle(&mut streamer, &mut world, 1 << 40), fresh(None, 1 << 40));
        assert_eq!(world.anchors().len(), 0);
    }
}

/// How far from the centre of its cell an anchor ends, and whether it glows there.
fn reach(world: &World, id: u64, way: DVec3) -> (f64, bool) {
    let center = world.sites().get(id).unwrap().cell.center();
    let way = way.normalize();
    let ray = Ray::new(Point::new(center, way * 500.0 + 0.25), -way).unwrap();
    let scene = world.scene();
    let pick = scene.pick(&ray).unwrap().unwrap();
    assert_eq!(pick.instance.and_then(|it| it.site()), Some(id));
    let material = scene.palette.get(pick.hit.voxel.material().unwrap()).unwrap();
    (500.0 - pick.hit.distance, matches!(material.hint(), Some(Hint::Pulsing { period: 4.0, .. })))
}

#[test]
fn an_anchor_is_an_octahedron_with_a_rim_or_else_its_model_and_shows_only_nearby() {
    let mut world = World::new();
    let far = 1 << 49;
    let plank = Model::from_dense(&roles(1), [8, 2, 1], &[Role(1); 16], [0; 3]).unwrap();
    let with_model = |id, name: &str| {
        let mut site = Site::new(id, [id as i64 * 3, 0, 0]);
        site.model = Some(name.into());
        site
    };
    add(&mut world, Site::new(0, [far; 3]));
    add(&mut world, with_model(1, "plank"));
    add(&mut world, with_model(2, "missing"));
    assert_eq!((ids(world.anchors()), world.instances().len()), (vec![1, 2], 0));
    change(&mut world, |edit| edit.add_site_model("plank", plank).map(drop));
    let sides = DVec3::AXES.map(|way| reach(&world, 1, way).0.round());
    assert_eq!((sides, reach(&world, 2, DVec3::Y).0.round()), ([256.0, 64.0, 32.0], 334.0));

    let camera = Camera::new(Cell::from([far; 3]).center() + 2000, DVec3::X).unwrap();
    world.generate_view(&camera, &mut Options::default()).unwrap();
    assert_eq!((ids(world.anchors()), world.scene().figures.iter().len()), (vec![0], 1));
    for (way, is_rim) in [([-1, 0, 0], true), ([0, 1, -1], true), ([1, -1, 1], false)] {
        let way = IVec3::from(way).as_dvec3();
        let (distance, glows) = reach(&world, 0, way);
        assert!(
            (distance - 334.0 / way.length()).abs() < 4.0 && glows == is_rim,
            "{way} {distance}"
        );
    }
    world.show_anchors(camera.eye(), 2000.0);
    assert_eq!(
        (world.anchors().len(), world.sites().get(0).unwrap().radius),
        (0, UVec3::new(2, 1, 2))
    );
}
