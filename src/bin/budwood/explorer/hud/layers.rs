//! The list of layers.

use budwood::world::{LayerId, World};
use egui::{Button, Ui};

use super::style::{FAINT, table};
use crate::explorer::session::Session;
use crate::terminal;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    ui.colored_label(FAINT, "Tools act on the chosen layer.");
    let layers: Vec<_> =
        session.world.layers().into_iter().map(|(id, layer)| (id, layer.clone())).collect();
    let ids: Vec<_> = layers.iter().map(|&(id, _)| id).collect();
    egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
        table(ui, "layers", |ui| {
            for (place, (id, mut layer)) in layers.into_iter().enumerate().rev() {
                if ui.checkbox(&mut layer.is_visible, "").changed() {
                    session.edit("show or hide layer", |edit| {
                        edit.change_layer(id, |it| it.is_visible = layer.is_visible)
                    });
                }
                let is_chosen = session.tools.layer(&session.world) == id;
                if ui.selectable_label(is_chosen, terminal::escape(&layer.name)).clicked() {
                    session.tools.choose_layer(id);
                }
                if id != LayerId::BASE {
                    ui.horizontal(|ui| buttons(ui, session, &ids, place));
                }
                ui.end_row();
            }
        });
    });
    if ui.button("Add a layer").clicked() {
        let name = free_name(&session.world);
        session.edit("add layer", |edit| edit.add_layer(&name).map(drop));
        session.world.layer_named(&name).into_iter().for_each(|id| session.tools.choose_layer(id));
    }
}

/// The buttons of the layer at `place` among `ids`, which run from the base up.
fn buttons(ui: &mut Ui, session: &mut Session, ids: &[LayerId], place: usize) {
    if ui.add_enabled(place + 1 < ids.len(), Button::new("Raise")).clicked() {
        let mut ids = ids.to_vec();
        ids.swap(place, place + 1);
        session.edit("raise layer", |edit| {
            (0..).zip(ids).try_for_each(|(order, id)| edit.change_layer(id, |it| it.order = order))
        });
    }
    if ui.button("Merge down").clicked() {
        session.edit("merge layer", |edit| edit.merge_layer(ids[place], ids[place - 1]));
    }
    if ui.button("Remove").clicked() {
        session.edit("remove layer", |edit| edit.remove_layer(ids[place]));
    }
}

fn free_name(world: &World) -> String {
    let mut names = (1..).map(|number| format!("layer {number}"));
    names.find(|name| world.layer_named(name).is_none()).unwrap_or_default()
}
