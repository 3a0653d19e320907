//! The light, the quality and the debug views.

use budwood::world::render::{DebugView, Quality};
use egui::{Slider, Ui};

use super::style::{FAINT, table};
use crate::explorer::session::{Session, ViewSettings};

const SCALES: [(f64, &str); 4] = [(4.0, "¼"), (3.0, "1/3"), (2.0, "½"), (1.0, "Full")];

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let Session { settings, player, .. } = session;
    ui.spacing_mut().slider_width = 170.0;
    table(ui, "settings", |ui| {
        let mut hour = settings.hour.unwrap_or(ViewSettings::HOUR);
        let clock =
            |hour: f64, _| format!("{:02}:{:02}", hour as u32, (hour.fract() * 60.0) as u32);
        setting(ui, "Time of day", |ui| {
            if ui.add(Slider::new(&mut hour, 0.0..=24.0).custom_formatter(clock)).changed() {
                settings.hour = Some(hour);
            }
        });
        setting(ui, "Exposure", |ui| {
            _ = ui.add(Slider::new(&mut settings.exposure, -4.0..=4.0).suffix(" EV"))
        });
        setting(ui, "Eye", |ui| _ = ui.checkbox(&mut settings.adapts, "adapts to the dark"));
        setting(ui, "Field of view", |ui| {
            _ = ui.add(Slider::new(&mut settings.fov_degrees, 10.0..=110.0).integer().suffix("°"))
        });
        setting(ui, "Flying speed", |ui| {
            _ = ui.add(Slider::new(&mut player.speed, 0.5..=1e6).logarithmic(true))
        });
        setting(ui, "Quality", |ui| {
            ui.selectable_value(&mut settings.quality, None, "Auto");
            for &quality in Quality::ALL {
                ui.selectable_value(&mut settings.quality, Some(quality), format!("{quality:?}"));
            }
        });
        setting(ui, "Scale in motion", |ui| {
            ui.selectable_value(&mut settings.downscale, None, "Auto");
            for (downscale, name) in SCALES {
                ui.selectable_value(&mut settings.downscale, Some(downscale), name);
            }
        });
        setting(ui, "Debug view", |ui| {
            for &view in DebugView::ALL {
                ui.selectable_value(&mut settings.debug, view, format!("{view:?}"));
            }
        });
    });
}

fn setting(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui)) {
    ui.colored_label(FAINT, name);
    ui.horizontal(control);
    ui.end_row();
}
