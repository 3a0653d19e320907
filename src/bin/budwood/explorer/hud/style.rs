//! The colours and frames that the panels share.

use budwood::world::Color;
use egui::{Align2, Area, Color32, Context, Frame, Ui, vec2};

/// The colour of sites.
pub(super) const AMBER: Color32 = Color32::from_rgb(255, 184, 64);
pub(super) const TEXT: Color32 = Color32::from_rgb(236, 240, 244);
pub(super) const FAINT: Color32 = Color32::from_rgb(168, 178, 190);
pub(super) const PANEL_FILL: Color32 = Color32::from_rgba_premultiplied(10, 13, 18, 205);

/// Between a panel and the window's edge, in points.
pub(super) const MARGIN: f32 = 12.0;

/// A pane of dark glass at an edge of the window.
pub(super) fn panel(context: &Context, name: &str, place: Align2, content: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(PANEL_FILL).corner_radius(8).inner_margin(10);
    let area =
        Area::new(egui::Id::new(name)).anchor(place, place.to_sign() * vec2(-MARGIN, -MARGIN));
    area.fade_in(false).show(context, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        frame.show(ui, content)
    });
}

/// One line of a table of two columns.
pub(super) fn row(ui: &mut Ui, name: &str, value: impl Into<egui::WidgetText>) {
    ui.colored_label(FAINT, name);
    ui.label(value);
    ui.end_row();
}

pub(super) fn table(ui: &mut Ui, name: &str, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new(name).spacing([14.0, 3.0]).min_row_height(6.0).show(ui, rows);
}

pub(super) fn color32(color: Color) -> Color32 {
    let [red, green, blue] = color.to_srgb();
    Color32::from_rgb(red, green, blue)
}
