//! An entity as bytes: a line of JSON, then the model's tree, then the rig's if there is one.

use std::collections::BTreeMap;

use budwood_octree::backend::{decode_tree, encode_tree};
use budwood_octree::{Store, Voxel};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::model::{palette_of, role_of, voxel_of};
use super::{Bone, Clip, Entity, Model, Rig, Track};
use crate::error::{Error, Result};
use crate::palette::RoleForm;

/// The line of JSON.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EntityHeader {
    id: String,
    kind: String,
    metadata: BTreeMap<String, String>,
    anchor: [i64; 3],
    roles: Vec<RoleForm>,
    /// The rig's bones, or none if there is no rig.
    bones: Vec<BoneForm>,
    clips: Vec<ClipForm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BoneForm {
    name: String,
    parent: Option<usize>,
    head: [f64; 3],
    tail: [f64; 3],
}

type Keyframes<const N: usize> = Vec<(f64, [f64; N])>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ClipForm {
    name: String,
    duration: f64,
    looped: bool,
    tracks: Vec<(usize, Keyframes<4>)>,
    root_offsets: Keyframes<3>,
}

impl Entity {
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let bone = |Bone { name, parent, head, tail }: &Bone| BoneForm {
            name: name.clone(),
            parent: *parent,
            head: head.to_array(),
            tail: tail.to_array(),
        };
        let clip = |clip: &Clip| ClipForm {
            name: clip.name.clone(),
            duration: clip.duration,
            looped: clip.is_looped,
            tracks: clip
                .tracks
                .iter()
                .map(|track| (track.bone, converted(&track.keys, |turn| turn.to_array())))
                .collect(),
            root_offsets: converted(&clip.root_offsets, |offset| offset.to_array()),
        };
        let header = EntityHeader {
            id: self.id.clone(),
            kind: self.kind.clone(),
            metadata: self.metadata.clone(),
            anchor: self.model.anchor().into(),
            roles: self.model.roles().iter().map(RoleForm::new).collect(),
            bones: self.rig.iter().flat_map(Rig::bones).map(bone).collect(),
            clips: self.clips.iter().map(clip).collect(),
        };
        let mut bytes = serde_json::to_vec(&header).map_err(unreadable)?;
        bytes.push(b'\n');
        encode_tree::<Error>(self.model.snapshot(), &mut bytes)?;
        self.rig.iter().try_for_each(|rig| encode_tree::<Error>(&rig.skin, &mut bytes))?;
        Ok(bytes)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let end = bytes
            .iter()
            .position(|&byte| byte == b'\n')
            .ok_or_else(|| unreadable("it has no tree"))?;
        let header: EntityHeader = serde_json::from_slice(&bytes[..end]).map_err(unreadable)?;
        let roles = header.roles.into_iter().map(RoleForm::role).collect::<Result<Vec<_>>>()?;
        let mut trees = &bytes[end + 1..];
        let mut store = Store::new();
        let voxels = decode_tree(&mut store, &mut trees)?;
        let palette = palette_of(&roles)?;
        let fits = |voxel: Voxel| voxel_of(&palette, role_of(voxel)).is_ok_and(|own| own == voxel);
        if voxels.background() != Voxel::AIR || !voxels.distinct_voxels()?.into_iter().all(fits) {
            return Err(unreadable("its voxels do not fit its roles"));
        }
        let model =
            Model::build(roles.into(), header.anchor.into(), |edit| Ok(edit.reset(&voxels)?))?;

        let bone = |form: BoneForm| Bone::new(form.name, form.parent, form.head, form.tail);
        let bones: Vec<_> = header.bones.into_iter().map(bone).collect();
        let rig = (!bones.is_empty())
            .then(|| Rig::from_parts(bones, decode_tree(&mut Store::new(), trees)?));
        let track = |(bone, keys): &(usize, Keyframes<4>)| {
            Track::new(*bone, converted(keys, DQuat::from_array))
        };
        let clip = |form: ClipForm| Clip {
            tracks: form.tracks.iter().map(track).collect(),
            root_offsets: converted(&form.root_offsets, DVec3::from_array),
            ..Clip::new(form.name, form.duration, form.looped)
        };
        let clips = header.clips.into_iter().map(clip).collect();
        let EntityHeader { id, kind, metadata, .. } = header;
        Ok(Self { id, kind, model, metadata, rig: rig.transpose()?, clips })
    }
}

fn converted<A: Copy, B>(keys: &[(f64, A)], convert: impl Fn(A) -> B) -> Vec<(f64, B)> {
    keys.iter().map(|&(time, value)| (time, convert(value))).collect()
}

fn unreadable(reason: impl ToString) -> Error {
    Error::InvalidModel(reason.to_string())
}
