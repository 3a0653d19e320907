//! Rendered pictures, as PNG and as arrays of depth.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use budwood_octree::backend::uninterrupted;
use budwood_world::render::Picture;

use crate::error::Problem;
use crate::npy;
use crate::output::Output;
use crate::sources::require_distinct;

type Encoder = fn(&Picture, &mut BufWriter<File>) -> io::Result<()>;

/// Saves a picture's colours as an 8-bit sRGB PNG with alpha.
pub fn save_picture(picture: &Picture, path: impl AsRef<Path>) -> crate::Result<()> {
    save(picture, &[(path.as_ref(), encode_png)])
}

/// Saves a picture as [`save_picture`] does, and its depths as a NumPy array `f32[height][width]`
/// with row 0 on top. Neither file is replaced until both are written.
pub fn save_picture_and_depth(
    picture: &Picture,
    path: impl AsRef<Path>,
    depth_path: impl AsRef<Path>,
) -> crate::Result<()> {
    require_distinct(path.as_ref(), depth_path.as_ref())?;
    save(picture, &[(path.as_ref(), encode_png), (depth_path.as_ref(), encode_depth)])
}

fn save(picture: &Picture, files: &[(&Path, Encoder)]) -> crate::Result<()> {
    let mut written = Vec::new();
    for &(path, encode) in files {
        let output = Output::create(path).and_then(|mut output| {
            encode(picture, output.writer())?;
            output.close()
        });
        written.push((path, output.map_err(|error| Problem::Io(error).in_file(path))?));
    }
    uninterrupted(|| {
        written.into_iter().try_for_each(|(path, output)| {
            output.publish().map_err(|error| Problem::Io(error).in_file(path))
        })
    })
}

/// Writes the bytes of the file that [`save_picture`] saves.
pub fn encode_png(picture: &Picture, out: &mut impl Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, picture.size().x, picture.size().y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.rgba())?;
    Ok(writer.finish()?)
}

fn encode_depth(picture: &Picture, out: &mut BufWriter<File>) -> io::Result<()> {
    npy::write_header(out, "<f4", &[picture.size().y.into(), picture.size().x.into()])?;
    picture.depth().iter().try_for_each(|depth| out.write_all(&depth.to_le_bytes()))
}
