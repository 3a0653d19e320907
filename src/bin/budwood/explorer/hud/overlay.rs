//! What is drawn in the world's perspective: the crosshair, the tool's outline, and sites' labels.

use budwood::glam::Vec2;
use budwood::octree::Point;
use egui::{Align2, Color32, Context, FontId, LayerId, Pos2, Stroke, pos2, vec2};

use super::style::{AMBER, PANEL_FILL};
use crate::explorer::outline::Projector;
use crate::explorer::player::Mode;
use crate::explorer::session::Session;
use crate::failure::Result;
use crate::terminal;

pub(super) fn show(context: &Context, session: &Session) -> Result {
    let painter = context.layer_painter(LayerId::background());
    let window = context.content_rect();
    let projector = Projector::new(session, Vec2::new(window.width(), window.height()))?;
    let place = |at: Vec2| pos2(at.x, at.y);
    let mut lines: Vec<[Pos2; 2]> =
        projector.outline(session)?.into_iter().map(|line| line.map(place)).collect();
    if !matches!(session.player.mode, Mode::Orbit(_)) {
        let arms = [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)];
        lines.extend(arms.map(|way| [4.0, 10.0].map(|far| window.center() + way * far)));
    }
    // Light on dark, to show against anything.
    for stroke in
        [Stroke::new(3.0, Color32::from_black_alpha(70)), Stroke::new(1.3, Color32::WHITE)]
    {
        lines.iter().for_each(|&line| _ = painter.line_segment(line, stroke));
    }
    for site in session.world.anchors() {
        let Some(at) = projector.project(Point::from(site.cell.center())) else { continue };
        let label = painter.layout_no_wrap(
            terminal::escape(&site.name()),
            FontId::proportional(15.0),
            AMBER,
        );
        let frame = Align2::CENTER_CENTER.anchor_size(place(at), label.size());
        painter.rect_filled(frame.expand(5.0), 5, PANEL_FILL);
        painter.galley(frame.min, label, AMBER);
    }
    Ok(())
}
