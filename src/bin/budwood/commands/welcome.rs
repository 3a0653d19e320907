//! `budwood`, with no subcommand.

use budwood::formats::save_picture;
use budwood::world::render::{Options, Vantage, View};
use budwood::world::{Terrain, World};

use crate::backend::{Backend, Painter};
use crate::explorer::{Display, SaveTarget, Session, SessionInputs, WindowSetup};
use crate::failure::Result;
use crate::terminal;

const PICTURE: &str = "budwood.png";
/// Enough to smooth edges, and few enough for a first picture on a machine with no GPU.
const SAMPLES: u32 = 4;
pub(super) const SEED: u64 = 3;

/// Explores the default world, or draws it where there is no display.
pub(crate) fn run() -> Result {
    let mut world = World::generated(Terrain::new(SEED))?;
    let mut options = Options::default();
    if let Ok(display) = Display::connect() {
        let setup = WindowSetup {
            size: options.size,
            backend: Backend::Auto,
            has_vsync: true,
            benchmark: None,
        };
        let save_target = SaveTarget::default();
        let vantage = Vantage::Default;
        let start = SessionInputs {
            world,
            save_target,
            vantage,
            view_distance: None,
            is_heightmap: false,
            models: Vec::new(),
        };
        return display.explore(Session::new(start, setup)?, setup, None);
    }
    options.samples = SAMPLES;
    let mut painter = Painter::new(Backend::Auto)?;
    let picture = painter.draw(&mut world, &View::default(), options)?;
    let report = painter.report();
    save_picture(&picture, PICTURE)?;
    terminal::print_lines([
        format!(
            "There is no display to explore on. Wrote {PICTURE}: a generated landscape, drawn on {}.",
            report.device
        ),
        "Run `budwood --help` to make, edit and draw worlds of your own.".to_owned(),
    ])
}
