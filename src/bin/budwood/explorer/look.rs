//! What the window shows of a world: its scene with the player's torch, and the floor under a file.

use budwood::world::render::{Camera, Options, Relief, Stage, Staging};
use budwood::world::{Color, Light, Scene, World};

use super::eye::Eye;
use crate::failure::Result;

/// The torch is as bright as noon at this distance, and hardly gets brighter within the second, in metres.
const TORCH_REACH: (f64, f64) = (3.2, 2.5);
/// It is held this far to the right of the eye and below it, in metres: within the player's body.
const TORCH_ASIDE: f64 = 0.15;
const TORCH_COLOR: [u8; 3] = [0xff, 0xd2, 0x9c];

#[derive(Default)]
pub(super) struct Look {
    pub(super) has_torch: bool,
    pub(super) eye: Eye,
    staging: Staging,
    /// The camera that the window opened with, if that framed the world.
    framed_by: Option<Camera>,
    /// The stage, and the count of edits at which it was made.
    stage: Option<(Stage, u64)>,
}

impl Look {
    /// For a world that is shown as it is.
    pub(super) fn plain(relief: Option<Relief>) -> Self {
        Self { staging: Staging { relief, ..Staging::default() }, ..Self::default() }
    }

    /// For a world that `frame` is to point the camera at, as `render` would. Gives that camera too.
    pub(super) fn framed(
        world: &mut World,
        relief: Option<Relief>,
        frame: impl FnOnce(&Scene) -> budwood::world::Result<Camera>,
    ) -> Result<(Self, Camera)> {
        let staging = Staging { clip: None, has_floor: true, relief }.without_base(world)?;
        let stage = staging.stage(world)?;
        let camera = frame(&stage.subject)?;
        Ok((
            Self { staging, framed_by: Some(camera), stage: Some((stage, 0)), ..Self::default() },
            camera,
        ))
    }

    /// Keeps up with a world that has had so many edits. The floor is not there to walk on, so it
    /// shows only in orbit.
    pub(super) fn follow(&mut self, world: &mut World, edits: u64, is_orbiting: bool) -> Result {
        self.stage.take_if(|(_, made_at)| *made_at != edits || !is_orbiting);
        if self.stage.is_none() && is_orbiting && self.framed_by.is_some() {
            self.stage = Some((self.staging.stage(world)?, edits));
        }
        Ok(())
    }

    /// Adds the relief, the sun and the haze that go with the scene.
    pub(super) fn light(&self, camera: &Camera, options: &mut Options) -> Result {
        options.relief = self.staging.relief;
        self.framed_by.iter().for_each(|first| options.set_sun_beside(first));
        Ok(self
            .stage
            .iter()
            .try_for_each(|(stage, _)| stage.on_floor(*camera, options).map(drop))?)
    }

    pub(super) fn scene(&self, world: &World, camera: &Camera) -> Result<Scene> {
        let on_floor =
            self.stage.as_ref().map(|(stage, _)| stage.on_floor(*camera, &mut Options::default()));
        let mut scene =
            on_floor.transpose()?.flatten().map_or_else(|| world.scene(), |(it, _)| it.clone());
        scene.lights.extend(self.has_torch.then(|| torch(camera, world.voxels_per_metre())));
        Ok(scene)
    }
}

fn torch(camera: &Camera, metre: f64) -> Light {
    let [reach, radius] = [TORCH_REACH.0, TORCH_REACH.1].map(|it| (it * metre) as f32);
    let position = camera.eye() + (camera.right() - camera.up()) * (TORCH_ASIDE * metre);
    let mut torch =
        Light::point(position, Color::from_srgb(TORCH_COLOR), reach * reach + radius * radius);
    torch.radius = radius;
    torch
}
