//! The warnings of an export: what the box holds that the format cannot.

use std::collections::HashSet;

use budwood_octree::{MaterialId, Region};
use budwood_world::{Palette, World};

use crate::Format;
use crate::error::Result;
use crate::instances::{Instances, counted, material_of};
use crate::probe::{has_crossings, has_material, has_visible};

/// The part of a world that an export was asked for.
pub(crate) struct ExportScope<'a> {
    /// The box that was given, or else everything.
    pub(crate) wanted: Region,
    /// The box that was written.
    pub(crate) written: Region,
    /// The instances that touch the wanted box.
    pub(crate) instances: &'a Instances,
}

/// A phrase for each kind of thing that is left out, to follow the file's name.
pub(crate) fn omissions(
    world: &mut World,
    format: Format,
    scope: &ExportScope,
) -> Result<Vec<String>> {
    if format.is_document() {
        return Ok(Vec::from_iter(outside_instances(scope)));
    }
    let mut notes = Vec::new();
    let mut leaves_out =
        |what: String, advice: &str| notes.push(format!("leaves out {what}: {advice}"));

    let hidden = hidden_layers(world, scope.wanted)?;
    if !hidden.is_empty() {
        let what = format!("{} ({})", counted(hidden.len(), "hidden layer"), hidden.join(", "));
        leaves_out(what, "show a layer to export it, or write a .budpack");
    }
    let instances = scope.instances.placed.len();
    if instances > 0 && !format.holds_instances() {
        let kind = match format {
            Format::Tiff => "a heightmap",
            Format::Svg | Format::GeoJson => "a section",
            Format::Vdb => "a grid",
            Format::Schem => "a schematic",
            _ => "an array",
        };
        let advice = format!(
            "{kind} holds only voxels, so stamp the models, or write a mesh or a .vox file"
        );
        leaves_out(counted(instances, "instance"), &advice);
    }
    let objects = world.object_layers().flat_map(|(layer, _)| world.objects(layer));
    let objects = objects.filter(|(_, it)| scope.wanted.contains(it.position.voxel())).count();
    if objects > 0 {
        leaves_out(counted(objects, "object"), "a .budpack or .json file keeps objects");
    }
    if let values @ 1.. = world.data_in(scope.wanted).count() {
        let what = format!("{} on voxels", counted(values, "value"));
        leaves_out(what, "a .budpack or .json file keeps data");
    }
    let sites = world.sites().iter().filter(|site| scope.wanted.contains(site.cell.center()));
    if let sites @ 1.. = sites.count() {
        let what = format!("the anchors of {}", counted(sites, "site"));
        leaves_out(what, "a .budpack or .json file keeps sites");
    }

    if matches!(format, Format::Vox | Format::Npy | Format::Schem)
        && is_smooth(world, format, scope)?
    {
        let advice = "it holds blocks, while a mesh or an .npz file keeps the crossings";
        leaves_out("the smooth surface".into(), advice);
    }
    // A schematic has blocks of its own, and says itself where those only stand in.
    if format != Format::Schem && has_blocks(world, format, scope)? {
        leaves_out("the shapes and tiles of blocks".into(), "each is written as a plain cube");
    } else if format == Format::Npy && has_own_colors(world, scope.written)? {
        let advice = "it holds material ids, while a .vox or .npz file keeps what they look like";
        leaves_out("the colours".into(), advice);
    }
    Ok(notes)
}

/// A pack of a box holds the instances that stand in it, so that boxes side by side share none.
fn outside_instances(scope: &ExportScope) -> Option<String> {
    let positions = scope.instances.placed.iter().map(|it| it.transform.position.voxel());
    let count = positions.filter(|&position| !scope.wanted.contains(position)).count();
    let what = counted(count, "instance");
    (count > 0).then(|| {
        format!(
            "leaves out {what} reaching into the box from outside: widen the box to its position"
        )
    })
}

/// The quoted names of the hidden layers that have something in `region`.
fn hidden_layers(world: &mut World, region: Region) -> Result<Vec<String>> {
    let layers = world.layers().into_iter().filter(|(_, layer)| !layer.is_visible);
    let layers: Vec<_> = layers.map(|(id, layer)| (id, format!("{:?}", layer.name))).collect();
    let mut names = Vec::new();
    for (id, name) in layers {
        if has_visible(&world.layer_voxels(id)?.reader(), region)? {
            names.push(name);
        }
    }
    Ok(names)
}

fn is_smooth(world: &World, format: Format, scope: &ExportScope) -> Result<bool> {
    for named in scope.instances.models.iter().filter(|_| format.holds_instances()) {
        if has_crossings(&named.model.snapshot().reader(), Region::ALL)? {
            return Ok(true);
        }
    }
    has_crossings(&world.snapshot().reader(), scope.written)
}

fn has_blocks(world: &World, format: Format, scope: &ExportScope) -> Result<bool> {
    let palette = world.palette();
    let ids = palette.iter().map(|(id, _)| id);
    let blocks: HashSet<_> = ids.filter(|&id| palette.blocks(id).next().is_some()).collect();
    if blocks.is_empty() {
        return Ok(false);
    }
    let shown = scope.instances.placed.iter().filter(|_| format.holds_instances());
    let looks: HashSet<_> = shown.map(|placed| (placed.model, placed.base)).collect();
    let is_in_instance = looks.into_iter().any(|(model, base)| {
        let roles = 1..=scope.instances.models[model].model.roles().len() as u16;
        let mut roles = roles.filter_map(|role| MaterialId::new(role).ok());
        roles.any(|role| blocks.contains(&material_of(role, base)))
    });
    Ok(is_in_instance || has_material(&world.snapshot().reader(), scope.written, &blocks)?)
}

/// Whether a stored voxel has a material that a new world would not give its id.
fn has_own_colors(world: &World, region: Region) -> Result<bool> {
    let predefined = Palette::default();
    let own = world.palette().iter().filter(|&(id, it)| predefined.get(id) != Some(it));
    has_material(&world.stored().reader(), region, &own.map(|(id, _)| id).collect())
}
