//! A picture of one model alone.

use budwood_octree::Region;

use crate::cpu::draw;
use budwood_world::Model;
use budwood_world::Result;
use budwood_world::Scene;
use budwood_world::render::Picture;
use budwood_world::render::View;
use budwood_world::render::{Background, Options};

/// Draws a model in its roles' own colours, on a transparent background whatever the options say.
///
/// The default view frames it, as an orbit does. A view from a point is in the model's cells.
///
/// ```
/// use budwood_octree::Shape;
/// use budwood_world::{Color, Material, Model, Role, RoleDef, render};
///
/// let roles = [RoleDef::new("skin", "Skin", Material::new(Color::from_srgb([230, 120, 20])))];
/// let orange = Model::sketch(&roles, |sketch| sketch.fill(&Shape::sphere([0; 3], 9.0), Role(1)))?;
/// let mut options = render::Options::default();
/// options.size = [33, 33].into();
/// let sprite = budwood_render::sprite(&orange, &render::View::default(), &options)?;
/// let alpha = |x: usize, y: usize| sprite.rgba()[4 * (33 * y + x) + 3];
/// assert_eq!((alpha(0, 0), alpha(16, 16)), (0, 255));
/// # Ok::<(), budwood_world::Error>(())
/// ```
pub fn sprite(model: &Model, view: &View, options: &Options) -> Result<Picture> {
    let mut options = options.clone();
    options.background = Background::Transparent;
    let bounds = Region::clamped([0; 3], model.size().max([1; 3].into()));
    let camera = view.camera_around(bounds, options.size)?;
    draw(&Scene::new(model.snapshot().clone(), model.palette()), &camera, &options)
}
