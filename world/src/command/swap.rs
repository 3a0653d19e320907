//! Changes to the catalog as pairs of commands.

use std::sync::Arc;

use super::table::Command;
use crate::id::InstanceId;
use crate::item::name::alias;
use crate::site::Site;

/// A site whose id is taken gets one this much higher, which people can still read and type.
const SITE_STRIDE: i64 = 1_000_000;
/// The same for an instance, of which a world may number millions in a row.
/// It is odd, so that its multiples reach every id.
const INSTANCE_STRIDE: i64 = (1 << 40) + 1;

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
            Self::Entity(entity) => Self::RemoveEntity { id: entity.id.clone() },
            Self::Data { at, key, .. } => Self::RemoveData { at: *at, key: key.clone() },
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
                | Self::RemoveEntity { .. }
                | Self::RemoveData { .. }
                | Self::RemoveInstance { .. }
                | Self::RemoveSite { .. }
                | Self::RemoveLayer { .. }
                | Self::RemoveObjectLayer { .. }
                | Self::RemoveObject { .. }
                | Self::RemoveTemplate { .. }
        )
    }

    pub(crate) fn is_of_data(&self) -> bool {
        matches!(self, Self::Data { .. } | Self::RemoveData { .. })
    }

    /// The same command for the name or id that lies some steps from its item's own, in the row of those
    /// that the item takes while its own is taken. `None` if there is no such name.
    pub(crate) fn aliased(&self, steps: i64) -> Option<Self> {
        let stepped = |id: u64, stride: i64| {
            id.wrapping_add_signed(steps.wrapping_mul(stride)) % InstanceId::LIMIT
        };
        let mut command = self.clone();
        match &mut command {
            Self::Instance { id, .. } | Self::RemoveInstance { id } => {
                id.0 = stepped(id.0, INSTANCE_STRIDE)
            }
            Self::Site(Site { id, .. }) | Self::RemoveSite { id } => {
                *id = stepped(*id, SITE_STRIDE)
            }
            Self::Object { name, .. }
            | Self::RemoveObject { name, .. }
            | Self::RemoveTemplate { name } => *name = alias(name, steps)?,
            Self::Template(entity) => Arc::make_mut(entity).id = alias(&entity.id, steps)?,
            _ => return None,
        }
        Some(command)
    }
}
