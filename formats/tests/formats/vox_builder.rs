//! Builds `.vox` files, sound or not, with none of the code under test.

pub(crate) type Entries<'a> = &'a [(&'a str, &'a str)];

/// A file in the making. Nodes have the ids that they are given, in the order that they are added.
#[derive(Clone, Default)]
pub(crate) struct Vox {
    chunks: Vec<u8>,
}

pub(crate) fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn dictionary(entries: Entries) -> Vec<u8> {
    let text = |text: &str| [words(&[text.len() as i32]), text.into()].concat();
    let pairs = entries.iter().flat_map(|(key, value)| [text(key), text(value)].concat());
    words(&[entries.len() as i32]).into_iter().chain(pairs).collect()
}

impl Vox {
    /// A file in which colour `n` is `[n, 0, 0]`, so that a voxel's red tells its number.
    pub(crate) fn with_numbered_colors() -> Self {
        let colors = (1..=256).flat_map(|number| [number as u8, 0, 0, 255]);
        Self::default().chunk(b"RGBA", &[colors.collect()])
    }

    pub(crate) fn chunk(mut self, id: &[u8; 4], parts: &[Vec<u8>]) -> Self {
        let content = parts.concat();
        self.chunks.extend([id.to_vec(), words(&[content.len() as i32, 0]), content].concat());
        self
    }

    pub(crate) fn model(self, size: [i32; 3], cells: &[[u8; 4]]) -> Self {
        self.chunk(b"SIZE", &[words(&size)])
            .chunk(b"XYZI", &[words(&[cells.len() as i32]), cells.concat()])
    }

    /// A model of one voxel.
    pub(crate) fn dot(self, color: u8) -> Self {
        self.model([1, 1, 1], &[[0, 0, 0, color]])
    }

    pub(crate) fn transform(self, id: i32, child: i32, keyframe: Entries) -> Self {
        self.full_transform([id, child, -1], &[], &[keyframe])
    }

    pub(crate) fn full_transform(
        self,
        [id, child, layer]: [i32; 3],
        attributes: Entries,
        keyframes: &[Entries],
    ) -> Self {
        let fields = words(&[child, -1, layer, keyframes.len() as i32]);
        let keyframes = keyframes.iter().flat_map(|keyframe| dictionary(keyframe)).collect();
        self.chunk(b"nTRN", &[words(&[id]), dictionary(attributes), fields, keyframes])
    }

    pub(crate) fn group(self, id: i32, children: &[i32]) -> Self {
        self.chunk(b"nGRP", &[words(&[id, 0, children.len() as i32]), words(children)])
    }

    pub(crate) fn shape(self, id: i32, model: i32) -> Self {
        self.animated_shape(id, &[(model, &[])])
    }

    pub(crate) fn animated_shape(self, id: i32, models: &[(i32, Entries)]) -> Self {
        let entry =
            |&(model, entries): &(i32, Entries)| [words(&[model]), dictionary(entries)].concat();
        let entries = models.iter().flat_map(entry).collect();
        self.chunk(b"nSHP", &[words(&[id, 0, models.len() as i32]), entries])
    }

    pub(crate) fn layer(self, id: i32, attributes: Entries) -> Self {
        self.chunk(b"LAYR", &[words(&[id]), dictionary(attributes), words(&[-1])])
    }

    pub(crate) fn material(self, color: i32, settings: Entries) -> Self {
        self.chunk(b"MATL", &[words(&[color]), dictionary(settings)])
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.bytes_of_version(150)
    }

    pub(crate) fn bytes_of_version(&self, version: i32) -> Vec<u8> {
        let sizes = words(&[0, self.chunks.len() as i32]);
        [b"VOX ".as_slice(), &words(&[version]), b"MAIN", &sizes, &self.chunks].concat()
    }
}
