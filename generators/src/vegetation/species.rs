//! The kinds of plant, and their roles.

use super::broadleaf::{self, Habit};
use super::drawing::Drawing;
use super::{conifer, undergrowth};
use crate::landscape::paint::{RoleColor, role_defs};
use budwood_world::Entity;
use budwood_world::Random;
use budwood_world::RoleDef;
use budwood_world::noise::hash;
use budwood_world::{Error, Result};

/// A generator of one kind of plant, or of rocks.
///
/// Each model is one piece, joined by faces, and is anchored at the middle of its base. The same seed
/// and height give the same voxels on every platform. A taller plant has more branches and leaves, not
/// only larger ones.
///
/// ```
/// use budwood_generators::Species;
///
/// let oak = Species::Broadleaf.grow(7, 48)?;
/// assert_eq!((oak.kind.as_str(), oak.model.size().y), ("tree.broadleaf", 48));
/// assert_eq!(oak.model.get(oak.model.anchor())?, oak.model.role("bark.dark"));
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Species {
    /// An oak: a stout trunk that forks into a wide, lobed crown.
    Broadleaf,
    /// A slender white trunk in a tall, narrow crown.
    Birch,
    /// A spruce: whorls of drooping boughs that narrow to a tip.
    Conifer,
    /// A long, bare trunk under flat pads of needles.
    Pine,
    /// A low mound of leaves on many stems.
    Bush,
    /// A tuft of blades.
    Grass,
    /// A few stalks in bloom.
    Flowers,
    /// A boulder, often with moss.
    Rock,
}

impl Species {
    /// Every species.
    pub const ALL: &[Self] = &[
        Self::Broadleaf,
        Self::Birch,
        Self::Conifer,
        Self::Pine,
        Self::Bush,
        Self::Grass,
        Self::Flowers,
        Self::Rock,
    ];

    /// The greatest height, in voxels: 2,048 for a tree, and 256 for the rest.
    pub fn max_height(self) -> u32 {
        match self {
            Self::Broadleaf | Self::Birch | Self::Conifer | Self::Pine => 2048,
            Self::Bush | Self::Grass | Self::Flowers | Self::Rock => 256,
        }
    }

    /// The [kind](Entity::kind) of its entities, such as `tree.broadleaf`.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Broadleaf => "tree.broadleaf",
            Self::Birch => "tree.birch",
            Self::Conifer => "tree.conifer",
            Self::Pine => "tree.pine",
            Self::Bush => "bush",
            Self::Grass => "grass",
            Self::Flowers => "flowers",
            Self::Rock => "rock",
        }
    }

    /// The roles of all its models.
    pub fn roles(self) -> Vec<RoleDef> {
        role_defs(self.paints())
    }

    /// Grows one that is `height` voxels tall, from 2 to [`Species::max_height`].
    pub fn grow(self, seed: u64, height: u32) -> Result<Entity> {
        let kind = self.kind();
        let limit = self.max_height();
        if !(2..=limit).contains(&height) {
            let problem = format!("a {kind} is from 2 to {limit} voxels tall, not {height}");
            return Err(Error::InvalidModel(problem));
        }
        let model = self.draw(seed, height).model(&self.roles())?;
        let mut entity = Entity::new(format!("{kind}.{seed}.{height}"), kind, model);
        entity.metadata.insert("seed".into(), seed.to_string());
        Ok(entity)
    }

    pub(super) fn draw(self, seed: u64, height: u32) -> Drawing {
        let mut drawing = Drawing::new(height);
        let random = &mut Random::new(hash(seed, self as i64, 0));
        match self {
            Self::Broadleaf => broadleaf::draw(&mut drawing, &Habit::OAK, random),
            Self::Birch => broadleaf::draw(&mut drawing, &Habit::BIRCH, random),
            Self::Pine => broadleaf::draw(&mut drawing, &Habit::PINE, random),
            Self::Bush => broadleaf::draw(&mut drawing, &Habit::BUSH, random),
            Self::Conifer => conifer::draw(&mut drawing, random),
            Self::Grass => undergrowth::tuft(&mut drawing, 0.0, random),
            Self::Flowers => undergrowth::tuft(&mut drawing, 0.8, random),
            Self::Rock => undergrowth::boulder(&mut drawing, random),
        }
        drawing
    }

    /// Its last three roles are those that change with the season.
    pub(super) fn paints(self) -> Vec<RoleColor> {
        const WOODY: &[&str] = &["bark.dark", "bark.light", "leaf.dark", "leaf.mid", "leaf.light"];
        const TUFT: &[&str] = &["blade.dark", "blade.mid", "blade.light"];
        const POSY: &[&str] =
            &["blade.dark", "blade.mid", "blade.light", "bloom.dark", "bloom.mid", "bloom.light"];
        const STONE: &[&str] = &["moss", "stone.dark", "stone.mid", "stone.light"];
        let (ids, colors): (_, &[u32]) = match self {
            Self::Broadleaf => (WOODY, &[0x54402e, 0x6b543c, 0x39702e, 0x4a8533, 0x63993a]),
            Self::Birch => (WOODY, &[0x4a4540, 0xe2ded0, 0x62973a, 0x7aab42, 0x97bd50]),
            Self::Conifer => (WOODY, &[0x47362a, 0x5a4432, 0x234c36, 0x2c5c3c, 0x3b6e44]),
            Self::Pine => (WOODY, &[0x60432f, 0x9a6540, 0x2f5a38, 0x3d6b3c, 0x527d44]),
            Self::Bush => (WOODY, &[0x54402e, 0x6b543c, 0x3c7034, 0x4c8338, 0x659641]),
            Self::Grass => (TUFT, &[0x62953c, 0x76a544, 0x92b552]),
            Self::Flowers => (POSY, &[0x62953c, 0x6a9c3e, 0x76a544, 0xe8c53a, 0xf2dc6a, 0xf6f2e4]),
            Self::Rock => (STONE, &[0x62853f, 0x7a7772, 0x8c8881, 0x9f9a90]),
        };
        ids.iter().copied().zip(colors.iter().copied()).collect()
    }
}
