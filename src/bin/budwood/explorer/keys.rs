//! What each key does.

use winit::keyboard::KeyCode;

use super::tools::Tool;

/// Something that the user asks for once, by a key, a click or the HUD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Dig,
    Build,
    PickMaterial,
    Take(Tool),
    /// Steps through the sizes of the brush.
    Resize(i32),
    /// Steps through the materials, or the models.
    Choose(i32),
    Turn,
    Undo,
    Redo,
    Save,
    Quit,
    FlyOrWalk,
    Torch,
    Orbit,
    GoTo,
    ShiftHour(f64),
    NextDebugView,
    Toggle(Panel),
    ToggleHud,
    Screenshot,
    Fullscreen,
}

/// What the side of the HUD can show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Panel {
    Help,
    Settings,
    Map,
    Layers,
    Blocks,
}

/// The keys and what they do, for the HUD. An empty row parts two groups.
pub(super) const HELP: &[[&str; 2]] = &[
    ["Click, Esc", "take, free the mouse"],
    ["W A S D, arrows", "move, turn"],
    ["Space, C", "up or jump, down"],
    ["Shift, wheel", "faster, speed or zoom"],
    ["F, O, G", "fly or walk, orbit, go to"],
    ["", ""],
    ["Left click or Q", "dig"],
    ["Right click or E", "build"],
    ["Middle click or I", "pick a material"],
    ["1 2 3 4 5", "block, smooth, paint, model, soften"],
    ["6", "blast: what is cut loose falls"],
    ["[ ]   , .   R", "size, choose, turn"],
    ["Ctrl+Z, Ctrl+Y", "undo, redo"],
    ["Ctrl+S, Ctrl+Q", "save, quit"],
    ["", ""],
    ["B, L, M", "blocks, layers, map"],
    ["P, T, H", "settings, time of day, torch"],
    ["F1, F2, F3", "help, screenshot, debug"],
    ["F4, F11", "hide all, full screen"],
];

/// What a key does by itself. It is known by its place, as on a QWERTY keyboard.
pub(super) fn plain(key: KeyCode, is_shifted: bool) -> Option<Action> {
    Some(match key {
        KeyCode::KeyQ => Action::Dig,
        KeyCode::KeyE => Action::Build,
        KeyCode::KeyI => Action::PickMaterial,
        KeyCode::Digit1 => Action::Take(Tool::Block),
        KeyCode::Digit2 => Action::Take(Tool::Smooth),
        KeyCode::Digit3 => Action::Take(Tool::Paint),
        KeyCode::Digit4 => Action::Take(Tool::Model),
        KeyCode::Digit5 => Action::Take(Tool::Soften),
        KeyCode::Digit6 => Action::Take(Tool::Blast),
        KeyCode::BracketLeft => Action::Resize(-1),
        KeyCode::BracketRight => Action::Resize(1),
        KeyCode::Comma => Action::Choose(-1),
        KeyCode::Period => Action::Choose(1),
        KeyCode::KeyR => Action::Turn,
        KeyCode::KeyF => Action::FlyOrWalk,
        KeyCode::KeyH => Action::Torch,
        KeyCode::KeyO => Action::Orbit,
        KeyCode::KeyG => Action::GoTo,
        KeyCode::KeyT => Action::ShiftHour(if is_shifted { -0.25 } else { 0.25 }),
        KeyCode::KeyP => Action::Toggle(Panel::Settings),
        KeyCode::KeyM => Action::Toggle(Panel::Map),
        KeyCode::KeyL => Action::Toggle(Panel::Layers),
        KeyCode::KeyB => Action::Toggle(Panel::Blocks),
        KeyCode::F1 => Action::Toggle(Panel::Help),
        KeyCode::F2 => Action::Screenshot,
        KeyCode::F3 => Action::NextDebugView,
        KeyCode::F4 => Action::ToggleHud,
        KeyCode::F11 => Action::Fullscreen,
        _ => return None,
    })
}

/// What a key does with Ctrl or Command. It is known by its letter.
pub(super) fn command(letter: &str, is_shifted: bool) -> Option<Action> {
    Some(match letter.to_lowercase().as_str() {
        "z" if is_shifted => Action::Redo,
        "z" => Action::Undo,
        "y" => Action::Redo,
        "s" => Action::Save,
        "q" => Action::Quit,
        _ => return None,
    })
}

impl Action {
    /// Whether holding its key does it again and again.
    pub(super) fn repeats(self) -> bool {
        use Action::*;
        matches!(self, Dig | Build | Resize(_) | Choose(_) | Undo | Redo | ShiftHour(_))
    }
}
