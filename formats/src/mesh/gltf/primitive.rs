//! One primitive's triangles and vertices: decompressed, morphed and skinned.

use glam::{DAffine3, DVec3, DVec4};

use super::buffers::Buffers;
use super::document::{JsonUint, Primitive};
use super::draco::DracoMesh;
use crate::error::{Problem, Result};

const POSITION: &str = "POSITION";
const COLOR: &str = "COLOR_0";
const TRIANGLES: JsonUint = JsonUint(4);
const STRIP: JsonUint = JsonUint(5);
const FAN: JsonUint = JsonUint(6);

/// How many triangles and vertices a primitive's accessors say that it has.
pub(super) struct DeclaredCounts {
    pub(super) triangles: u64,
    pub(super) vertices: u64,
}

impl DeclaredCounts {
    pub(super) fn of(primitive: &Primitive, data: &Buffers) -> Result<Self> {
        let count = |list: Option<JsonUint>| {
            list.map(|it| Ok::<_, Problem>(data.accessor(it)?.count.0)).transpose()
        };
        let vertices = count(primitive.attributes.get(POSITION).copied())?.unwrap_or_default();
        let corners = count(primitive.indices)?.unwrap_or(vertices);
        let is_list = !matches!(primitive.mode, Some(STRIP | FAN));
        Ok(Self {
            triangles: if is_list { corners / 3 } else { corners.saturating_sub(2) },
            vertices,
        })
    }
}

pub(super) struct PrimitiveGeometry<'a, 'file> {
    data: &'a Buffers<'file>,
    primitive: &'a Primitive,
    draco: Option<DracoMesh>,
    /// The weight of each morph target.
    weights: &'a [f64],
    pub(super) positions: Vec<[f64; 3]>,
}

impl<'a, 'file> PrimitiveGeometry<'a, 'file> {
    /// Reads a primitive's positions, unless it is points or lines, or has none.
    pub(super) fn read(
        primitive: &'a Primitive,
        weights: &'a [f64],
        data: &'a Buffers<'file>,
    ) -> Result<Option<Self>> {
        match primitive.mode.unwrap_or(TRIANGLES) {
            TRIANGLES | STRIP | FAN => {}
            JsonUint(0..4) => return Ok(None),
            mode => {
                return Err(Problem::Invalid(format!(
                    "its mode {mode} is not one that glTF defines"
                )));
            }
        }
        let draco = match &primitive.extensions.draco {
            Some(packed) => {
                let DeclaredCounts { triangles, vertices } = DeclaredCounts::of(primitive, data)?;
                // Without indices, the count of vertices is all that bounds that of the triangles.
                let most = if primitive.indices.is_some() {
                    triangles.max(vertices)
                } else {
                    4 * vertices
                };
                Some(DracoMesh::decode(data.view(packed.buffer_view)?, most)?)
            }
            None => None,
        };
        let mut geometry = Self { data, primitive, draco, weights, positions: Vec::new() };
        geometry.positions = geometry.morphed(POSITION)?;
        Ok(Some(geometry).filter(|it| !it.positions.is_empty()))
    }

    /// Each triangle's vertices, which are all among the positions.
    pub(super) fn triangles(&self) -> Result<Vec<[usize; 3]>> {
        let count = self.positions.len();
        let corners: Vec<usize> = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(indices)) if self.data.is_blank(indices) => Vec::new(),
            (None, Some(indices)) => {
                self.data.read(indices, count)?.into_iter().map(|[index]| index as usize).collect()
            }
            (None, None) => (0..count).collect(),
        };
        if let Some(index) = corners.iter().find(|&&index| index >= count) {
            return Err(Problem::Invalid(format!(
                "an index is {index}, but it has {count} vertices"
            )));
        }
        let seconds = 1..corners.len().saturating_sub(1);
        // Draco gives a list, whatever went into it.
        Ok(match self.primitive.mode.filter(|_| self.draco.is_none()) {
            Some(STRIP) => seconds
                .map(|nth| [nth - 1, nth + 1 - nth % 2, nth + nth % 2].map(|it| corners[it]))
                .collect(),
            Some(FAN) => seconds.map(|nth| [0, nth, nth + 1].map(|it| corners[it])).collect(),
            _ => corners.as_chunks().0.to_vec(),
        })
    }

    /// Whether an attribute has any data.
    pub(super) fn has(&self, name: &str) -> bool {
        self.draco_id(name).is_some()
            || self.primitive.attributes.get(name).is_some_and(|&it| !self.data.is_blank(it))
    }

    /// Linear RGB and alpha for each vertex, or nothing.
    pub(super) fn colors(&self) -> Result<Vec<DVec4>> {
        let layout =
            self.primitive.attributes.get(COLOR).map(|&it| self.data.layout(it)).transpose()?;
        Ok(if layout.is_some_and(|layout| layout.components == 4) {
            self.morphed::<4>(COLOR)?.into_iter().map(DVec4::from).collect()
        } else {
            self.morphed::<3>(COLOR)?
                .into_iter()
                .map(|color| DVec3::from(color).extend(1.0))
                .collect()
        })
    }

    /// An attribute with its morph targets added, or nothing if the primitive lacks it.
    pub(super) fn morphed<const N: usize>(&self, name: &str) -> Result<Vec<[f64; N]>> {
        let mut values = self.attribute::<N>(name)?;
        for (target, &weight) in self.primitive.targets.iter().zip(self.weights) {
            let accessor = target.get(name).filter(|&&it| weight != 0.0 && !self.data.is_blank(it));
            let Some(&accessor) = accessor else { continue };
            let plausible = values.len();
            let mut add = |steps: &mut dyn Iterator<Item = &[f64]>| {
                for (value, step) in values.iter_mut().zip(steps) {
                    value.iter_mut().zip(step).for_each(|(value, step)| *value += weight * step);
                }
            };
            // A target may move a colour and leave its alpha.
            if N == 4 && self.data.layout(accessor)?.components == 3 {
                add(&mut self.data.read::<3>(accessor, plausible)?.iter().map(|it| &it[..]));
            } else {
                add(&mut self.data.read::<N>(accessor, plausible)?.iter().map(|it| &it[..]));
            }
        }
        Ok(values)
    }

    /// Applies linear blend skinning. Tells whether the joints mirror most vertices.
    pub(super) fn skin(&mut self, joints: &[DAffine3]) -> Result<bool> {
        let mut sums = vec![DVec4::ZERO; self.positions.len()];
        let mut handedness = 0.0;
        let signs = Vec::from_iter(joints.iter().map(|joint| joint.matrix3.determinant().signum()));
        for set in (0..).take_while(|set| self.has(&format!("WEIGHTS_{set}"))) {
            let numbers = self.attribute::<4>(&format!("JOINTS_{set}"))?;
            let weights = self.attribute::<4>(&format!("WEIGHTS_{set}"))?;
            for (nth, (sum, weights)) in sums.iter_mut().zip(weights).enumerate() {
                let numbers = numbers.get(nth).copied().unwrap_or_default();
                for (number, weight) in numbers.into_iter().zip(weights).filter(|it| it.1 != 0.0) {
                    let joint = JsonUint(number as u64).of(joints, "joint")?;
                    *sum += joint.transform_point3(self.positions[nth].into()).extend(1.0) * weight;
                    handedness += signs[number as usize] * weight;
                }
            }
        }
        // Quantised weights sum to nearly 1, and the rest would move a vertex by a share of its distance from zero.
        for (position, sum) in self.positions.iter_mut().zip(sums).filter(|(_, sum)| sum.w != 0.0) {
            *position = (sum.truncate() / sum.w).into();
        }
        Ok(handedness < 0.0)
    }

    pub(super) fn is_skinned(&self) -> bool {
        self.has("WEIGHTS_0")
    }

    fn draco_id(&self, name: &str) -> Option<(&DracoMesh, JsonUint)> {
        self.draco
            .as_ref()
            .zip(self.primitive.extensions.draco.as_ref()?.attributes.get(name).copied())
    }

    fn attribute<const N: usize>(&self, name: &str) -> Result<Vec<[f64; N]>> {
        let Some(&accessor) = self.primitive.attributes.get(name).filter(|_| self.has(name)) else {
            return Ok(Vec::new());
        };
        let Some((draco, id)) = self.draco_id(name) else {
            return self.data.read(accessor, self.positions.len());
        };
        let layout = self.data.layout(accessor)?;
        let elements = draco.attribute::<N>(id)?.into_iter();
        Ok(elements.map(|element| element.map(|number| layout.value(number))).collect())
    }
}
