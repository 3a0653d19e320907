//! The picture that holds a blockset's tiles.

use std::fmt;
use std::sync::{Arc, LazyLock};

use glam::{UVec2, Vec3, Vec4};

use super::color::Color;
use crate::error::{Error, Result};

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Color::from_srgb([byte as u8; 3]).linear().x));

/// A picture of square tiles, which are numbered in rows from the top left. It is cheap to clone.
#[derive(Clone)]
pub struct Atlas {
    tile_size: u32,
    size: UVec2,
    rgba: Arc<[[u8; 4]]>,
}

impl Atlas {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = 4096;
    /// The most pixels along a side of a tile.
    pub const MAX_TILE_SIZE: u32 = 512;

    /// Takes rows of sRGB and alpha, from the top. `tile_size` is a power of two that divides both sides.
    pub fn new(tile_size: u32, size: impl Into<UVec2>, rgba: Vec<[u8; 4]>) -> Result<Self> {
        let size = size.into();
        let pixels = Self::check_size(tile_size, size)?;
        if rgba.len() != pixels {
            let problem = format!("an atlas of {pixels} pixels was given {}", rgba.len());
            return Err(Error::InvalidBlockset(problem));
        }
        Ok(Self { tile_size, size, rgba: rgba.into() })
    }

    /// An atlas of at least `count` tiles, in a square or nearly. `paint` gives a tile's pixel.
    pub fn paint(
        tile_size: u32,
        count: u32,
        paint: impl Fn(u32, UVec2) -> [u8; 4],
    ) -> Result<Self> {
        let size = Self::layout(tile_size, count)?;
        let columns = size.x / tile_size;
        let pixel = |index: u32| {
            let at = UVec2::new(index % size.x, index / size.x);
            let tile = at.y / tile_size * columns + at.x / tile_size;
            if tile < count { paint(tile, at % tile_size) } else { [0; 4] }
        };
        Self::new(tile_size, size, (0..size.element_product()).map(pixel).collect())
    }

    /// The pixels along a side of a tile.
    pub fn tile_size(&self) -> u32 {
        self.tile_size
    }

    /// Its width and height, in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Its rows, from the top.
    pub fn rgba(&self) -> &[[u8; 4]] {
        &self.rgba
    }

    /// How many tiles it has room for.
    pub fn tiles(&self) -> u32 {
        (self.size / self.tile_size).element_product()
    }

    /// The top left pixel of a tile.
    pub fn corner_of(&self, tile: u32) -> UVec2 {
        let columns = self.size.x / self.tile_size;
        UVec2::new(tile % columns, tile / columns) * self.tile_size
    }

    /// One pixel of a tile.
    ///
    /// # Panics
    ///
    /// If that lies outside the atlas.
    pub fn pixel(&self, tile: u32, at: impl Into<UVec2>) -> [u8; 4] {
        let at = self.corner_of(tile) + at.into();
        self.rgba[(at.y * self.size.x + at.x) as usize]
    }

    /// A [pixel](Atlas::pixel) in linear colour, with alpha from 0 to 1.
    pub(crate) fn linear(&self, tile: u32, at: UVec2) -> Vec4 {
        let [rgb @ .., alpha] = self.pixel(tile, at);
        Vec3::from(rgb.map(|byte| LINEAR[usize::from(byte)])).extend(f32::from(alpha) / 255.0)
    }

    /// The linear mean of 16 x 16 pixels that are spread over a tile.
    pub fn mean(&self, tile: u32) -> Vec3 {
        let place = |index: u32| UVec2::new(index % 16, index / 16) * self.tile_size / 16;
        (0..256).map(|index| self.linear(tile, place(index)).truncate()).sum::<Vec3>() / 256.0
    }

    /// The size in pixels that [`Atlas::paint`] gives `count` tiles, if an atlas may be that large.
    pub(super) fn layout(tile_size: u32, count: u32) -> Result<UVec2> {
        let columns = (f64::from(count.max(1)).sqrt().ceil() as u32).next_power_of_two();
        let tiles = UVec2::new(columns, count.max(1).div_ceil(columns));
        let size = tiles.saturating_mul(UVec2::splat(tile_size));
        Self::check_size(tile_size, size).map(|_| size)
    }

    /// The number of pixels.
    pub(crate) fn check_size(tile_size: u32, size: UVec2) -> Result<usize> {
        let UVec2 { x, y } = size;
        let problem = if !tile_size.is_power_of_two() || tile_size > Self::MAX_TILE_SIZE {
            format!("the tile size is {tile_size}, but must be a power of two up to 512")
        } else if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            format!("the atlas is {x} x {y}, but each side must be from 1 to 4096")
        } else if size % tile_size != UVec2::ZERO {
            format!("the atlas is {x} x {y}, which tiles of {tile_size} do not fill")
        } else {
            return Ok(size.element_product() as usize);
        };
        Err(Error::InvalidBlockset(problem))
    }
}

impl PartialEq for Atlas {
    fn eq(&self, other: &Self) -> bool {
        (self.tile_size, self.size) == (other.tile_size, other.size)
            && (Arc::ptr_eq(&self.rgba, &other.rgba) || self.rgba == other.rgba)
    }
}

impl fmt::Debug for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Atlas({} x {}, tiles of {})", self.size.x, self.size.y, self.tile_size)
    }
}
