//! Lidar points in LAS and LAZ files, which the `las` crate decodes.
//!
//! The format is specified at <https://www.asprs.org/wp-content/uploads/2019/07/LAS_1_4_r15.pdf>.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use budwood_octree::backend::check_interrupt;
use budwood_world::backend::decode_text_lossy;
use geotiff_core::geokeys::GeoKeyDirectory;
use glam::DVec3;
use las::point::Classification;
use las::{Header, Reader};

use super::cloud::{Extent, Sample};
use super::crs::Crs;
use super::geotiff::{KEY_DIRECTORY, KEY_NUMBERS, KEY_TEXT};
use super::metadata::Metadata;
use crate::error::{Problem, Result};
use crate::input;
use crate::progress::Progress;

/// Points are decoded about this many bytes at a time.
const BATCH_BYTES: u64 = 1 << 22;
const PROJECTION_USER: &str = "LASF_Projection";
const WKT_RECORD: u16 = 2112;

/// A file that has been read through once. Its points are not held, but read again.
pub(super) struct LasFile<'a> {
    path: &'a Path,
    is_ground_only: bool,
    /// Measured, since a header's own bounds are often wrong.
    pub(super) extent: Extent,
    /// The highest channel of any colour. Many writers leave colours of 8 bits unscaled, and some leave all black.
    brightest: u16,
}

impl<'a> LasFile<'a> {
    pub(super) fn open(
        path: &'a Path,
        is_ground_only: bool,
        progress: &mut Progress,
    ) -> Result<Self> {
        let mut extent = Extent::EMPTY;
        let mut brightest = 0;
        read(path, is_ground_only, progress, |position, color| {
            extent.add(position);
            brightest = color.into_iter().fold(brightest, u16::max);
            Ok(())
        })?;
        Ok(Self { path, is_ground_only, extent, brightest })
    }

    pub(super) fn crs(&self) -> Result<Crs> {
        let mut metadata = Metadata { crs: crs_of(reader(self.path)?.header()), ..Metadata::NONE };
        metadata.read_sidecars(self.path)?;
        Ok(metadata.crs)
    }

    pub(super) fn each(
        &self,
        progress: &mut Progress,
        visit: &mut dyn FnMut(Sample) -> Result<()>,
    ) -> Result<()> {
        let shift = if self.brightest > u8::MAX.into() { 8 } else { 0 };
        read(self.path, self.is_ground_only, progress, |position, color| {
            visit(Sample {
                position,
                color: (self.brightest > 0).then(|| color.map(|it| (it >> shift) as u8)),
            })
        })
    }
}

/// Visits the points that are wanted, which noise and withheld points never are. That is half of an import's work.
fn read(
    path: &Path,
    is_ground_only: bool,
    progress: &mut Progress,
    mut visit: impl FnMut(DVec3, [u16; 3]) -> Result<()>,
) -> Result<()> {
    let mut reader = reader(path)?;
    let total = reader.header().number_of_points();
    let batch = BATCH_BYTES / u64::from(reader.header().point_format().len());
    let mut done = 0;
    while done < total {
        let points = decoded(|| reader.read_points(batch))?;
        if points.is_empty() {
            return Err(damaged(format!("its header claims {total} points, and it has {done}")));
        }
        for point in points.points() {
            let point = point.map_err(damaged)?;
            let is_wanted = match point.classification {
                Classification::Ground => true,
                Classification::LowPoint | Classification::HighNoise => false,
                _ => !is_ground_only,
            };
            if is_wanted && !point.is_withheld {
                let color = point.color.map_or([0; 3], |it| [it.red, it.green, it.blue]);
                visit(DVec3::new(point.x, point.y, point.z), color)?;
            }
        }
        check_interrupt()?;
        done += points.len() as u64;
        progress.advance(points.len() as u64, total.saturating_mul(2));
    }
    Ok(())
}

fn reader(path: &Path) -> Result<Reader> {
    checked_reader(BufReader::new(input::open(path)?))
}

/// The decoder makes room for as many chunks, and as long a record, as a file claims. Damage to either would abort.
fn checked_reader(mut file: impl Read + Seek + Send + Sync + 'static) -> Result<Reader> {
    // Each chunk starts with one whole point.
    const MIN_CHUNK_BYTES: u64 = 20;
    let length = file.seek(SeekFrom::End(0)).map_err(damaged)?;
    if let Ok(Some(chunks)) = claimed_chunks(&mut file)
        && u64::from(chunks) > length / MIN_CHUNK_BYTES
    {
        return Err(damaged(format!("it claims {chunks} chunks in {length} bytes")));
    }
    if let Some(bytes) = claimed_record_bytes(&mut file).filter(|&it| it > length) {
        return Err(damaged(format!("it claims a record of {bytes} bytes in {length}")));
    }
    file.rewind().map_err(damaged)?;
    decoded(|| Reader::new(file))
}

/// The LAZ decoder panics at many kinds of damage, as at a list of a point's fields that is empty or of the wrong length.
fn decoded<T>(decode: impl FnOnce() -> las::Result<T>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(decode));
    result.map_err(|_| damaged("its points cannot be decoded"))?.map_err(damaged)
}

/// The count in a LAZ file's table of chunks, if there is one.
fn claimed_chunks(file: &mut (impl Read + Seek)) -> io::Result<Option<u32>> {
    const POINTS_OFFSET: SeekFrom = SeekFrom::Start(96);
    const POINT_FORMAT: SeekFrom = SeekFrom::Start(104);
    const COMPRESSED: u8 = 0xC0;
    let [format] = bytes_at(file, POINT_FORMAT)?;
    let points = u32::from_le_bytes(bytes_at(file, POINTS_OFFSET)?);
    // A writer that cannot seek leaves the table's offset at the end, and not before the points.
    for place in [SeekFrom::Start(points.into()), SeekFrom::End(-8)] {
        let table = i64::from_le_bytes(bytes_at(file, place)?);
        if format & COMPRESSED != 0 && table > points.into() {
            return Ok(Some(u32::from_le_bytes(bytes_at(
                file,
                SeekFrom::Start(table as u64 + 4),
            )?)));
        }
    }
    Ok(None)
}

/// The length of the first extended record, which is the only one that the decoder reads.
fn claimed_record_bytes(file: &mut (impl Read + Seek)) -> Option<u64> {
    const LENGTH_OFFSET: u64 = 20;
    file.rewind().ok()?;
    let start = las::raw::Header::read_from(&mut *file).ok()?.evlr?.start_of_first_evlr;
    bytes_at(file, SeekFrom::Start(start.checked_add(LENGTH_OFFSET)?)).ok().map(u64::from_le_bytes)
}

fn bytes_at<const N: usize>(file: &mut (impl Read + Seek), place: SeekFrom) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(place)?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

/// The system in a file's records: as well-known text, or as the three tags of a GeoTIFF.
fn crs_of(header: &Header) -> Crs {
    let record = |id: u16| {
        let mut records =
            header.all_vlrs().filter(|it| it.user_id.eq_ignore_ascii_case(PROJECTION_USER));
        records.find(|it| it.record_id == id).map_or(&[][..], |it| &it.data)
    };
    let text = |id: u16| decode_text_lossy(record(id)).trim_end_matches('\0').to_owned();
    let wkt = text(WKT_RECORD);
    if !wkt.trim().is_empty() {
        return Crs::from_wkt(&wkt);
    }
    let directory = Vec::from_iter(
        record(KEY_DIRECTORY).as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)),
    );
    let numbers =
        Vec::from_iter(record(KEY_NUMBERS).as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)));
    GeoKeyDirectory::parse(&directory, &numbers, &text(KEY_TEXT))
        .as_ref()
        .map_or(Crs::UNNAMED, Crs::from_geokeys)
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::Invalid(format!("the file is truncated or damaged, or is no LAS or LAZ file: {cause}"))
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::checked_reader;

    fn laz_of_one_point() -> Vec<u8> {
        let mut header = las::Builder::from((1, 2));
        header.point_format.is_compressed = true;
        let mut writer =
            las::Writer::new(Cursor::new(Vec::new()), header.into_header().unwrap()).unwrap();
        writer.write_point(las::Point::default()).unwrap();
        writer.into_inner().unwrap().into_inner()
    }

    #[test]
    fn a_list_of_no_fields_is_refused() {
        let mut bytes = laz_of_one_point();
        // The count and then the one field, of six bytes, come just before the points.
        let points = u32::from_le_bytes(*bytes[96..].first_chunk().unwrap()) as usize;
        assert_eq!(std::mem::replace(&mut bytes[points - 8], 0), 1);
        let error = checked_reader(Cursor::new(bytes)).err().unwrap();
        assert!(error.to_string().contains("cannot be decoded"), "{error}");
    }

    #[test]
    fn a_damaged_count_of_chunks_is_refused() {
        let mut bytes = laz_of_one_point();
        assert!(checked_reader(Cursor::new(bytes.clone())).is_ok());

        let points = u32::from_le_bytes(*bytes[96..].first_chunk().unwrap()) as usize;
        let table = u64::from_le_bytes(*bytes[points..].first_chunk().unwrap()) as usize;
        bytes[table + 4..table + 8].fill(0xFF);
        let error = checked_reader(Cursor::new(bytes)).err().unwrap();
        assert!(error.to_string().contains("claims 4294967295 chunks"), "{error}");
    }

    #[test]
    fn a_damaged_length_of_a_record_is_refused() {
        let mut header = las::Builder::from((1, 4));
        header.evlrs.push(las::Vlr { data: vec![0; 70_000], ..las::Vlr::default() });
        let writer = las::Writer::new(Cursor::new(Vec::new()), header.into_header().unwrap());
        let mut bytes = writer.unwrap().into_inner().unwrap().into_inner();
        assert!(checked_reader(Cursor::new(bytes.clone())).is_ok());

        let record = u64::from_le_bytes(*bytes[235..].first_chunk().unwrap()) as usize;
        bytes[record + 26] = 1;
        let error = checked_reader(Cursor::new(bytes)).err().unwrap();
        assert!(error.to_string().contains("claims a record of"), "{error}");
    }
}
