//! The block picker: a small drawing of each block of each set.

use budwood::backend::Geometry;
use budwood::glam::Vec3;
use budwood::world::{Block, Blockset, Color, Side, Stance};
use egui::{Color32, Mesh, Rect, Sense, Stroke, StrokeKind, Ui};

use super::style::{FAINT, color32};
use crate::explorer::session::Session;
use crate::explorer::tools::Tool;
use crate::terminal;

const ICON: f32 = 38.0;
const COLUMNS: usize = 9;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let palette = session.world.palette().clone();
    let basic = Blockset::basic();
    let unlinked = palette.blockset(Blockset::BASIC).is_none().then_some(&*basic);
    let tools = &mut session.tools;
    ui.horizontal(|ui| {
        ui.checkbox(&mut tools.is_hanging, "Upside down");
        ui.checkbox(&mut tools.merges, "Share the cell");
        ui.colored_label(FAINT, "R turns");
    });
    let stance = tools.stance();
    egui::ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
        for set in palette.blocksets().chain(unlinked) {
            ui.colored_label(FAINT, terminal::escape(set.name()));
            for row in set.blocks().collect::<Vec<_>>().chunks(COLUMNS) {
                ui.horizontal(|ui| {
                    for &(id, block) in row {
                        let name = format!("{}:{id}", set.name());
                        let (rect, response) =
                            ui.allocate_exact_size(egui::Vec2::splat(ICON), Sense::click());
                        if ui.is_rect_visible(rect) {
                            ui.painter().add(icon(rect, set, block, stance));
                        }
                        if tools.block.as_ref() == Some(&name) {
                            ui.painter().rect_stroke(
                                rect,
                                4,
                                Stroke::new(2.0, Color32::WHITE),
                                StrokeKind::Inside,
                            );
                        }
                        let label = if block.label.is_empty() { &name } else { &block.label };
                        if response.on_hover_text(terminal::escape(label)).clicked() {
                            tools.block = Some(name);
                            tools.tool =
                                if matches!(tools.tool, Tool::Model | Tool::Soften | Tool::Blast) {
                                    Tool::Block
                                } else {
                                    tools.tool
                                };
                        }
                    }
                });
            }
        }
    });
}

/// The block from above its front right corner.
fn icon(rect: Rect, set: &Blockset, block: &Block, stance: Stance) -> Mesh {
    let project = |point: Vec3| {
        let Vec3 { x, y, z } = point - 0.5;
        rect.center() + egui::vec2(0.42 * (x - z), 0.21 * (x + z) - 0.48 * y) * ICON
    };
    let geometry = Geometry::of([(block.shape, stance)]);
    let mut polygons: Vec<_> =
        geometry.polygons.iter().filter(|it| it.normal.element_sum() > 0.01).collect();
    let depth =
        |corners: &[Vec3]| corners.iter().sum::<Vec3>().element_sum() / corners.len() as f32;
    polygons.sort_by(|a, b| depth(&a.corners).total_cmp(&depth(&b.corners)));
    let mut mesh = Mesh::default();
    for polygon in polygons {
        let own = Side::ALL.into_iter().position(|side| stance.carry(side) == polygon.side);
        let atlas = set.atlas();
        let tile = block.tiles[own.unwrap_or(0)];
        let light = 0.55 + 0.6 * polygon.normal.dot(Vec3::new(-0.15, 0.85, 0.35));
        let first = mesh.vertices.len() as u32;
        for &corner in &polygon.corners {
            mesh.colored_vertex(
                project(corner),
                color32(Color::from_linear(atlas.mean(tile) * light)),
            );
        }
        (2..polygon.corners.len() as u32)
            .for_each(|it| mesh.add_triangle(first, first + it - 1, first + it));
    }
    mesh
}
