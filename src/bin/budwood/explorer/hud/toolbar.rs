//! The tools, and the materials or models to use them with.

use egui::{Color32, Sense, Stroke, StrokeKind, Ui, Vec2};

use super::style::{FAINT, color32};
use crate::explorer::keys::{Action, Panel};
use crate::explorer::session::Session;
use crate::explorer::tools::Tool;
use crate::terminal;

const TOOLS: [Tool; 6] =
    [Tool::Block, Tool::Smooth, Tool::Paint, Tool::Model, Tool::Soften, Tool::Blast];
/// The materials are shown a page at a time, and the predefined ones fill the first.
const PAGE: usize = 15;
const SWATCH: f32 = 24.0;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        for (key, tool) in (1..).zip(TOOLS) {
            ui.selectable_value(&mut session.tools.tool, tool, format!("{key} {tool:?}"));
        }
        ui.add_space(12.0);
        if session.tools.tool == Tool::Model {
            button(ui, session, "Turn", Action::Turn);
        } else {
            button(ui, session, "−", Action::Resize(-1));
            ui.colored_label(FAINT, format!("{} wide", session.tools.size()));
            button(ui, session, "+", Action::Resize(1));
        }
        ui.add_space(12.0);
        for (name, action) in
            [("Undo", Action::Undo), ("Redo", Action::Redo), ("Save", Action::Save)]
        {
            button(ui, session, name, action);
        }
    });
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.set_min_height(SWATCH);
        if session.tools.tool == Tool::Model { models(ui, session) } else { materials(ui, session) }
    });
}

fn button(ui: &mut Ui, session: &mut Session, name: &str, action: Action) {
    if ui.button(name).clicked() {
        session.perform(action);
    }
}

fn models(ui: &mut Ui, session: &mut Session) {
    let tools = &mut session.tools;
    for (place, model) in tools.models.iter().enumerate() {
        let name = model.entity.kind.rsplit('.').next().unwrap_or(&model.entity.kind);
        ui.selectable_value(&mut tools.model, place, terminal::escape(name));
    }
}

fn materials(ui: &mut Ui, session: &mut Session) {
    let palette = session.world.palette().clone();
    let page = palette.iter().position(|(id, _)| id == session.tools.material).unwrap_or(0) / PAGE;
    button(ui, session, "‹", Action::Choose(-(PAGE as i32)));
    let mut materials = palette.iter().skip(page * PAGE);
    for _ in 0..PAGE {
        let (swatch, response) = ui.allocate_exact_size(Vec2::splat(SWATCH), Sense::click());
        let Some((id, material)) = materials.next() else { continue };
        ui.painter().rect_filled(swatch, 4, color32(material.color()));
        if id == session.tools.material && session.tools.block.is_none() {
            ui.painter().rect_stroke(
                swatch,
                4,
                Stroke::new(2.0, Color32::WHITE),
                StrokeKind::Outside,
            );
        }
        let hint = material.hint().map_or(String::new(), |hint| format!(": {hint:?}"));
        if response.on_hover_text(format!("Material {id}{hint}")).clicked() {
            session.tools.take(id, &palette);
        }
    }
    button(ui, session, "›", Action::Choose(PAGE as i32));
    let name = session.tools.block.as_deref().map_or("Blocks".into(), terminal::escape);
    button(ui, session, &name, Action::Toggle(Panel::Blocks));
}
