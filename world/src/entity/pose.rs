//! Baking a pose to voxels, by rigid skinning.
//!
//! Each bone's voxels are turned as one solid, and sampled at the centres of the new cells, which
//! leaves no hole in it. That alone would open the joints, and could cut a thin limb. So wherever two
//! voxels were neighbours, cells are first laid all the way from the one to the other.

use glam::{DAffine3, DQuat, DVec3, I64Vec3};
use hashbrown::HashMap;

use super::clip::Pose;
use super::model::{Model, role_of};
use super::rig::{Rig, cells_of};
use crate::error::{Error, Result};
use crate::palette::Role;

impl Rig {
    /// The model in a pose, as blocks, with no crack at any joint. The anchor stays where it was.
    pub fn bake(&self, model: &Model, pose: &Pose) -> Result<Model> {
        let motions = self.motions(pose)?;
        let mut skin = self.skin.reader();
        let mut bone_of =
            |cell| Ok::<_, Error>(usize::from(role_of(skin.get(cell)?).0.saturating_sub(1)));
        let cells = cells_of(model)?;
        let bones: HashMap<_, _> =
            cells.iter().map(|&(cell, _)| Ok((cell, bone_of(cell)?))).collect::<Result<_>>()?;
        let inverses: Vec<_> = motions.iter().map(DAffine3::inverse).collect();

        let mut solid = Vec::new();
        let mut filler = Vec::new();
        for &(cell, role) in &cells {
            let bone = bones[&cell];
            let center = cell.as_dvec3() + 0.5;
            let moved = motions[bone].transform_point3(center);
            // A turned cube holds the centres of at most two cells along each axis.
            for near in corners().map(|corner| cell_of(moved - 0.5 + corner)) {
                if cell_of(inverses[bone].transform_point3(near.as_dvec3() + 0.5)) == cell {
                    solid.push((near, role));
                    filler.extend(path(moved, near.as_dvec3() + 0.5).map(|cell| (cell, role)));
                }
            }
            filler.push((cell_of(moved), role));
            for step in I64Vec3::AXES {
                let Some(&other) = bones.get(&(cell + step)) else { continue };
                let mut join = |from: DVec3| {
                    let to = motions[other].transform_point3(from + step.as_dvec3());
                    filler.extend(
                        path(motions[bone].transform_point3(from), to).map(|cell| (cell, role)),
                    );
                };
                join(center);
                // Between two bones the paths fan out, so it takes more of them to leave no hole.
                corners()
                    .filter(|_| other != bone)
                    .for_each(|corner| join(center + (corner - 0.5) * 0.6));
            }
        }
        Model::sketch(model.roles(), |sketch| {
            filler
                .into_iter()
                .chain(solid)
                .try_for_each(|(cell, role)| sketch.set(cell, Role(role)))
        })
    }

    /// Where each bone takes the points that it carries.
    fn motions(&self, pose: &Pose) -> Result<Vec<DAffine3>> {
        let mut turns = vec![DQuat::IDENTITY; self.bones().len()];
        for &(bone, turn) in &pose.rotations {
            let slot = turns.get_mut(bone).filter(|_| turn.length().is_normal());
            let invalid = || Error::InvalidRig(format!("it cannot turn bone {bone} by {turn}"));
            *slot.ok_or_else(invalid)? = turn.normalize();
        }
        let mut motions = Vec::<DAffine3>::new();
        for (bone, turn) in self.bones().iter().zip(turns) {
            let carrier = bone
                .parent
                .map_or(DAffine3::from_translation(pose.root_offset), |parent| motions[parent]);
            let motion =
                carrier * DAffine3::from_rotation_translation(turn, bone.head - turn * bone.head);
            if !motion.translation.abs().cmple(DVec3::splat(Model::MAX_SIDE as f64)).all() {
                return Err(Error::InvalidRig(format!(
                    "the pose takes the bone {:?} too far away",
                    bone.name
                )));
            }
            motions.push(motion);
        }
        Ok(motions)
    }
}

fn cell_of(point: DVec3) -> I64Vec3 {
    point.floor().as_i64vec3()
}

fn corners() -> impl Iterator<Item = DVec3> {
    (0..8).map(|corner| (I64Vec3::new(corner, corner >> 1, corner >> 2) & 1i64).as_dvec3())
}

/// The cells that a line passes through, each sharing a face with the last.
fn path(from: DVec3, to: DVec3) -> impl Iterator<Item = I64Vec3> {
    let end = cell_of(to);
    std::iter::successors(Some(cell_of(from)), move |&cell| {
        let step = (end - cell).signum();
        let walls = (cell + step.max(I64Vec3::ZERO)).as_dvec3();
        let times =
            DVec3::select(step.cmpeq(I64Vec3::ZERO), DVec3::INFINITY, (walls - from) / (to - from));
        (cell != end).then(|| cell + step * I64Vec3::AXES[times.min_position()])
    })
}
