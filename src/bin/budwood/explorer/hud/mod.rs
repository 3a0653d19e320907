//! What is drawn over the picture, in `egui`. It shows a session, and acts on it.

mod blocks;
mod dialogs;
mod figures;
mod layers;
mod map;
mod marks;
mod settings;
#[cfg(test)]
mod tests;
mod toolbar;

use budwood::world::Color;
use egui::{
    Align2, Area, ClippedPrimitive, Color32, Context, Frame, TexturesDelta, Ui, ViewportId, vec2,
};
use winit::event::WindowEvent;
use winit::window::Window;

pub(super) use self::figures::Figures;
use self::map::Map;
use super::keys::Panel;
use super::session::Session;
use crate::failure::Result;

/// The colour of sites.
const AMBER: Color32 = Color32::from_rgb(255, 184, 64);
const TEXT: Color32 = Color32::from_rgb(236, 240, 244);
const FAINT: Color32 = Color32::from_rgb(168, 178, 190);
const GLASS: Color32 = Color32::from_rgba_premultiplied(10, 13, 18, 205);
/// Between a panel and the window's edge, in points.
const MARGIN: f32 = 12.0;
/// Every device has textures this wide.
const TEXTURE_SIDE: usize = 4096;

pub(super) struct Hud {
    pub(super) drawing: Drawing,
    state: egui_winit::State,
    map: Map,
}

/// What is to be painted.
#[derive(Default)]
pub(super) struct Drawing {
    /// All the changes since the last frame that was shown.
    pub(super) textures: TexturesDelta,
    pub(super) primitives: Vec<ClippedPrimitive>,
    pub(super) pixels_per_point: f32,
}

impl Hud {
    pub(super) fn new(window: &Window) -> Self {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            style.interaction.selectable_labels = false;
            let visuals = &mut style.visuals;
            visuals.widgets.noninteractive.fg_stroke.color = TEXT;
            visuals.widgets.inactive.fg_stroke.color = TEXT;
            visuals.selection.bg_fill = Color32::from_rgb(62, 124, 78);
            visuals.selection.stroke.color = Color32::WHITE;
            // Each costs a device with no GPU many pixels.
            (visuals.window_shadow, visuals.popup_shadow) =
                (egui::Shadow::NONE, egui::Shadow::NONE);
        });
        let scale = Some(window.scale_factor() as f32);
        let state = egui_winit::State::new(
            context,
            ViewportId::ROOT,
            window,
            scale,
            None,
            Some(TEXTURE_SIDE),
        );
        Self { drawing: Drawing::default(), state, map: Map::default() }
    }

    /// Hands it an event, and tells whether that was meant for it alone.
    pub(super) fn takes(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let is_taken = self.state.on_window_event(window, event).consumed;
        // A slider that was clicked keeps the focus, but only typing should keep keys from the player.
        match event {
            WindowEvent::KeyboardInput { .. } => self.state.egui_ctx().text_edit_focused(),
            _ => is_taken,
        }
    }

    /// Lays it out for a frame, and tells whether it wants another at once.
    pub(super) fn update(
        &mut self,
        window: &Window,
        session: &mut Session,
        figures: &Figures,
    ) -> Result<bool> {
        let (context, input) = (self.state.egui_ctx().clone(), self.state.take_egui_input(window));
        let mut result = Ok(());
        let output = context.run_ui(input, |ui| result = self.show(ui.ctx(), session, figures));
        self.state.handle_platform_output(window, output.platform_output);
        self.drawing.textures.append(output.textures_delta);
        self.drawing.primitives = context.tessellate(output.shapes, output.pixels_per_point);
        self.drawing.pixels_per_point = output.pixels_per_point;
        result.map(|()| output.viewport_output.values().any(|it| it.repaint_delay.is_zero()))
    }

    fn show(&mut self, context: &Context, session: &mut Session, figures: &Figures) -> Result {
        // Or Space, which jumps, would also press the button that was last clicked.
        if !context.text_edit_focused() {
            context.memory_mut(|memory| {
                memory.focused().into_iter().for_each(|id| memory.surrender_focus(id))
            });
        }
        if let Some(share) = session.loading() {
            dialogs::loading(context, share);
        } else if session.has_hud {
            marks::show(context, session)?;
            panel(context, "figures", Align2::LEFT_TOP, |ui| figures.show(ui, session));
            panel(context, "toolbar", Align2::CENTER_BOTTOM, |ui| toolbar::show(ui, session));
            if let Some(side) = session.side {
                panel(context, &format!("{side:?}"), Align2::RIGHT_TOP, |ui| match side {
                    Panel::Help => dialogs::help(ui),
                    Panel::Settings => settings::show(ui, session),
                    Panel::Map => self.map.show(ui, session),
                    Panel::Blocks => blocks::show(ui, session),
                    Panel::Layers => layers::show(ui, session),
                });
            }
        }
        if let Some(notice) = session.notice() {
            panel(context, "notice", Align2::CENTER_TOP, |ui| _ = ui.label(notice));
        }
        dialogs::prompt(context, session);
        Ok(())
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        // `egui` takes changes that were never painted for a mistake.
        self.textures.clear();
    }
}

/// A pane of dark glass at an edge of the window.
fn panel(context: &Context, name: &str, place: Align2, content: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(GLASS).corner_radius(8).inner_margin(10);
    let area =
        Area::new(egui::Id::new(name)).anchor(place, place.to_sign() * vec2(-MARGIN, -MARGIN));
    area.fade_in(false).show(context, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        frame.show(ui, content)
    });
}

/// One line of a table of two columns.
fn row(ui: &mut Ui, name: &str, value: impl Into<egui::WidgetText>) {
    ui.colored_label(FAINT, name);
    ui.label(value);
    ui.end_row();
}

fn table(ui: &mut Ui, name: &str, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new(name).spacing([14.0, 3.0]).min_row_height(6.0).show(ui, rows);
}

fn color32(color: Color) -> Color32 {
    let [red, green, blue] = color.to_srgb();
    Color32::from_rgb(red, green, blue)
}
