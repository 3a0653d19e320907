//! Turns the keyboard and the mouse into actions and steering.

use std::collections::HashSet;
use std::mem;
use std::time::{Duration, Instant};

use budwood::glam::{DVec2, DVec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta};
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};
use winit::window::{CursorGrabMode, Window};

use super::keys::{self, Action};
use super::player::Controls;

/// Radians for each pixel that the mouse moves, and for each second that an arrow is held.
const MOUSE_TURN: f64 = 0.0025;
const KEY_TURN: f64 = 1.6;
/// A held button acts again after this long.
const REPEAT_DELAY: Duration = Duration::from_millis(350);
/// From then on it acts this often.
const REPEAT_PERIOD: Duration = Duration::from_millis(120);

#[derive(Default)]
pub(super) struct Input {
    pub(super) modifiers: ModifiersState,
    /// Where the pointer is, in pixels.
    pointer: Option<DVec2>,
    held: HashSet<KeyCode>,
    /// The button that drags an orbit.
    dragging: Option<MouseButton>,
    /// What the held button does, and when it next does so.
    repeating: Option<(Action, Instant)>,
    /// Whether the mouse steers, and shows no pointer.
    is_captured: bool,
    /// What has gathered since the last frame.
    pending: Controls,
}

impl Input {
    pub(super) fn is_captured(&self) -> bool {
        self.is_captured
    }

    /// Where the pointer is, unless the mouse steers.
    pub(super) fn pointer(&self) -> Option<DVec2> {
        self.pointer.filter(|_| !self.is_captured)
    }

    pub(super) fn capture(&mut self, window: &Window, on: bool) {
        if on == self.is_captured {
            return;
        }
        // Each platform has one of the two ways. With neither, the mouse steers all the same.
        let [mode, other] = if on {
            [CursorGrabMode::Locked, CursorGrabMode::Confined]
        } else {
            [CursorGrabMode::None; 2]
        };
        _ = window.set_cursor_grab(mode).or_else(|_| window.set_cursor_grab(other));
        window.set_cursor_visible(!on);
        self.is_captured = on;
        self.repeating = None;
    }

    /// Forgets all that is held, since its release will go elsewhere.
    pub(super) fn release_all(&mut self) {
        self.held.clear();
        self.dragging = None;
        self.repeating = None;
    }

    pub(super) fn key(&mut self, event: &KeyEvent) -> Option<Action> {
        let PhysicalKey::Code(code) = event.physical_key else { return None };
        if !event.state.is_pressed() {
            self.held.remove(&code);
            return None;
        }
        let is_shifted = self.modifiers.shift_key();
        let action = if self.modifiers.control_key() || self.modifiers.super_key() {
            let Key::Character(letter) = &event.logical_key else { return None };
            keys::command(letter, is_shifted)
        } else {
            self.held.insert(code);
            keys::plain(code, is_shifted)
        };
        action.filter(|action| !event.repeat || action.repeats())
    }

    /// In an orbit a button drags. Elsewhere the first click takes the mouse, and later ones act.
    pub(super) fn press(
        &mut self,
        window: &Window,
        button: MouseButton,
        is_orbiting: bool,
    ) -> Option<Action> {
        if is_orbiting {
            self.dragging = Some(button);
            return None;
        }
        if !self.is_captured {
            self.capture(window, true);
            return None;
        }
        let action = match button {
            MouseButton::Left => Action::Dig,
            MouseButton::Right => Action::Build,
            MouseButton::Middle => Action::PickMaterial,
            _ => return None,
        };
        self.repeating = Some((action, Instant::now() + REPEAT_DELAY));
        Some(action)
    }

    pub(super) fn release(&mut self) {
        self.dragging = None;
        self.repeating = None;
    }

    /// What a held button does now.
    pub(super) fn repeat(&mut self) -> Option<Action> {
        let (action, due) = self.repeating.as_mut().filter(|(_, due)| *due <= Instant::now())?;
        *due = Instant::now() + REPEAT_PERIOD;
        Some(*action)
    }

    pub(super) fn point_at(&mut self, pointer: Option<DVec2>) {
        let last = mem::replace(&mut self.pointer, pointer);
        let Some(drag) = pointer.zip(last).map(|(now, last)| (now - last) * MOUSE_TURN) else {
            return;
        };
        match self.dragging {
            Some(MouseButton::Left) => self.pending.turn += 2.0 * drag,
            Some(_) => self.pending.pan += drag,
            None => {}
        }
    }

    /// Takes a motion of the mouse itself, which goes on at the edge of the screen.
    pub(super) fn steer(&mut self, motion: DVec2) {
        if self.is_captured {
            self.pending.turn += motion * MOUSE_TURN;
        }
    }

    pub(super) fn scroll(&mut self, delta: MouseScrollDelta) {
        self.pending.wheel += match delta {
            MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / 50.0,
        };
    }

    /// Whether something is held that may need a frame.
    pub(super) fn is_busy(&self) -> bool {
        !self.held.is_empty() || self.repeating.is_some()
    }

    /// The steering for a frame that is `seconds` long.
    pub(super) fn controls(&mut self, seconds: f64) -> Controls {
        use KeyCode::*;
        let axis = |less, more| {
            f64::from(self.held.contains(&more)) - f64::from(self.held.contains(&less))
        };
        let arrows = DVec2::new(axis(ArrowLeft, ArrowRight), axis(ArrowUp, ArrowDown));
        Controls {
            motion: DVec3::new(axis(KeyA, KeyD), axis(KeyC, Space), axis(KeyS, KeyW)),
            turn: self.pending.turn + arrows * KEY_TURN * seconds,
            is_fast: self.modifiers.shift_key(),
            ..mem::take(&mut self.pending)
        }
    }
}
