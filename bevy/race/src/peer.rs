//! `bevy_voxel_world` on the course.

use bevy::camera::{CameraProjection, RenderTargetInfo};
use bevy::ecs::system::SystemState;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy_voxel_world::prelude::*;

use crate::course::{CEILING, EYE, FLOOR, RANGE, Runner, Stuff, headless, height, stuff};

const CHUNK_SIDE: i32 = 32;
/// A chunk is generated with one more voxel on each side.
const PADDED: i32 = CHUNK_SIDE + 2;

/// The app.
pub struct Peer {
    app: App,
    /// The chunks that have been asked for, or edited, and are not back.
    pending: HashSet<IVec3>,
}

#[derive(Clone, Default, Resource)]
struct Hills {
    /// Whether only the chunks that the camera faces are kept, as by default. The others then come
    /// only as the camera turns, and cast no shadows.
    is_only_in_view: bool,
}

impl Peer {
    /// An app that has run no frame.
    pub fn new(is_only_in_view: bool) -> Self {
        let plugin = VoxelWorldPlugin::with_config(Hills { is_only_in_view });
        let mut app = headless();
        app.init_asset::<Mesh>().init_asset::<Shader>().init_asset::<StandardMaterial>();
        app.add_plugins(plugin.with_material(StandardMaterial::default())).finish();

        // A renderer would work these out.
        let mut camera = Camera::default();
        let lens = PerspectiveProjection { aspect_ratio: 16.0 / 9.0, ..default() };
        camera.computed.clip_from_view = lens.get_clip_from_view();
        camera.computed.target_info =
            Some(RenderTargetInfo { physical_size: [1920, 1080].into(), scale_factor: 1.0 });
        let transform =
            Transform::from_translation(EYE).looking_to(Vec3::new(0.0, -0.3, -1.0), Vec3::Y);
        let marker = VoxelWorldCamera::<Hills>::default();
        app.world_mut().spawn((camera, transform, GlobalTransform::from(transform), marker));
        Self { app, pending: HashSet::new() }
    }

    fn with_voxels<T>(&mut self, work: impl FnOnce(VoxelWorld<Hills>) -> T) -> Option<T> {
        let mut state = SystemState::<VoxelWorld<Hills>>::new(self.app.world_mut());
        state.get_mut(self.app.world_mut()).ok().map(work)
    }

    fn drain<M: Message>(&mut self) -> Vec<M> {
        self.app.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }
}

impl Runner for Peer {
    // It announces a chunk in the frame after that which gave it its mesh.
    const LATE_FRAMES: u32 = 1;

    fn frame(&mut self) -> bool {
        self.app.update();
        let started = self.drain::<ChunkWillRemesh<Hills>>().into_iter().map(|it| it.chunk_key);
        let edited = self.drain::<ChunkWillUpdate<Hills>>().into_iter().map(|it| it.chunk_key);
        self.pending.extend(started.chain(edited));
        let spawned = self.drain::<ChunkWillSpawn<Hills>>().into_iter().map(|it| it.chunk_key);
        let gone = self.drain::<ChunkWillDespawn<Hills>>().into_iter().map(|it| it.chunk_key);
        spawned.chain(gone).for_each(|chunk| _ = self.pending.remove(&chunk));
        self.pending.is_empty()
    }

    fn edit(&mut self, edits: &[(IVec3, Stuff)]) {
        self.with_voxels(|mut voxels| {
            edits.iter().for_each(|&(at, stuff)| voxels.set_voxel(at, voxel_of(stuff)))
        });
    }

    fn get(&mut self, voxel: IVec3) -> Option<Stuff> {
        let voxel = self.with_voxels(|voxels| voxels.get_voxel(voxel))?;
        [Stuff::Air, Stuff::Grass, Stuff::Soil, Stuff::Rock]
            .into_iter()
            .find(|&it| voxel_of(it) == voxel)
    }
}

impl VoxelWorldConfig for Hills {
    type MaterialIndex = u8;
    type ChunkUserBundle = ();

    fn spawning_distance(&self) -> u32 {
        (RANGE / CHUNK_SIDE) as u32
    }

    fn chunk_spawn_strategy(&self) -> ChunkSpawnStrategy {
        if self.is_only_in_view { default() } else { ChunkSpawnStrategy::Close }
    }

    fn chunk_despawn_strategy(&self) -> ChunkDespawnStrategy {
        if self.is_only_in_view { default() } else { ChunkDespawnStrategy::FarAway }
    }

    fn voxel_lookup_delegate(&self) -> VoxelLookupDelegate {
        Box::new(|chunk, _, _| {
            let min = chunk * CHUNK_SIDE - 1;
            if min.y >= CEILING {
                return Box::new(|_, _| WorldVoxel::Air);
            } else if min.y + PADDED <= FLOOR {
                return Box::new(|_, _| voxel_of(Stuff::Rock));
            }
            // The heights wait for the first voxel, which is asked for on a worker.
            let mut heights = Vec::new();
            Box::new(move |at, _| {
                if heights.is_empty() {
                    heights.extend(
                        (0..PADDED * PADDED)
                            .map(|it| height(min.x + it % PADDED, min.z + it / PADDED)),
                    );
                }
                voxel_of(stuff(at.y, heights[(at.x - min.x + PADDED * (at.z - min.z)) as usize]))
            })
        })
    }
}

fn voxel_of(stuff: Stuff) -> WorldVoxel {
    if stuff == Stuff::Air { WorldVoxel::Air } else { WorldVoxel::Solid(stuff as u8) }
}
