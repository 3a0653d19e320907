//! Edits that lift pieces out of the grid, and put them back.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, Level, MaterialId, Node, Reader, Region, Snapshot, Store, Voxel};
use glam::{DMat3, I64Vec3};
use hashbrown::{HashMap, HashSet};

use super::Edit;
use super::state::State;
use crate::entity::Model;
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::item::Datum;
use crate::palette::{Hint, Palette};
use crate::pieces::{
    BRICK, BrickPart, Landing, Piece, Solids, Support, emptied_bricks, landed_crossings,
    loose_parts, piece_at, solid_and_unset, stencil_of,
};
use crate::storage::trees::{overlaid, restricted, stencil_of_boxes, unsaved};

impl Edit<'_> {
    /// Lifts out of the world each piece that this edit has cut loose so far, and gives them.
    ///
    /// Voxels of any material but water hold together where they share a face, in all the visible
    /// layers. Of the parts that the edit has left of a piece, those stay that `support` holds up. If
    /// it held none of that piece, the largest part stays. So does any part that is too wide for a
    /// [`Model`].
    ///
    /// It costs what was removed and the smaller parts, not the world, and generates the chunks that
    /// it reaches. It fails if the edit has removed voxels from more than 2^20 bricks.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Region, Shape};
    /// use budwood_world::{Support, World};
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.fill(&Shape::cuboid(Region::new([-50, -9, -50], [50, 0, 50])?), MaterialId::new(1)?)?;
    /// edit.fill(&Shape::cuboid(Region::new([0, 0, 0], [1, 10, 1])?), MaterialId::new(2)?)?;
    /// edit.finish()?;
    ///
    /// let mut edit = world.edit()?;
    /// edit.set([0, 2, 0], MaterialId::AIR)?;
    /// let pieces = edit.cut_loose(Support::default())?;
    /// assert_eq!((pieces.len(), pieces[0].voxel_count()), (1, 7));
    /// edit.land(&pieces[0], 16)?;
    /// edit.finish()?;
    /// assert_eq!((world.get([0, 2, 0])?.get(), world.get([0, 9, 0])?.get()), (2, 0));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn cut_loose(&mut self, support: Support) -> Result<Vec<Piece>> {
        support.validate()?;
        let before = self.state.document().voxels().clone();
        let mut loose = self.with_solids(|solids, after| {
            // Adopting gives both trees the store's present ids, so that what they share is skipped.
            let trees = [solids.store.adopt(&before)?, solids.store.adopt(after)?];
            let readers = trees.each_ref().map(Snapshot::reader);
            let palette = solids.palette;
            let mut removed = Vec::new();
            let mut left = Vec::new();
            for [old, new] in emptied_bricks(readers.each_ref(), |it| is_solid(palette, it))? {
                let corner = new.origin();
                let solid = solids.shown(&new)?;
                let mask = solids.shown(&old)? & !solid;
                removed.extend((mask != 0).then_some(BrickPart { corner, mask }));
                left.push(BrickPart { corner, mask: solid });
            }
            loose_parts(solids, &removed, &left, support)
        })?;
        loose.retain(|parts| fits_a_model(parts));
        self.lift_parts(&loose)
    }

    /// Lifts out of the world the piece that holds a voxel, whatever holds it up. Gives `None` for air
    /// and water, and fails if the piece has more than `max_voxels`.
    pub fn lift(&mut self, at: impl Into<I64Vec3>, max_voxels: u64) -> Result<Option<Piece>> {
        let at = Region::voxel(at)?.min();
        Support::default().with_max_voxels(max_voxels).validate()?;
        let parts = self.with_solids(|solids, _| piece_at(solids, at, max_voxels))?;
        Ok(self.lift_parts(parts.as_slice())?.pop())
    }

    /// Writes a piece to the selected layer where it now is, and gives the box that it touched. If it
    /// would rest on something up to `max_drop` voxels lower, at most 4,096, it goes there.
    ///
    /// Each of its voxels takes the place of one of air or water, so none is made or lost. A piece that
    /// is square to the grid, or nearly, keeps its shape and its smooth surface exactly; any other is
    /// resampled. A voxel whose place is taken goes to the nearest free one within 4, or else straight up.
    /// It fails if there is none within 4,096. Blocks turn with the piece, to the nearest stance.
    pub fn land(&mut self, piece: &Piece, max_drop: u32) -> Result<Region> {
        let max_drop = max_drop.min(4096);
        let landing = self.with_solids(|solids, _| Landing::new(piece, solids, max_drop))?;
        let crossings = landed_crossings(piece, &landing)?;
        self.with_reclaimable_assets(|this| {
            let ids = this.materials_of(piece, landing.rotation())?;
            let mut model = piece.model().snapshot().reader();
            let mut by_chunk = HashMap::<_, (Vec<_>, Vec<_>)>::new();
            for &[cell, voxel] in &landing.moves {
                let id = ids[&model.get(cell)?];
                // A chunk is a dense array, which only a piece with crossings has to pay for.
                if crossings.is_empty() {
                    this.transaction.set(voxel, this.content.catalog.palette.voxel(id)?)?;
                } else {
                    by_chunk.entry(Level::CHUNK.corner_of(voxel)).or_default().0.push((voxel, id));
                }
            }
            for it in &crossings {
                by_chunk.entry(Level::CHUNK.corner_of(it.ground)).or_default().1.push(it);
            }
            this.write_chunks_quietly(&mut by_chunk.keys().copied(), &|chunk| {
                let (voxels, crossings) = &by_chunk[&chunk.region().min()];
                voxels.iter().for_each(|&(voxel, id)| chunk.set(voxel, id));
                crossings.iter().for_each(|it| chunk.set_crossing(it.edge, it.crossing));
                Ok::<_, Error>(())
            })
        })?;
        if !piece.data().is_empty() {
            let places =
                HashMap::<_, _>::from_iter(landing.moves.iter().map(|&[cell, at]| (cell, at)));
            for Datum { at, key, value } in piece.data() {
                self.put_data(places[at], key, value.clone())?;
            }
        }
        let touched = landing.moves.iter().map(|&[_, voxel]| Region::clamped(voxel, voxel + 1));
        Ok(touched.reduce(Region::union).expect("a piece has a voxel"))
    }

    /// The material for each voxel of a piece's model: the one that it was lifted with, unless that
    /// slot has since been given back, or this is another world, or it is a block that has turned.
    fn materials_of(
        &mut self,
        piece: &Piece,
        rotation: DMat3,
    ) -> Result<HashMap<Voxel, MaterialId>> {
        let palette = &mut self.content.catalog.palette;
        let mut ids = HashMap::new();
        for voxel in piece.model().snapshot().distinct_voxels()? {
            let Some(number) = voxel.material().filter(|_| voxel.is_visible()) else { continue };
            let role = &piece.model().roles()[usize::from(number.get()) - 1];
            let material = palette.rotated(role.material, rotation);
            let fits = |&id: &MaterialId| palette.get(id).is_some_and(|it| it.can_become(material));
            // A peer may have taken the slot while the piece fell. The material is then in another.
            let is_own = |&id: &MaterialId| palette.get(id) == Some(&material);
            let found = role.slot().filter(is_own).or_else(|| palette.equals(material).next());
            ids.insert(
                voxel,
                found.or(role.slot().filter(fits)).map_or_else(|| palette.add(material), Ok)?,
            );
        }
        Ok(ids)
    }

    /// Makes a piece of each set of voxels, and erases them all from the visible layers.
    fn lift_parts(&mut self, sets: &[Vec<BrickPart>]) -> Result<Vec<Piece>> {
        if sets.is_empty() {
            return Ok(Vec::new());
        }
        let mut pieces = Vec::new();
        let mut halo = HashSet::new();
        let stencil = self.with_solids(|solids, stored| {
            let ShownSolids { store, state, palette, .. } = solids;
            for parts in sets {
                let stencil = stencil_of(store, parts)?;
                let generated = restricted(store, state.lods().chunks(0), &stencil)?;
                let stored = restricted(store, stored, &stencil)?;
                if let Some(bounds) = generated.bounds()? {
                    halo.extend(halo_of(parts, bounds));
                }
                let voxels = overlaid(store, [&generated, &stored], Blend::Over)?;
                pieces.push(Piece::of_voxels(&voxels, palette)?);
            }
            stencil_of(store, &sets.concat())
        })?;
        for piece in &mut pieces {
            let corner = piece.corner().voxel();
            let bounds = Region::clamped(corner, corner + piece.model().size());
            piece.take_data(self.content.catalog.data.inside(bounds))?;
        }
        let layers = self.content.catalog.layers.bottom_up();
        let layers = Vec::from_iter(layers.iter().filter(|it| it.1.is_visible).map(|it| it.0));
        self.with_layers(|this| {
            layers
                .iter()
                .try_for_each(|&layer| this.on_layer(layer, |this| this.erase(&stencil)))?;
            this.store_air(&halo)
        })?;
        Ok(pieces)
    }

    /// Stores the generated air in some boxes. Coarse chunks hold a fatter copy of what was lifted, and
    /// without this its rim would go on showing from afar.
    fn store_air(&mut self, boxes: &HashSet<Region>) -> Result<()> {
        if boxes.is_empty() {
            return Ok(());
        }
        let air = self.transaction.with_store(|store| {
            for chunks in HashSet::<_>::from_iter(boxes.iter().map(|it| it.rounded_to_chunks())) {
                self.state.generate_under(store, chunks)?;
            }
            let stencil = stencil_of_boxes(store, boxes.iter().copied())?;
            let generated = restricted(store, self.state.lods().chunks(0), &stencil)?;
            unsaved(store, &generated, |edit| {
                edit.remap(|voxel| if voxel == Voxel::AIR { voxel } else { Voxel::UNSET })
            })
        })?;
        self.on_layer(LayerId::BASE, |this| this.underlay(&air))
    }

    /// Erases what the selected layer has under a stencil of air.
    fn erase(&mut self, stencil: &Snapshot) -> Result<()> {
        self.change(None, |this| Ok(this.transaction.overlay(stencil, Blend::Over)?))
    }

    /// Lends out the world's solids as this edit has left them, and the visible layers that they are of.
    fn with_solids<T>(
        &mut self,
        work: impl FnOnce(&mut ShownSolids<'_>, &Snapshot) -> Result<T>,
    ) -> Result<T> {
        self.settle()?;
        self.transaction.with_store(|store| {
            let stack = self.state.document().stack.updated(store, &self.content)?;
            let mut solids = ShownSolids {
                stored: stack.overlay().reader(),
                generated: None,
                palette: &self.content.catalog.palette,
                state: self.state,
                store,
            };
            work(&mut solids, stack.overlay())
        })
    }
}

/// The visible layers over the generated ground, which is generated as it is read.
struct ShownSolids<'a> {
    stored: Reader,
    /// Made when an unset voxel is first met.
    generated: Option<Reader>,
    palette: &'a Palette,
    state: &'a mut State,
    store: &'a mut Store,
}

impl ShownSolids<'_> {
    /// The solids of a stored brick, with the generated ones where it is unset.
    #[inline]
    fn shown(&mut self, brick: &Node<'_>) -> Result<u64> {
        let masks = solid_and_unset(brick, |voxel| is_solid(self.palette, voxel))?;
        self.over_generated(brick.origin(), masks)
    }

    fn over_generated(&mut self, corner: I64Vec3, [solid, unset]: [u64; 2]) -> Result<u64> {
        if unset == 0 || self.state.generation().is_none() || !Region::ALL.contains(corner) {
            return Ok(solid);
        }
        let [mut behind, missing] = self.generated_brick(corner)?;
        if missing & unset != 0 {
            self.state.generate(self.store, Region::voxel(corner)?, 0, &|_| true)?;
            self.generated = None;
            [behind, _] = self.generated_brick(corner)?;
        }
        Ok(solid | behind & unset)
    }

    fn generated_brick(&mut self, corner: I64Vec3) -> Result<[u64; 2]> {
        let reader = self.generated.get_or_insert_with(|| self.state.lods().chunks(0).reader());
        solid_and_unset(&reader.node_at(corner, BRICK)?, |voxel| is_solid(self.palette, voxel))
    }
}

impl Solids for ShownSolids<'_> {
    fn brick(&mut self, corner: I64Vec3) -> Result<u64> {
        let brick = self.stored.node_at(corner, BRICK)?;
        let masks = solid_and_unset(&brick, |voxel| is_solid(self.palette, voxel))?;
        self.over_generated(corner, masks)
    }
}

/// Whether a voxel holds on to its neighbours, as all but air and water do.
#[inline]
fn is_solid(palette: &Palette, voxel: Voxel) -> bool {
    let hint = || voxel.material().and_then(|id| palette.get(id)?.hint());
    voxel.is_ground() || (voxel.is_visible() && !matches!(hint(), Some(Hint::Water { .. })))
}

/// The cubes that a piece touches and those around them, of a size at which it is still seen in coarse chunks.
fn halo_of(parts: &[BrickPart], bounds: Region) -> impl Iterator<Item = Region> {
    let side = 1 << (bounds.size().max_element() / 4).clamp(4, 32).ilog2();
    let touched = HashSet::<_>::from_iter(parts.iter().map(|part| part.corner & -side));
    touched.into_iter().map(move |corner| Region::clamped(corner - side, corner + 2 * side))
}

fn fits_a_model(parts: &[BrickPart]) -> bool {
    let bricks = parts.iter().map(|part| Region::clamped(part.corner, part.corner + 4));
    bricks.reduce(Region::union).is_some_and(|it| it.size().max_element() <= Model::MAX_SIDE)
}
