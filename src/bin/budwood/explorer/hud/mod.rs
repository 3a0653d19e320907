//! What is drawn over the picture, in `egui`. It shows a session, and acts on it.

mod blocks;
mod dialogs;
mod layers;
mod map;
mod overlay;
mod settings;
mod stats;
mod style;
#[cfg(test)]
mod tests;
mod toolbar;

use egui::{Align2, ClippedPrimitive, Color32, Context, TexturesDelta, ViewportId};
use winit::event::WindowEvent;
use winit::window::Window;

use self::map::Map;
pub(super) use self::stats::StatsPanel;
use self::style::{TEXT, panel};
use super::keys::Panel;
use super::session::Session;
use crate::failure::Result;

/// Every device has textures this wide.
const TEXTURE_SIDE: usize = 4096;

pub(super) struct Hud {
    pub(super) drawing: PaintJob,
    state: egui_winit::State,
    map: Map,
}

/// What is to be painted.
#[derive(Default)]
pub(super) struct PaintJob {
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
            visuals.window_shadow = egui::Shadow::NONE;
            visuals.popup_shadow = egui::Shadow::NONE;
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
        Self { drawing: PaintJob::default(), state, map: Map::default() }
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
        stats: &StatsPanel,
    ) -> Result<bool> {
        let context = self.state.egui_ctx().clone();
        let input = self.state.take_egui_input(window);
        let mut result = Ok(());
        let output = context.run_ui(input, |ui| result = self.show(ui.ctx(), session, stats));
        self.state.handle_platform_output(window, output.platform_output);
        self.drawing.textures.append(output.textures_delta);
        self.drawing.primitives = context.tessellate(output.shapes, output.pixels_per_point);
        self.drawing.pixels_per_point = output.pixels_per_point;
        result.map(|()| output.viewport_output.values().any(|it| it.repaint_delay.is_zero()))
    }

    fn show(&mut self, context: &Context, session: &mut Session, stats: &StatsPanel) -> Result {
        // Or Space, which jumps, would also press the button that was last clicked.
        if !context.text_edit_focused() {
            context.memory_mut(|memory| {
                memory.focused().into_iter().for_each(|id| memory.surrender_focus(id))
            });
        }
        if let Some(share) = session.loading() {
            dialogs::loading(context, share);
        } else if session.has_hud {
            if stats.has_picture {
                overlay::show(context, session)?;
            } else {
                dialogs::compiling(context);
            }
            panel(context, "figures", Align2::LEFT_TOP, |ui| stats.show(ui, session));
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

impl Drop for PaintJob {
    fn drop(&mut self) {
        // `egui` takes changes that were never painted for a mistake.
        self.textures.clear();
    }
}
