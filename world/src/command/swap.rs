//! Changes to the catalog as pairs of commands.

use std::sync::Arc;

use super::kinds::Command;
use crate::entity::Entity;
use crate::id::InstanceId;
use crate::name::alias;
use crate::random::mix;
use crate::site::Site;

/// A site whose id is taken gets one this much higher, which people can still read and type.
const SITE_STRIDE: u64 = 1_000_000;

/// A command that holds before a step, and one that holds after it.
pub(crate) type Swap = [Command; 2];

/// The swap of one item, given the command that makes it as it is before and after, or `None` while
/// it is not there.
pub(crate) fn swap_of(states: [Option<Command>; 2]) -> Option<Swap> {
    match states {
        [Some(before), Some(after)] => Some([before, after]),
        [None, Some(after)] => Some([after.removal()?, after]),
        [Some(before), None] => before.removal().map(|removal| [before, removal]),
        [None, None] => None,
    }
}

impl Command {
    /// The command that removes the item which this one makes or removes.
    pub(crate) fn removal(&self) -> Option<Self> {
        Some(match self {
            Self::Blockset(set) => Self::RemoveBlockset { name: set.name().into() },
            Self::Block { blockset, id, .. } => {
                Self::RemoveBlock { blockset: blockset.clone(), id: id.clone() }
            }
            Self::Group { blockset, name, .. } => {
                Self::RemoveGroup { blockset: blockset.clone(), name: name.clone() }
            }
            &Self::Instance { id, .. } => Self::RemoveInstance { id },
            Self::Site(site) => Self::RemoveSite { id: site.id },
            &Self::Layer { id, .. } => Self::RemoveLayer { id },
            Self::ObjectLayer { name, .. } => Self::RemoveObjectLayer { name: name.clone() },
            Self::Object { layer, name, .. } => {
                Self::RemoveObject { layer: layer.clone(), name: name.clone() }
            }
            Self::Template(entity) => Self::RemoveTemplate { name: entity.id.clone() },
            _ if self.is_removal() => self.clone(),
            _ => return None,
        })
    }

    pub(crate) fn is_removal(&self) -> bool {
        matches!(
            self,
            Self::RemoveBlockset { .. }
                | Self::RemoveBlock { .. }
                | Self::RemoveGroup { .. }
                | Self::RemoveInstance { .. }
                | Self::RemoveSite { .. }
                | Self::RemoveLayer { .. }
                | Self::RemoveObjectLayer { .. }
                | Self::RemoveObject { .. }
                | Self::RemoveTemplate { .. }
        )
    }

    /// The same command for the name or id that its item takes while its own is taken. The attempts
    /// count from 0, which is its own. `None` if an item of this kind has no other.
    pub(crate) fn aliased(&self, attempt: u64) -> Option<Self> {
        let instance_id = |InstanceId(id)| {
            InstanceId((0..attempt).fold(id, |id, _| mix(id.wrapping_add(1)) % InstanceId::LIMIT))
        };
        let site_id = |id: u64| id.wrapping_add(attempt * SITE_STRIDE) % InstanceId::LIMIT;
        Some(match self.clone() {
            Self::Instance { id, instance } => Self::Instance { id: instance_id(id), instance },
            Self::RemoveInstance { id } => Self::RemoveInstance { id: instance_id(id) },
            Self::Site(site) => Self::Site(Site { id: site_id(site.id), ..site }),
            Self::RemoveSite { id } => Self::RemoveSite { id: site_id(id) },
            Self::Object { layer, name, object } => {
                Self::Object { layer, name: alias(&name, attempt), object }
            }
            Self::RemoveObject { layer, name } => {
                Self::RemoveObject { layer, name: alias(&name, attempt) }
            }
            Self::Template(entity) => {
                let id = alias(&entity.id, attempt);
                Self::Template(Entity { id, ..Arc::unwrap_or_clone(entity) }.into())
            }
            Self::RemoveTemplate { name } => Self::RemoveTemplate { name: alias(&name, attempt) },
            _ => return None,
        })
    }
}
