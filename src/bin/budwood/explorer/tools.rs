//! Brushes and stamps, and what they are aimed at.

use budwood::glam::I64Vec3;
use budwood::octree::{Hit, MaterialId, Point, Ray, Region, Shape};
use budwood::world::{
    Edit, InstanceId, LayerId, Orientation, Palette, Placing, Result, Side, Species, Stamp, Stance,
    Stroke, World,
};

use super::player::is_water;
use crate::source::LoadedModel;

/// The widths of a brush, in voxels.
const SIZES: [i64; 10] = [1, 2, 3, 5, 8, 12, 18, 27, 40, 64];
/// The models that are always at hand, each with its height.
const PLANTS: [(Species, u32); 6] = [
    (Species::Broadleaf, 36),
    (Species::Birch, 34),
    (Species::Conifer, 44),
    (Species::Pine, 42),
    (Species::Bush, 7),
    (Species::Rock, 6),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tool {
    Block,
    Smooth,
    Paint,
    Model,
    /// The smoothing brush.
    Soften,
    /// It digs a ball, and lets what that cuts loose fall.
    Blast,
}

/// What the tool is aimed at.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub(super) hit: Hit,
    pub(super) point: Point,
    instance: Option<InstanceId>,
}

/// What a tool would touch.
pub(super) enum ToolBounds {
    Box(Region),
    Ball { center: Point, radius: f64 },
}

pub(super) struct Tools {
    pub(super) tool: Tool,
    pub(super) material: MaterialId,
    /// The name of a block, which is then built in place of the material.
    pub(super) block: Option<String>,
    pub(super) is_hanging: bool,
    /// Whether a block joins the one that is aimed at, in its cell.
    pub(super) merges: bool,
    pub(super) models: Vec<LoadedModel>,
    /// An index into `models`.
    pub(super) model: usize,
    /// An index into [`SIZES`].
    size: usize,
    orientation: usize,
    layer: LayerId,
}

impl Tools {
    /// The user's own `models` come before the plants.
    pub(super) fn new(mut models: Vec<LoadedModel>) -> Result<Self> {
        for (species, height) in PLANTS {
            models.push(LoadedModel {
                entity: species.grow(1, height)?,
                palette: Palette::default(),
            });
        }
        Ok(Self {
            tool: Tool::Block,
            material: MaterialId::from_u8(8),
            block: None,
            is_hanging: false,
            merges: false,
            models,
            model: 0,
            size: 0,
            orientation: 0,
            layer: LayerId::BASE,
        })
    }

    /// The width of the brush. A ball needs a few voxels to be round, and a blast must get through a bridge.
    pub(super) fn size(&self) -> i64 {
        match self.tool {
            Tool::Block => SIZES[self.size],
            Tool::Blast => 3 * SIZES[self.size] + 1,
            _ => SIZES[self.size] + 3,
        }
    }

    pub(super) fn resize(&mut self, steps: i32) {
        self.size = self.size.saturating_add_signed(steps as isize).min(SIZES.len() - 1);
    }

    /// Steps through the models if one is in hand, and else through the materials.
    pub(super) fn choose(&mut self, steps: i32, palette: &Palette) {
        let cycle =
            |place: usize, count: usize| (place as i32 + steps).rem_euclid(count as i32) as usize;
        if self.tool == Tool::Model {
            self.model = cycle(self.model, self.models.len());
        } else {
            let ids: Vec<_> = palette.iter().map(|(id, _)| id).collect();
            self.take(
                ids[cycle(ids.binary_search(&self.material).unwrap_or(0), ids.len())],
                palette,
            );
        }
    }

    /// Takes a material in hand; or if it is made of blocks, the first of those as it lies.
    pub(super) fn take(&mut self, material: MaterialId, palette: &Palette) {
        let placed = palette.blocks(material).next();
        self.material = material;
        self.block = placed.map(|it| it.name.into());
        if let Some(stance) = placed.map(|it| it.stance) {
            self.orientation = stance.turn().get().into();
            self.is_hanging = stance.top() == Side::Bottom;
        }
    }

    pub(super) fn stance(&self) -> Stance {
        Stance::new(
            Orientation::ALL[self.orientation],
            if self.is_hanging { Side::Bottom } else { Side::Top },
        )
    }

    pub(super) fn turn(&mut self) {
        self.orientation = (self.orientation + 1) % Orientation::ALL.len();
    }

    pub(super) fn choose_layer(&mut self, layer: LayerId) {
        self.layer = layer;
    }

    /// The layer that is written to: the chosen one, or the base while that is gone.
    pub(super) fn layer(&self, world: &World) -> LayerId {
        world.layer(self.layer).map_or(LayerId::BASE, |_| self.layer)
    }

    pub(super) fn add_model(&mut self, model: LoadedModel) {
        self.models.insert(0, model);
        self.tool = Tool::Model;
        self.model = 0;
    }

    /// The first real surface along a ray. Water is seen through, unless it is in hand.
    pub(super) fn aim(&self, world: &World, ray: &Ray) -> Result<Option<Aim>> {
        let mut scene = world.scene();
        scene.voxels = world.snapshot();
        let Some(pick) = scene.pick(ray)? else { return Ok(None) };
        let is_in_hand =
            pick.hit.voxel.material() == Some(self.material) && pick.hit.distance > 0.0;
        let is_seen_through = pick.instance.is_none() && is_water(world, pick.hit.position.into())?;
        let pick =
            if is_seen_through && !is_in_hand { scene.pick_opaque(ray)? } else { Some(pick) };
        Ok(pick.map(|it| Aim {
            hit: it.hit,
            point: ray.at(it.hit.distance),
            instance: it.instance,
        }))
    }

    /// What the tool would dig out, paint or stamp. Blocks are built on the face of that.
    pub(super) fn extent(&self, aim: &Aim) -> Option<ToolBounds> {
        match self.tool {
            Tool::Block => Some(ToolBounds::Box(self.block(aim, -1))),
            Tool::Smooth | Tool::Paint | Tool::Soften | Tool::Blast => {
                Some(ToolBounds::Ball { center: aim.point, radius: self.size() as f64 / 2.0 })
            }
            Tool::Model => {
                let stamp = Stamp::new(&self.models[self.model].entity.model, aim.voxel(1));
                stamp.turned(Orientation::ALL[self.orientation]).bounds().map(ToolBounds::Box)
            }
        }
    }

    /// Takes away, as one undo step: the instance that is aimed at, or else what is in the brush.
    pub(super) fn dig(&self, world: &mut World, aim: &Aim) -> Result<()> {
        let mut edit = self.edit(world)?;
        edit.set_label("dig");
        match (aim.instance.filter(|id| id.site().is_none() && !id.is_transient()), self.tool) {
            (Some(instance), _) => edit.remove_instance(instance)?,
            (_, Tool::Block | Tool::Model) => {
                edit.fill(&Shape::cuboid(self.block(aim, -1)), MaterialId::AIR)?
            }
            (_, Tool::Smooth | Tool::Paint | Tool::Soften | Tool::Blast) => {
                edit.fill_smooth(&self.ball(aim), MaterialId::AIR)?
            }
        }
        edit.finish().map(drop)
    }

    /// Adds, paints, stamps or smooths, as one undo step.
    pub(super) fn build(&self, world: &mut World, aim: &Aim) -> Result<()> {
        let mut edit = self.edit(world)?;
        edit.set_label(match self.tool {
            Tool::Block | Tool::Smooth => "build",
            Tool::Paint => "paint",
            Tool::Model => "stamp",
            Tool::Soften => "smooth",
            Tool::Blast => return Ok(()),
        });
        match (self.tool, &self.block) {
            (Tool::Block | Tool::Smooth | Tool::Paint, Some(block)) => {
                let stroke = match self.tool {
                    Tool::Block if self.merges => Stroke::Merge(aim.voxel(-1)),
                    Tool::Block => Stroke::Fill(Shape::cuboid(self.block(aim, 1))),
                    Tool::Smooth => Stroke::FillSmooth(self.ball(aim)),
                    _ => Stroke::Paint(self.ball(aim)),
                };
                edit.build(block, self.stance(), stroke)?
            }
            (Tool::Block, None) => edit.fill(&Shape::cuboid(self.block(aim, 1)), self.material)?,
            (Tool::Smooth, None) => edit.fill_smooth(&self.ball(aim), self.material)?,
            (Tool::Paint, None) => edit.paint(&self.ball(aim), self.material)?,
            (Tool::Soften, _) => edit.smooth(aim.point, self.size() as f64 / 2.0)?,
            (Tool::Blast, _) => {}
            (Tool::Model, _) => {
                let site = (aim.voxel(1), Orientation::ALL[self.orientation]);
                self.models[self.model].place(&mut edit, &[site], Placing::Stamp)?;
            }
        }
        edit.finish().map(drop)
    }

    fn edit<'w>(&self, world: &'w mut World) -> Result<Edit<'w>> {
        let layer = self.layer(world);
        let mut edit = world.edit()?;
        edit.select_layer(layer).map(|()| edit)
    }

    /// The cube that rests on the face that is aimed at: outside it for a `side` of 1, inside for -1.
    fn block(&self, aim: &Aim, side: i64) -> Region {
        let size = SIZES[self.size];
        let way = aim.face() * side;
        let back = way.map(|step| [size - 1, (size - 1) / 2, 0][(step + 1) as usize]);
        let min = aim.voxel(side) - back;
        Region::clamped(min, min + size)
    }

    fn ball(&self, aim: &Aim) -> Shape {
        Shape::sphere(aim.point, self.size() as f64 / 2.0)
    }
}

impl Aim {
    /// The voxel before the surface for a `side` of 1, and that behind it for -1.
    fn voxel(&self, side: i64) -> I64Vec3 {
        match self.instance {
            Some(_) => (self.point + self.hit.normal * (0.5 * side as f64)).voxel(),
            None => self.hit.position + self.face() * side.max(0),
        }
    }

    fn face(&self) -> I64Vec3 {
        if self.instance.is_some() { I64Vec3::ZERO } else { self.hit.face.as_i64vec3() }
    }
}

#[cfg(test)]
mod tests {
    use budwood::glam::DVec3;

    use super::*;

    /// A cube of stone from -20 to 20, in a larger one of water.
    fn sunken_cube() -> World {
        let mut world = World::new();
        let mut edit = world.edit().unwrap();
        for (half, material) in [(40, 9), (20, 1)] {
            let cube = Region::new([-half; 3], [half; 3]).unwrap();
            edit.fill(&Shape::cuboid(cube), MaterialId::from_u8(material)).unwrap();
        }
        edit.finish().unwrap();
        world
    }

    #[test]
    fn on_every_face_blocks_are_dug_where_outlined_and_built_just_outside() {
        let mut tools = Tools::new(Vec::new()).unwrap();
        tools.resize(2);
        for way in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let mut world = sunken_cube();
            let ray = Ray::new(Point::center_of([0; 3]) + way * 90.0, -way).unwrap();
            let aim = tools.aim(&world, &ray).unwrap().unwrap();
            let Some(ToolBounds::Box(outlined)) = tools.extent(&aim) else { panic!() };
            let mut changed = |act: fn(&Tools, &mut World, &Aim) -> Result<()>| {
                let before = world.stored();
                act(&tools, &mut world, &aim).unwrap();
                let totals = before.diff(&world.stored(), Region::ALL).totals().unwrap();
                totals.bounds.unwrap()
            };
            let dug = changed(Tools::dig);
            let built = changed(Tools::build);
            assert_eq!((dug, dug.volume(), built.volume()), (outlined, 27, 27));
            assert_eq!(dug.intersection(Region::new([-20; 3], [20; 3]).unwrap()), Some(dug));
            assert_eq!(built.min() - dug.min(), way.as_i64vec3() * 3);
        }
    }

    #[test]
    fn the_smoothing_brush_rounds_the_corner_that_it_is_aimed_at() {
        let mut world = sunken_cube();
        let mut tools = Tools::new(Vec::new()).unwrap();
        tools.tool = Tool::Soften;
        tools.resize(4);
        let aim =
            tools.aim(&world, &Ray::new([18, 90, 18], DVec3::NEG_Y).unwrap()).unwrap().unwrap();
        (0..3).for_each(|_| tools.build(&mut world, &aim).unwrap());
        let found = [[19; 3], [16; 3], [-20; 3]].map(|at| world.get(at).unwrap().get());
        assert_eq!(found, [9, 1, 1]);
    }

    #[test]
    fn water_is_aimed_at_only_while_it_is_in_hand_and_from_outside() {
        let world = sunken_cube();
        let mut tools = Tools::new(Vec::new()).unwrap();
        let height = |tools: &Tools, from: i64| {
            let ray = Ray::new([0, from, 0], DVec3::NEG_Y).unwrap();
            tools.aim(&world, &ray).unwrap().unwrap().point.voxel().y
        };
        assert_eq!(height(&tools, 90), 20);
        tools.choose(1, world.palette());
        assert_eq!([90, 30].map(|from| height(&tools, from)), [40, 20]);
    }
}
