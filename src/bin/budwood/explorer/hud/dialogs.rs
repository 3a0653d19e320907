//! The key help, the loading view and the prompts.

use egui::{Align2, Color32, Context, FontId, Id, LayerId, Modal, ProgressBar, RichText, Ui};

use super::style::{AMBER, FAINT, panel, row, table};
use crate::explorer::keys::HELP;
use crate::explorer::prompt::{Answer, Prompt};
use crate::explorer::session::Session;
use crate::terminal;

const DIMMING: Color32 = Color32::from_black_alpha(120);

pub(super) fn help(ui: &mut Ui) {
    table(ui, "help", |ui| {
        for &[keys, effect] in HELP {
            if keys.is_empty() { ui.end_row() } else { row(ui, keys, effect) }
        }
    });
}

/// The world takes shape behind a veil.
pub(super) fn loading(context: &Context, share: f32) {
    context.layer_painter(LayerId::background()).rect_filled(context.content_rect(), 0, DIMMING);
    panel(context, "loading", Align2::CENTER_CENTER, |ui| {
        ui.label(RichText::new("Budwood").size(28.0));
        ui.colored_label(FAINT, "Growing the ground nearby");
        ui.add(ProgressBar::new(share).desired_width(240.0).desired_height(6.0));
    });
}

/// Says why there is only sky. It is painted, so that it takes no clicks.
pub(super) fn compiling(context: &Context) {
    let middle = context.content_rect().center();
    let font = FontId::proportional(18.0);
    let painter = context.layer_painter(LayerId::background());
    painter.rect_filled(context.content_rect(), 0, DIMMING);
    painter.text(middle, Align2::CENTER_CENTER, "Compiling shaders", font, Color32::WHITE);
}

pub(super) fn prompt(context: &Context, session: &mut Session) {
    let Some(prompt) = &session.prompt else { return };
    let modal = Modal::new(Id::new("prompt")).show(context, |ui| {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing.y = 8.0;
        let choices: &[_] = match prompt {
            Prompt::GoTo { line, problem } => {
                ui.heading("Go to");
                ui.colored_label(FAINT, "Type X,Y,Z, or X,Z to arrive above the ground.");
                ui.label(RichText::new(format!("{line}_")).monospace().size(16.0));
                problem.iter().for_each(|problem| _ = ui.colored_label(AMBER, problem));
                &[("Go (Enter)", Answer::Yes), ("Stay (Esc)", Answer::Cancel)]
            }
            Prompt::Unsaved => {
                ui.heading("Save your edits?");
                let name = terminal::escape(&session.saver.name(&session.world));
                ui.colored_label(FAINT, format!("{name} has changes that are not saved."));
                &[
                    ("Save and quit (Enter)", Answer::Yes),
                    ("Discard (Delete)", Answer::Discard),
                    ("Stay (Esc)", Answer::Cancel),
                ]
            }
            Prompt::Recover(offer) => {
                ui.heading("Restore your edits?");
                let age = offer.age();
                ui.colored_label(
                    FAINT,
                    format!("Edits to this world were left unsaved {age} ago."),
                );
                if offer.has_world_changed {
                    ui.colored_label(AMBER, "The world has changed since. They will go on top.");
                }
                &[
                    ("Restore (Enter)", Answer::Yes),
                    ("Discard (Delete)", Answer::Discard),
                    ("Keep for later (Esc)", Answer::Cancel),
                ]
            }
        };
        let clicked = |ui: &mut Ui| {
            choices.iter().fold(None, |it, &(name, answer)| {
                ui.button(name).clicked().then_some(answer).or(it)
            })
        };
        ui.horizontal(clicked).inner
    });
    modal.inner.into_iter().for_each(|answer| session.answer(answer));
}
