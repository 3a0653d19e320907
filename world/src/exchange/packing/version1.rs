//! Reading a pack of version 1.
//!
//! It has two trees, of what the layers show together and of what is erased, and only the materials
//! that are in use. Its lines are the whole catalog, even in a difference. The voxels of each layer
//! follow as a pack of their own.

use budwood_octree::{Digest, Store, Voxel};

use super::difference::{Delta, Difference};
use super::parts::{PackHeader, read_commands, read_palette, read_tree};
use super::payload::{Payload, Unpacked};
use crate::command::Command;
use crate::document::{Catalog, Content, upgrade_templates};
use crate::error::Result;
use crate::id::LayerId;
use crate::pack::{Pack, invalid};
use crate::palette::Palette;

pub(super) fn unpack(pack: &Pack, store: &mut Store) -> Result<Unpacked> {
    let mut body = pack.body();
    let header = PackHeader::read(&mut body)?;
    let palette = read_palette(&mut body)?;
    let payload = if header.is_difference {
        let delta = Delta::read(store, &mut body, &palette)?;
        Payload::Difference(difference(&header, palette, delta, read_commands(body)?)?)
    } else {
        let voxels = read_tree(store, &mut body, &palette, header.background())?;
        let _nothing_erased = read_tree(store, &mut body, &palette, Voxel::UNSET)?;
        let content = Content::new(Catalog::of(palette.over_predefined()), voxels);
        Payload::Content(layered(store, content, read_commands(body)?)?)
    };
    Ok(Unpacked { generator: header.generator, payload })
}

/// Completes content whose base is so far the overlay of all its layers.
fn layered(store: &mut Store, mut content: Content, commands: Vec<Command>) -> Result<Content> {
    let background = content.trees[&LayerId::BASE].background();
    if commands.iter().any(|command| matches!(command, Command::OnLayer { .. })) {
        content.trees.insert(LayerId::BASE, store.empty(background));
    }
    for command in commands {
        let Command::OnLayer { layer, command } = command else {
            // The layers are listed before any has voxels, so this moves none.
            content.perform(store, &command).map_err(invalid)?;
            continue;
        };
        let (Command::Patch(pack), Some(tree)) = (*command, content.trees.get_mut(&layer)) else {
            return Err(invalid("a layer's voxels are not a patch, or it has no such layer"));
        };
        let mut body = pack.body();
        PackHeader::read(&mut body)?;
        read_palette(&mut body)?;
        *tree = Delta::read(store, &mut body, &content.catalog.palette)?.applied_to(store, tree)?;
    }
    let trees = content.trees.into_values().collect();
    content.trees = content.catalog.layers.with_trees(trees, background).map_err(invalid)?;
    upgrade_templates(&mut content.catalog)?;
    Ok(content)
}

/// It does not say which items the sender changed, so each is set as the sender has it. Nor does it say
/// which the sender removed, and those cannot be told from the receiver's own, so none is removed.
fn difference(
    header: &PackHeader,
    palette: Palette,
    delta: Delta,
    commands: Vec<Command>,
) -> Result<Difference> {
    let mut needs = Catalog::of(palette);
    let mut states = Vec::new();
    for command in commands {
        match command {
            Command::Restyle { .. } => states.push(command),
            Command::Layer { .. } => {}
            _ => needs.perform(&command).map_err(invalid)?,
        }
    }
    upgrade_templates(&mut needs)?;
    states.extend(needs.swaps_since(&Catalog::empty())?.into_iter().map(|[_, after]| after));
    Ok(Difference {
        base: header.base.map(Digest::from_bytes),
        result: None,
        needs,
        swaps: states.into_iter().map(|state| [state.clone(), state]).collect(),
        deltas: [(LayerId::BASE, delta)].into(),
    })
}
