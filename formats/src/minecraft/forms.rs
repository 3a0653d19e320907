//! The shape and the stance that stand for a block state, and the way back from a stance that has changed.
//!
//! A form follows from a block's name and properties alone, so a modded stair is a stair too. Budwood has
//! nothing thinner than a slab, so that stands for doors, panes and carpets.

use std::collections::BTreeMap;

use budwood_world::{BlockShape, Side, Stance};
use glam::IVec3;

use super::state::BlockState;

/// Minecraft's names for the sides, in the order of [`Side::ALL`].
const SIDES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];
const AXES: [&str; 3] = ["x", "y", "z"];

/// Blocks that lie on the floor, and those that are about half a block high.
const LOW: &str = "carpet pressure_plate rail snow redstone_wire repeater comparator daylight_detector \
    lily_pad pink_petals wildflowers leaf_litter frogspawn tripwire bed cake campfire stonecutter \
    sculk_sensor sculk_shrieker enchanting_table";
/// Blocks that are flat against whatever holds them.
const FLAT: &str = "ladder wall_sign wall_banner wall_fan vine glow_lichen sculk_vein resin_clump button \
    tripwire_hook shelf";
const THIN: &str = "torch chain rod bamboo pointed_dripstone candle lever flower_pot brewing_stand sign \
    banner cocoa bell chorus_plant sea_pickle";

pub(super) struct Form {
    pub(super) shape: BlockShape,
    pub(super) stance: Stance,
    /// The stance of a second pole in the cell, which is a fence's rail.
    pub(super) rail: Option<Stance>,
}

impl Form {
    pub(super) fn of(state: &BlockState) -> Self {
        let is = |key, value| state.get(key) == Some(value);
        let facing = state.get("facing").and_then(side_named);
        let ahead = facing.unwrap_or(Side::Back);
        let up = if is("half", "top") || is("type", "top") { Side::Bottom } else { Side::Top };
        let along_axis =
            AXES.iter().position(|&axis| is("axis", axis)).map(|axis| Side::ALL[2 * axis + 1]);
        let is_lantern = state.ends_in("lantern") && !state.has_any("sea jack");

        let (shape, top) = match () {
            () if state.ends_in("stairs") => return Self::stair(state, ahead, up),
            () if state.ends_in("fence fence_gate bars") => return Self::fence(state, facing),
            () if state.ends_in("pane wall") => Self::panel(state),
            () if state.ends_in("slab") && !is("type", "double") => (BlockShape::Slab, up),
            () if state.ends_in("trapdoor") => {
                (BlockShape::Slab, if is("open", "true") { ahead } else { up })
            }
            () if state.ends_in("door") && is("open", "true") => {
                let left = left_of(ahead);
                (BlockShape::Slab, if is("hinge", "right") { left } else { left.opposite() })
            }
            () if state.ends_in("door") => (BlockShape::Slab, ahead),
            () if state.ends_in(FLAT) => (BlockShape::Slab, held_by(state, facing).opposite()),
            () if state.ends_in(LOW) && !state.has_any("powder") && !is("layers", "8") => {
                (BlockShape::Slab, Side::Top)
            }
            () if state.ends_in("rod") => (BlockShape::Pole, facing.unwrap_or(Side::Top)),
            () if state.ends_in(THIN) || is_lantern || state.has_any("potted") => {
                (BlockShape::Pole, along_axis.unwrap_or(Side::Top))
            }
            // A portal's axis lies in its plane.
            () => (
                BlockShape::Cube,
                along_axis.filter(|_| !state.has_any("portal")).unwrap_or(Side::Top),
            ),
        };
        Self { shape, stance: tipped(top), rail: None }
    }

    /// A stair rises towards the side that it faces, and a corner towards one beside that too.
    fn stair(state: &BlockState, ahead: Side, up: Side) -> Self {
        let (corner, hand) =
            state.get("shape").and_then(|it| it.split_once('_')).unwrap_or(("", "left"));
        let shape = match corner {
            "inner" => BlockShape::StairInner,
            "outer" => BlockShape::StairOuter,
            _ => BlockShape::Stair,
        };
        let left = if hand == "left" { left_of(ahead) } else { left_of(ahead).opposite() };
        Self {
            shape,
            stance: stance_with(&[(Side::Top, up), (Side::Back, ahead), (Side::Left, left)]),
            rail: None,
        }
    }

    /// A post, with a rail along the axis on which it has more neighbours. A gate is a rail alone.
    fn fence(state: &BlockState, facing: Option<Side>) -> Self {
        let pole = |top| Self { shape: BlockShape::Pole, stance: tipped(top), rail: None };
        if state.ends_in("gate") {
            let ahead = facing.unwrap_or(Side::Back);
            return pole(if state.get("open") == Some("true") { ahead } else { left_of(ahead) });
        }
        let [along_x, along_z] = connections(state);
        let rail = if along_x >= along_z { Side::Right } else { Side::Front };
        Self { rail: (along_x + along_z > 0).then(|| tipped(rail)), ..pole(Side::Top) }
    }

    /// A pane or a wall stands on edge where it runs one way, and fills a cell in which two ways meet.
    fn panel(state: &BlockState) -> (BlockShape, Side) {
        match connections(state) {
            [0, 0] => (BlockShape::Pole, Side::Top),
            [_, 0] => (BlockShape::Slab, Side::Front),
            [0, _] => (BlockShape::Slab, Side::Right),
            _ => (BlockShape::Cube, Side::Top),
        }
    }
}

/// The state of a block that was imported as `state`, and now has `stance`: as when a building is turned.
pub(super) fn turned(state: &BlockState, stance: Stance) -> BlockState {
    let imported = Form::of(state).stance;
    if stance == imported {
        return state.clone();
    }
    let carry = |side: Side| {
        let own = Side::ALL.into_iter().find(|&own| imported.carry(own) == side);
        stance.carry(own.unwrap_or(side))
    };
    // The game has no stair on its side, so a name changes only among the upright sides or the level ones.
    let rename = |name| {
        let to = side_named(name).map(|from| [from, carry(from)]);
        to.filter(|[from, to]| (from.axis() == 1) == (to.axis() == 1))
            .map_or(name, |[_, to]| SIDES[to as usize])
    };
    let is_upside_down = carry(Side::Top) == Side::Bottom;
    let is_mirrored =
        carry(Side::Back).axis() != 1 && left_of(carry(Side::Back)) == carry(Side::Right);
    let is_level = carry(Side::Top).axis() == 1;

    let mut properties = BTreeMap::from_iter(defaults(state));
    properties.extend(state.properties());
    let turn = |(key, value)| {
        let value = match (key, value) {
            ("facing", _) if is_level => rename(value),
            ("axis", _) => AXES
                .iter()
                .position(|&it| it == value)
                .map_or(value, |axis| AXES[carry(Side::ALL[2 * axis]).axis()]),
            ("half" | "type", _) if is_upside_down => swapped(value, &[["top", "bottom"]]),
            ("shape" | "hinge" | "type", _) if is_mirrored => swapped(value, HANDS),
            _ => value,
        };
        // A wall's `up` says whether it has a post, and names no side.
        (if is_level && key != "up" && key != "down" { rename(key) } else { key }, value)
    };
    state.with(properties.into_iter().map(turn).collect())
}

const HANDS: &[[&str; 2]] =
    &[["left", "right"], ["inner_left", "inner_right"], ["outer_left", "outer_right"]];

/// The properties that a state may leave out, and that turning it changes.
fn defaults(state: &BlockState) -> Vec<(&'static str, &'static str)> {
    match () {
        () if state.ends_in("stairs") => vec![("facing", "north"), ("half", "bottom")],
        () if state.ends_in("slab") => vec![("type", "bottom")],
        () if state.ends_in("log wood") => vec![("axis", "y")],
        () => Vec::new(),
    }
}

fn swapped<'a>(value: &'a str, pairs: &[[&'a str; 2]]) -> &'a str {
    let other =
        |&[a, b]: &[&'a str; 2]| if value == a { Some(b) } else { (value == b).then_some(a) };
    pairs.iter().find_map(other).unwrap_or(value)
}

fn side_named(name: &str) -> Option<Side> {
    SIDES.iter().position(|&it| it == name).map(|place| Side::ALL[place])
}

/// The side to the left of someone who faces `ahead`.
fn left_of(ahead: Side) -> Side {
    let IVec3 { x, z, .. } = ahead.step();
    Side::towards([z, 0, -x])
}

fn is_joined(state: &BlockState, side: Side) -> bool {
    state.get(SIDES[side as usize]).is_some_and(|value| value != "false" && value != "none")
}

/// How many neighbours it is joined to along x, and along z.
fn connections(state: &BlockState) -> [usize; 2] {
    [[Side::Left, Side::Right], [Side::Back, Side::Front]]
        .map(|sides| sides.into_iter().filter(|&side| is_joined(state, side)).count())
}

/// The side on which a flat block is held.
fn held_by(state: &BlockState, facing: Option<Side>) -> Side {
    match state.get("face") {
        Some("floor") => Side::Bottom,
        Some("ceiling") => Side::Top,
        _ => (facing.map(Side::opposite))
            .or_else(|| Side::ALL.into_iter().find(|&side| is_joined(state, side)))
            .unwrap_or(Side::Front),
    }
}

/// The stance whose top faces a side. On a wall, the top's tile is the right way up.
fn tipped(top: Side) -> Stance {
    match top {
        Side::Top => Stance::UPRIGHT,
        Side::Bottom => stance_with(&[(Side::Top, top)]),
        _ => stance_with(&[(Side::Top, top), (Side::Back, Side::Top)]),
    }
}

/// The first stance that carries each of a block's own sides to the one beside it.
fn stance_with(wanted: &[(Side, Side)]) -> Stance {
    let fits = |stance: &Stance| wanted.iter().all(|&(own, side)| stance.carry(own) == side);
    Stance::all().find(fits).unwrap_or_default()
}
