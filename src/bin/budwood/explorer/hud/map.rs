//! One level slice of the megastructure's cells, in which sites are placed and removed.

use budwood::glam::{I64Vec3, UVec3};
use budwood::octree::{Point, Region};
use budwood::world::{Cell, Mask, Megastructure, Site};
use egui::{
    Color32, DragValue, Painter, PointerButton, Pos2, Rect, Sense, Shape, Slider, Stroke,
    StrokeKind, TextEdit, Ui, Vec2, vec2,
};

use super::style::{AMBER, FAINT, color32};
use crate::explorer::session::Session;
use crate::terminal;

/// The map's side, in points.
const SIDE: f32 = 380.0;
/// The least and the greatest side of a cell, in points.
const ZOOMS: [f32; 2] = [5.0, 64.0];
/// The slider reaches this many slices each way from the player's.
const SLICES: i64 = 24;
const VOID: Color32 = Color32::from_rgb(12, 14, 19);

pub(super) struct Map {
    /// How far the slice is above the player's, in cells.
    slice: i64,
    /// How far the map's middle is from the player, in cells.
    pan: Vec2,
    /// The side of a cell, in points.
    zoom: f32,
    /// The label for the next site.
    label: String,
    radius: [u32; 3],
}

/// Where cells fall on the map. Only small differences are ever floats.
struct MapTransform {
    frame: Rect,
    /// The cell of the slice that is under or over the player.
    save_target: Cell,
    /// Where that cell's corner is drawn.
    corner: Pos2,
    zoom: f32,
}

impl Default for Map {
    fn default() -> Self {
        Self { slice: 0, pan: Vec2::ZERO, zoom: 16.0, label: String::new(), radius: [2, 1, 2] }
    }
}

impl Map {
    pub(super) fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(structure) = session.world.recipe().as_ref().and_then(Megastructure::from_recipe)
        else {
            ui.label("Only a megastructure has a map: explore --generator megastructure");
            return;
        };
        let (response, painter) = ui.allocate_painter(Vec2::splat(SIDE), Sense::click_and_drag());
        if response.dragged_by(PointerButton::Secondary) {
            self.pan -= response.drag_delta() / self.zoom;
        }
        if response.hovered() {
            let wheel = ui.input(|input| input.smooth_scroll_delta.y);
            self.zoom = (self.zoom * (wheel / 200.0).exp()).clamp(ZOOMS[0], ZOOMS[1]);
        }
        let eye = session.player.eye();
        let own = Cell::of(eye.voxel());
        let within = (eye - Point::from(own.region().min())).as_vec3()
            / Megastructure::LATTICE.stride() as f32;
        let player = response.rect.center() - self.pan * self.zoom;
        let transform = MapTransform {
            frame: response.rect,
            save_target: Cell(own.0 + I64Vec3::Y * self.slice),
            corner: player - vec2(within.x, within.z) * self.zoom,
            zoom: self.zoom,
        };
        transform.paint(&painter, structure, session);
        let heading = session.player.forward().as_vec3();
        paint_player(&painter, player, vec2(heading.x, heading.z).normalized());

        let pointed = response.hover_pos().map(|at| transform.cell_at(at));
        if let Some(cell) = pointed {
            painter.rect_stroke(
                transform.square(cell),
                0,
                Stroke::new(1.5, Color32::WHITE),
                StrokeKind::Inside,
            );
            if response.clicked() {
                self.toggle_site(session, cell);
            } else if response.middle_clicked() && Region::ALL.contains(cell.center()) {
                session.go_to(cell.center().into());
                self.slice = 0;
                self.pan = Vec2::ZERO;
            }
        }
        ui.colored_label(
            FAINT,
            pointed.map_or(
                "Click: add or remove. Right-drag: pan. Middle click: go.".into(),
                |cell| describe(structure, session, cell),
            ),
        );
        self.controls(ui, own);
    }

    fn controls(&mut self, ui: &mut Ui, own: Cell) {
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = 220.0;
            ui.colored_label(FAINT, "Slice");
            ui.add(Slider::new(&mut self.slice, -SLICES..=SLICES).show_value(false));
            ui.label(format!("y = {}", own.0.y + self.slice));
        });
        ui.horizontal(|ui| {
            ui.colored_label(FAINT, "New site");
            ui.add(TextEdit::singleline(&mut self.label).hint_text("label").desired_width(120.0));
            ui.colored_label(FAINT, "radii");
            self.radius
                .iter_mut()
                .for_each(|radius| _ = ui.add(DragValue::new(radius).range(0..=16)));
        });
    }

    fn toggle_site(&self, session: &mut Session, cell: Cell) {
        let sites = session.world.sites();
        if let Some(id) = sites.anchored_at(cell).map(|site| site.id) {
            return session.edit("remove site", |edit| edit.remove_site(id));
        }
        let mut site = Site::new(sites.next_id(), cell);
        site.label = self.label.trim().into();
        site.radius = UVec3::from(self.radius);
        session.edit("add site", |edit| edit.add_site(site));
    }
}

impl MapTransform {
    /// The map is seen from above, with +X to the right and +Z down.
    fn cell_at(&self, at: Pos2) -> Cell {
        let steps = ((at - self.corner) / self.zoom).floor();
        Cell(self.save_target.0 + I64Vec3::new(steps.x as i64, 0, steps.y as i64))
    }

    fn square(&self, cell: Cell) -> Rect {
        let steps = (cell.0 - self.save_target.0).as_vec3();
        Rect::from_min_size(
            self.corner + vec2(steps.x, steps.z) * self.zoom,
            Vec2::splat(self.zoom),
        )
    }

    fn paint(&self, painter: &Painter, structure: Megastructure, session: &Session) {
        let [first, last] = [self.frame.min, self.frame.max].map(|at| self.cell_at(at).0);
        let sites = session.world.sites();
        let cells = (first.z..=last.z)
            .flat_map(|z| (first.x..=last.x).map(move |x| Cell(I64Vec3::new(x, first.y, z))));
        let mut mesh = egui::Mesh::default();
        let mut anchors = Vec::new();
        mesh.add_colored_rect(self.frame, VOID);
        for cell in cells {
            let strength = if structure.is_built(cell, sites) { 0.8 } else { 0.14 };
            let color = VOID.lerp_to_gamma(color32(structure.biome(cell).color()), strength);
            let mask = sites.mask(cell);
            let color = match &mask {
                Some(mask) if mask.is_empty(Mask::THRESHOLD) => VOID.lerp_to_gamma(AMBER, 0.25),
                Some(_) => color.lerp_to_gamma(AMBER, 0.45),
                None => color,
            };
            mesh.add_colored_rect(self.square(cell).shrink(self.zoom * 0.06), color);
            anchors.extend(mask.filter(|mask| mask.is_anchor).map(|_| self.square(cell)));
        }
        painter.add(mesh);
        for square in anchors {
            let corners = [
                square.center_top(),
                square.right_center(),
                square.center_bottom(),
                square.left_center(),
            ];
            painter.add(Shape::convex_polygon(corners.into(), AMBER, Stroke::NONE));
        }
    }
}

fn paint_player(painter: &Painter, at: Pos2, heading: Vec2) {
    let side = heading.rot90() * 5.0;
    let corners = vec![at + heading * 9.0, at - heading * 5.0 - side, at - heading * 5.0 + side];
    painter.add(Shape::convex_polygon(corners, Color32::WHITE, Stroke::new(1.0, VOID)));
}

fn describe(structure: Megastructure, session: &Session, cell: Cell) -> String {
    let site = session.world.sites().mask(cell).map(|mask| terminal::escape(&mask.site.name()));
    let what = site.unwrap_or_else(|| structure.district(cell).to_string());
    format!("{}, {}, {}: {}, {what}", cell.0.x, cell.0.y, cell.0.z, structure.biome(cell))
}
