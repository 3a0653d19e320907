//! `budwood`, with no subcommand.

use budwood::formats::save_picture;
use budwood::world::render::{Options, View};
use budwood::world::{Terrain, World};

use crate::backend::Backend;
use crate::failure::Result;
use crate::terminal;

const PICTURE: &str = "budwood.png";
const SEED: u64 = 3;

/// Draws what `new --generator terrain --seed 3` and `render` would.
pub(crate) fn run() -> Result {
    let mut world = World::generated(Terrain::new(SEED))?;
    let (picture, report) = Backend::Auto.draw(&mut world, &View::default(), Options::default())?;
    save_picture(&picture, PICTURE)?;
    terminal::print_lines([
        format!("Wrote {PICTURE}: a generated landscape, drawn on {}.", report.device),
        "Run `budwood --help` to make, edit and draw worlds of your own.".to_owned(),
    ])
}
