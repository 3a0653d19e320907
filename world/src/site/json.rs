//! Sites as JSON.

use glam::{I64Vec3, UVec3};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Lattice, Site, Sites, describe};
use crate::error::{Error, Result};
use crate::text::decode_text;

/// The other spelling of `cell` and of `radius`: a key for each axis.
const CELL_KEYS: [&str; 3] = ["cx", "cy", "cz"];
const RADIUS_KEYS: [&str; 3] = ["radiusX", "radiusY", "radiusZ"];

/// A site as it is written.
#[derive(Serialize)]
pub(crate) struct SiteJson<'a> {
    id: u64,
    cell: [i64; 3],
    radius: [u32; 3],
    label: &'a str,
    model: Option<&'a str>,
}

impl<'a> From<&'a Site> for SiteJson<'a> {
    fn from(Site { id, cell, radius, label, model }: &'a Site) -> Self {
        let cell = cell.0.to_array();
        let radius = radius.to_array();
        Self { id: *id, cell, radius, label, model: model.as_deref() }
    }
}

impl Sites {
    /// Reads an array of objects with the keys `id`, `cell`, `radius`, `label` and `model`, of which
    /// the last three may be left out.
    ///
    /// `cx`, `cy`, `cz`, `radiusX`, `radiusY`, `radiusZ` and `modelUrl` are read too, and a byte-order
    /// mark is fine. An error names the site.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes).map_err(|error| Error::InvalidSites(error.to_string()))?;
        let objects: Vec<Map<String, Value>> =
            serde_json::from_str(&text).map_err(|error| Error::InvalidSites(error.to_string()))?;
        let mut sites = Self::default();
        for (number, object) in (1..).zip(objects) {
            sites.add(Site::from_object(object, &format!("site number {number} in the list"))?)?;
        }
        Ok(sites)
    }

    /// What [`Sites::from_json`] reads, with a site to a line.
    pub fn to_json(&self) -> String {
        let line = |site| serde_json::to_string(&SiteJson::from(site)).unwrap_or_default();
        format!("[{}]", self.iter().map(line).collect::<Vec<_>>().join(",\n "))
    }
}

impl Site {
    /// An error calls it `unnamed` until its id is known.
    pub(crate) fn from_object(object: Map<String, Value>, unnamed: &str) -> Result<Self> {
        let mut fields = Fields { object, site: unnamed.into() };
        let id = fields.take("id").ok_or_else(|| fields.invalid("it has no \"id\"".into()))?;
        let id = fields.whole("id", &id, 0, (1 << 53) - 1)?.unsigned_abs();
        fields.site = describe(id, "");
        let label = fields.text("label")?.unwrap_or_default();
        fields.site = describe(id, &label);

        let limit = Lattice::current().limit();
        let cell = fields.triple("cell", CELL_KEYS, -limit, limit)?;
        let cell = cell.ok_or_else(|| fields.invalid("it has no \"cell\"".into()))?;
        let radius = fields.triple("radius", RADIUS_KEYS, 0, Self::MAX_RADIUS.into())?;
        let model = match (fields.text("model")?, fields.text("modelUrl")?) {
            (Some(_), Some(_)) => return Err(fields.both("model", "modelUrl")),
            (model, url) => model.or(url),
        };
        if let Some(key) = fields.object.keys().next() {
            let problem = format!("{key:?} is not one of id, cell, radius, label and model");
            return Err(fields.invalid(problem));
        }
        let plain = Self::new(id, cell);
        let radius: UVec3 = radius.map_or(plain.radius, |radius| radius.as_uvec3());
        let site = Self { radius, label, model, ..plain };
        site.validate().map(|()| site)
    }
}

/// The keys of one object that have yet to be read.
struct Fields {
    object: Map<String, Value>,
    site: String,
}

impl Fields {
    fn take(&mut self, key: &str) -> Option<Value> {
        self.object.remove(key).filter(|value| !value.is_null())
    }

    fn text(&mut self, key: &str) -> Result<Option<String>> {
        match self.take(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(other) => Err(self.invalid(format!("{key:?} is {other}, but must be text"))),
        }
    }

    /// An array under `key`, or else a number under each of `parts`.
    fn triple(
        &mut self,
        key: &str,
        parts: [&str; 3],
        min: i64,
        max: i64,
    ) -> Result<Option<I64Vec3>> {
        let (values, keys) = match (self.take(key), parts.map(|part| self.take(part))) {
            (None, [None, None, None]) => return Ok(None),
            (None, [Some(x), Some(y), Some(z)]) => (vec![x, y, z], parts),
            (None, _) => return Err(self.invalid(format!("it needs all three of {parts:?}"))),
            (Some(Value::Array(values)), [None, None, None]) if values.len() == 3 => {
                (values, [key; 3])
            }
            (Some(other), [None, None, None]) => {
                return Err(self.invalid(format!("{key:?} is {other}, but must be three numbers")));
            }
            (Some(_), _) => return Err(self.both(key, parts[0])),
        };
        let [x, y, z] = [0, 1, 2].map(|axis| self.whole(keys[axis], &values[axis], min, max));
        Ok(Some(I64Vec3::new(x?, y?, z?)))
    }

    /// Takes `4.0` too, which is how programs that have only floats write 4. The limits are below 2^53.
    fn whole(&self, key: &str, value: &Value, min: i64, max: i64) -> Result<i64> {
        let number = value.as_f64().filter(|number| number.fract() == 0.0);
        number.map(|number| number as i64).filter(|number| (min..=max).contains(number)).ok_or_else(
            || {
                self.invalid(format!(
                    "{key:?} has {value}, but takes whole numbers from {min} to {max}"
                ))
            },
        )
    }

    fn both(&self, key: &str, other: &str) -> Error {
        self.invalid(format!("it has both {key:?} and its other spelling, {other:?}"))
    }

    fn invalid(&self, problem: String) -> Error {
        Error::InvalidSite { site: self.site.clone(), problem }
    }
}
