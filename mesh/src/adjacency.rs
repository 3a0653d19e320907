//! Vertex-to-polygon adjacency, in compressed sparse rows.

/// For each vertex, the numbers of the polygons that have it as a corner, in order.
#[derive(Clone)]
pub(crate) struct VertexAdjacency {
    /// Where each vertex's polygons start, and then where the last one's end.
    starts: Vec<usize>,
    polygons: Vec<u32>,
}

impl VertexAdjacency {
    pub(crate) fn new<const N: usize>(vertices: usize, polygons: &[[u32; N]]) -> Self {
        let mut starts = vec![0; vertices + 1];
        polygons.as_flattened().iter().for_each(|&vertex| starts[vertex as usize] += 1);
        starts.iter_mut().fold(0, |sum, count| {
            *count += sum;
            *count
        });
        let mut adjacency = Self { starts, polygons: vec![0; N * polygons.len()] };
        // Filling from the back moves each start down to its place.
        for (number, polygon) in polygons.iter().enumerate().rev() {
            for &vertex in polygon {
                adjacency.starts[vertex as usize] -= 1;
                adjacency.polygons[adjacency.starts[vertex as usize]] = number as u32;
            }
        }
        adjacency
    }

    #[inline]
    pub(crate) fn around(&self, vertex: u32) -> &[u32] {
        &self.polygons[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }
}

/// The polygon turned so that it starts at `vertex`, which is one of its corners.
#[inline]
pub(crate) fn starting_at<const N: usize>(polygon: [u32; N], vertex: u32) -> [u32; N] {
    let place = polygon.iter().position(|&corner| corner == vertex).unwrap_or(0);
    let mut turned = polygon;
    (0..N).for_each(|corner| turned[corner] = polygon[(place + corner) % N]);
    turned
}
