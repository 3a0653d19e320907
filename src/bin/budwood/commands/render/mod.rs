//! `budwood render`.

mod flags;

use std::path::{Path, PathBuf};

use budwood::formats::{Sources, save_picture, save_picture_and_depth};
use budwood::world::World;
use budwood::world::render::{Camera, Lens, Options, Picture, Relief, Stage, Staging, Vantage};

use self::flags::{CameraFlags, PictureFlags};
use crate::backend::{Backend, Painter};
use crate::failure::{Failure, Result};
use crate::flight::{self, FrameNames};
use crate::place::off_map;
use crate::source::{SourceArgs, is_heightmap};
use crate::{terminal, values};

const EXAMPLES: &str = "\
Examples:
  budwood render castle.vox -o castle.png
  budwood render castle.vox -o icon.png --size 256x256 --orbit 45,30 --ortho --background transparent
  budwood render isle.bud -o dusk.png --eye -40.5,90,12 --target 300,20,200 --hour 17.5 --samples 32
  budwood render castle.vox --turntable 60 -o turn%02d.png
  budwood render isle.bud --path flight.jsonl -o frame%04d.png";

/// Draw one picture, or the frames of a flight, with no display needed
///
/// By default it frames the content on a floor, or stands at a generated world's spawn point. Up is +Y.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RenderArgs {
    /// The picture to write; with --path or --turntable, a name with %04d for the frame's number, from 0
    #[arg(short, long, value_name = "FILE.png", value_parser = values::file_ending("png"))]
    output: PathBuf,
    /// Also write each pixel's distance to the first surface, as f32[height][width]
    #[arg(long, value_name = "FILE.npy", value_parser = values::file_ending("npy"))]
    depth: Option<PathBuf>,
    /// What draws it
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Print the backend, device, frame time and GPU memory, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten, next_help_heading = "Camera")]
    camera: CameraFlags,
    #[command(flatten, next_help_heading = "Picture")]
    picture: PictureFlags,
}

impl RenderArgs {
    pub(crate) fn run(mut self) -> Result {
        self.picture
            .clip_box
            .iter()
            .try_for_each(|clip| clip.check(self.camera.units, "--clip"))?;
        let painter = match (self.camera.flight.clone(), self.camera.turntable) {
            (Some(path), _) => self.draw_flight(&path)?,
            (None, Some(frames)) => self.draw_turntable(frames)?,
            (None, None) => self.draw_picture()?,
        };
        if self.json { terminal::print_json(&painter.report()) } else { Ok(()) }
    }

    /// Opens the source, and takes the flags' positions into its coordinates.
    fn open(&mut self) -> Result<(World, Sources)> {
        let (world, mut sources) = Sources::read_by(|| self.source.open());
        sources.add(&self.source.path);
        let world = world?;
        let map = self.camera.units.map_of(&world)?;
        self.camera.locate(map.as_ref());
        self.picture.locate(map.as_ref())?;
        Ok((world, sources))
    }

    fn draw_picture(&mut self) -> Result<Painter> {
        let (mut world, sources) = self.open()?;
        self.depth.iter().chain([&self.output]).try_for_each(|output| sources.check(output))?;
        let mut painter = Painter::new(self.backend)?;
        let mut options = self.options(&world)?;
        let (stage, camera) = if self.frames_content(&world) {
            let stage = self.stage_for_framing(&mut world, &mut options)?;
            let camera = self.camera.portrait().camera_for(&stage.subject, options.size)?;
            self.light_subject(&camera, &mut options);
            (stage, camera)
        } else {
            let camera = world.camera(&self.camera.view(), options.size)?;
            terminal::while_busy("generating", || world.generate_view(&camera, &mut options))?;
            (Staging { clip: self.picture.clip, ..Staging::default() }.stage(&mut world)?, camera)
        };
        let picture =
            terminal::while_busy("drawing", || self.draw(&mut painter, &stage, camera, options))?;
        match &self.depth {
            Some(depth) => save_picture_and_depth(&picture, &self.output, depth)?,
            None => save_picture(&picture, &self.output)?,
        }
        Ok(painter)
    }

    fn draw_turntable(&mut self, frames: u32) -> Result<Painter> {
        let names = FrameNames::new(&self.output)?;
        let (mut world, sources) = self.open()?;
        (0..frames as usize).try_for_each(|frame| sources.check(names.of(frame)))?;
        if !self.frames_content(&world) {
            return Err(Failure::usage(
                "a generated world has no end to go around: give --turntable a --clip",
            ));
        }
        let mut painter = Painter::new(self.backend)?;
        let mut options = self.options(&world)?;
        let stage = self.stage_for_framing(&mut world, &mut options)?;
        let mut progress = terminal::progress_bar("drawing");
        for (frame, camera) in
            self.camera.portrait().turntable(&stage.subject, options.size, frames)?.enumerate()
        {
            let camera = camera?;
            self.light_subject(&camera, &mut options);
            save_picture(
                &self.draw(&mut painter, &stage, camera, options.clone())?,
                names.of(frame),
            )?;
            progress((frame + 1) as f64 / f64::from(frames));
        }
        Ok(painter)
    }

    fn draw_flight(&mut self, path: &Path) -> Result<Painter> {
        let names = FrameNames::new(&self.output)?;
        let poses = flight::read(path)?;
        let (mut world, mut sources) = self.open()?;
        sources.add(path);
        (0..poses.len()).try_for_each(|frame| sources.check(names.of(frame)))?;

        let mut painter = Painter::new(self.backend)?;
        let map = self.camera.units.map_of(&world)?;
        let mut view = self.camera.view();
        let mut options = self.options(&world)?;
        let mut progress = terminal::progress_bar("drawing");
        for (frame, pose) in poses.iter().enumerate() {
            view.vantage = pose.vantage;
            if let Vantage::LookAt { eye, target } = &mut view.vantage {
                *eye = off_map(*eye, map.as_ref());
                *target = off_map(*target, map.as_ref());
            }
            options.time = pose.time.unwrap_or(options.time);
            save_picture(&painter.draw_next(&mut world, &view, options.clone())?, names.of(frame))?;
            progress((frame + 1) as f64 / poses.len() as f64);
        }
        Ok(painter)
    }

    /// The options that the flags give, with the relief of a heightmap.
    fn options(&self, world: &World) -> Result<Options> {
        let mut options = self.picture.options(&self.camera);
        if self.picture.relief.unwrap_or(is_heightmap(&self.source.path, world)?) {
            options.relief = Relief::of(&world.stored())?;
        }
        Ok(options)
    }

    /// Whether the camera is to frame something that has an end.
    fn frames_content(&self, world: &World) -> bool {
        let is_placed = matches!(self.camera.view().vantage, Vantage::LookAt { .. });
        !is_placed && (world.recipe().is_none() || self.picture.clip.is_some())
    }

    fn stage_for_framing(&self, world: &mut World, options: &mut Options) -> Result<Stage> {
        options.validate()?;
        world.read_catalog()?;
        if let Some(clip) = self.picture.clip {
            terminal::while_busy("generating", || world.generate(clip))?;
            // A block that is cut out of a landscape is a model, and a cloud would shade all of it.
            options.cloud_shadows.get_or_insert(false);
        }
        let staging = Staging {
            clip: self.picture.clip,
            has_floor: self.picture.has_floor(),
            relief: options.relief,
        };
        Ok(staging.without_base(world)?.stage(world)?)
    }

    fn light_subject(&self, camera: &Camera, options: &mut Options) {
        if !self.picture.places_sun() {
            options.set_sun_beside(camera);
        }
    }

    /// Draws a stage. The depths are those of its subject alone.
    fn draw(
        &self,
        painter: &mut Painter,
        stage: &Stage,
        camera: Camera,
        mut options: Options,
    ) -> Result<Picture> {
        if let Some(aperture) = self.camera.aperture {
            let focus =
                self.camera.focus.map_or_else(|| stage.focus(&self.camera.view(), &camera), Ok)?;
            options.lens = Some(Lens::new(aperture, focus));
        }
        let Some((scene, above_floor)) = stage.on_floor(camera, &mut options)? else {
            return painter.still(&stage.subject, &camera, &options);
        };
        let picture = painter.still(scene, &above_floor, &options)?;
        if self.depth.is_none() {
            return Ok(picture);
        }
        let depth = painter.depths(&stage.subject, &camera, &options)?;
        Ok(Picture::new(options.size, picture.rgba().to_vec(), depth))
    }
}
