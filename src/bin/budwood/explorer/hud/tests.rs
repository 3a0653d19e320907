//! The panels, laid out with no window, read by their words and worked with a made-up mouse.

use budwood::glam::I64Vec3;
use budwood::octree::{MaterialId, Point, Region, Shape};
use budwood::world::render::Vantage;
use budwood::world::{Cell, LayerId, Megastructure, Site, Stance, World};
use egui::{
    Color32, Context, Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect,
    TouchPhase, Ui, Vec2, vec2,
};

use super::style::AMBER;
use super::{Map, StatsPanel, blocks, layers};
use crate::explorer::keys::Action;
use crate::explorer::session::Session;

type Show = Box<dyn FnMut(&mut Ui, &mut Session)>;

struct Fixture {
    session: Session,
    context: Context,
    show: Show,
    /// Each text of the last frame, with its place and colour.
    texts: Vec<(String, Rect, Color32)>,
}

impl Fixture {
    /// The eye looks straight down.
    fn new(world: World, eye: Point, show: impl FnMut(&mut Ui, &mut Session) + 'static) -> Self {
        let vantage =
            Vantage::LookAt { eye, target: Point::new(eye.voxel() - I64Vec3::Y, eye.fraction()) };
        let session = Session::for_test(world, vantage);
        let mut fixture =
            Self { session, context: Context::default(), show: Box::new(show), texts: Vec::new() };
        fixture.send([]);
        fixture
    }

    /// A frame for each event, and half a second of frames for what follows from them.
    fn send<const N: usize>(&mut self, events: [Event; N]) {
        for events in events.map(|event| vec![event]).into_iter().chain(vec![Vec::new(); 30]) {
            let input = RawInput { events, ..RawInput::default() };
            let mut output = self.context.run_ui(input, |ui| (self.show)(ui, &mut self.session));
            output.textures_delta.clear();
            self.texts.clear();
            for clipped in &output.shapes {
                if let egui::Shape::Text(it) = &clipped.shape {
                    let color = it.galley.job.sections[0].format.color;
                    self.texts.push((it.galley.text().into(), it.visual_bounding_rect(), color));
                }
            }
        }
    }

    #[track_caller]
    fn find(&self, words: &str) -> (Rect, Color32) {
        let found = self.texts.iter().find(|it| it.0.contains(words));
        found.map(|it| (it.1, it.2)).unwrap_or_else(|| panic!("no {words} in {:#?}", self.texts))
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let modifiers = Modifiers::NONE;
        let [down, up] = [(from, true), (to, false)].map(|(pos, pressed)| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        });
        self.send([Event::PointerMoved(from), down, Event::PointerMoved(to), up]);
    }

    fn click(&mut self, at: Pos2) {
        self.drag(PointerButton::Primary, at, at);
    }

    #[track_caller]
    fn press(&mut self, words: &str) {
        self.click(self.find(words).0.center());
    }

    fn sites(&self) -> Vec<[i64; 3]> {
        self.session.world.sites().iter().map(|site| site.cell.0.to_array()).collect()
    }
}

fn city(cell: [i64; 3], show: impl FnMut(&mut Ui, &mut Session) + 'static) -> Fixture {
    let world = World::generated(Megastructure::new(7)).unwrap();
    Fixture::new(world, Cell::from(cell).center().into(), show)
}

/// The eye is over the floor's voxel (0, -1, 0).
fn floor(show: fn(&mut Ui, &mut Session)) -> Fixture {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let slab = Shape::cuboid(Region::new([-9, -2, -9], [9, 0, 9]).unwrap());
    edit.fill(&slab, MaterialId::new(3).unwrap()).and_then(|()| edit.finish()).unwrap();
    Fixture::new(world, Point::new([0, 9, 0], [0.5; 3]), show)
}

#[test]
fn the_figures_count_sites_and_name_the_nearest_and_turn_amber_in_a_mask() {
    let mut fixture = city([0; 3], |ui, session| StatsPanel::default().show(ui, session));
    let biome = Megastructure::new(7).biome(Cell::from([0; 3])).to_string();
    let add = |fixture: &mut Fixture, id, x, label: &str| {
        let mut site = Site::new(id, Cell::from([x, 0, 0]));
        site.label = label.into();
        fixture.session.edit("add", |edit| edit.add_site(site));
        fixture.send([]);
    };
    add(&mut fixture, 0, 9, "FAR");
    fixture.find("1, nearest FAR");
    assert_ne!(fixture.find(&biome).1, AMBER);
    add(&mut fixture, 1, -1, "ÉCLAT");
    fixture.find("2, nearest ÉCLAT");
    assert_eq!(fixture.find(&format!("{biome}, in ÉCLAT")).1, AMBER);
}

#[test]
fn the_panel_shows_the_position_on_the_worlds_map() {
    let eye = Point::new([3, 7, 5], [0.5; 3]);
    let mut fixture =
        Fixture::new(World::new(), eye, |ui, session| StatsPanel::default().show(ui, session));
    let map = r#"{"op": "map", "frame": {"origin": [600000, 5200000, 0], "steps": [[10, 0], [0, -10]], "rise": 10}}"#;
    fixture.session.edit("map", |edit| edit.apply(&map.parse()?));
    fixture.send([]);
    fixture.find("(E 600035, N 5199945, height 75.0)");
}

#[test]
fn the_map_places_and_removes_sites_wherever_it_is_panned_zoomed_or_sliced() {
    for x in [0, 1 << 49] {
        let mut map = Map::default();
        let mut fixture = city([x, 2, -5], move |ui, session| map.show(ui, session));
        // The player is in the middle, and a cell is 16 points wide.
        let middle = Pos2::new(190.0, 190.0);
        let cell = 16.0;
        let aside = middle + vec2(3.0, -2.0) * cell;
        fixture.click(aside);
        assert_eq!(fixture.sites(), [[x + 3, 2, -7]]);
        fixture.click(aside);
        assert!(fixture.sites().is_empty());
        fixture.session.perform(Action::Undo);
        assert_eq!(fixture.sites(), [[x + 3, 2, -7]]);

        fixture.drag(PointerButton::Secondary, aside, middle);
        fixture.click(middle);
        assert!(fixture.sites().is_empty());

        let unit = MouseWheelUnit::Point;
        let phase = TouchPhase::Move;
        let delta = Vec2::Y * 200.0 * 2f32.ln();
        fixture.send([Event::MouseWheel { unit, delta, phase, modifiers: Modifiers::NONE }]);
        let slider = fixture.find("y = 2").0.left_center() - Vec2::X * 10.0;
        fixture.click(slider);
        fixture.find("y = 26");
        fixture.click(middle + Vec2::X * 8.0 * cell);
        assert_eq!(fixture.sites(), [[x + 7, 26, -7]]);
    }
}

#[test]
fn the_list_adds_hides_merges_and_removes_the_layers_that_tools_act_on() {
    let mut fixture = floor(layers::show);
    let built = |fixture: &Fixture| {
        let world = &fixture.session.world;
        let is_there = world.snapshot().get([0; 3]).unwrap().is_visible();
        is_there.then(|| world.layer_at([0; 3]).unwrap())
    };
    fixture.press("Add a layer");
    fixture.session.perform(Action::Build);
    let upper = fixture.session.world.layer_named("layer 1").unwrap();
    assert_eq!(built(&fixture), Some(upper));

    let row = fixture.find("layer 1").0.center().y;
    fixture.click(Pos2::new(7.0, row));
    assert_eq!(built(&fixture), None);
    for (button, left) in [("Merge down", Some(LayerId::BASE)), ("Remove", None)] {
        fixture.session.perform(Action::Undo);
        fixture.send([]);
        fixture.press(button);
        assert_eq!((built(&fixture), fixture.session.world.layers().len()), (left, 1));
    }
}

#[test]
fn the_block_that_is_picked_is_built_upright_or_hanging() {
    let mut fixture = floor(blocks::show);
    // The third of the first row is no cube.
    fixture.click(fixture.find("basic").0.left_bottom() + vec2(100.0, 22.0));
    let name = fixture.session.tools.block.clone().unwrap();
    fixture.session.perform(Action::Build);
    fixture.press("Upside down");
    let hanging = fixture.session.tools.stance();
    fixture.session.perform(Action::Build);

    let mut edit = fixture.session.world.edit().unwrap();
    let wanted = [Stance::UPRIGHT, hanging].map(|stance| edit.add_block(&name, stance).ok());
    drop(edit);
    let voxels = fixture.session.world.snapshot();
    assert_eq!([0, 1].map(|y| voxels.get([0, y, 0]).unwrap().material()), wanted);
    assert_ne!(wanted[0], wanted[1]);
}
