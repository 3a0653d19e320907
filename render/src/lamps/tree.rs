//! A light tree: a BVH of lights, in which a random walk finds each about as often as it matters
//! (Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018).

use glam::Vec3;

/// A sphere around some lights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightNode {
    /// The mean of their positions, by power.
    pub center: Vec3,
    /// How far they reach from there.
    pub radius: f32,
    /// The light that they give a surface which faces them from afar, times the square of its distance.
    pub power: f32,
    /// What it holds.
    pub link: LightLink,
}

/// What a [`LightNode`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightLink {
    /// The light with this index.
    Light(u32),
    /// The two nodes from this index on.
    Pair(u32),
}

/// A binary tree of lights, split at the median of the longest axis.
#[derive(Debug)]
pub struct LightTree {
    /// The root, and then pairs of nodes.
    pub nodes: Vec<LightNode>,
}

impl LightNode {
    /// A guess at the light that a surface gets from it. It is 0 only if the surface gets none.
    pub fn importance(&self, point: Vec3, normal: Vec3) -> f32 {
        let way = self.center - point;
        let distance = way.length();
        let cosine = ((way.dot(normal) + self.radius) / (distance + self.radius)).max(0.0);
        self.power * cosine / (distance * distance + 0.25 * self.radius * self.radius)
    }
}

impl LightTree {
    /// The tree over some leaves, unless there are none.
    pub fn new(mut leaves: Vec<LightNode>) -> Option<Self> {
        let mut tree = Self { nodes: vec![*leaves.first()?] };
        tree.build(0, &mut leaves);
        Some(tree)
    }

    /// The index of the light that a number from 0 up to 1 leads to, and the chance of that.
    pub fn choose(&self, point: Vec3, normal: Vec3, mut number: f32) -> Option<(usize, f32)> {
        let mut node = &self.nodes[0];
        let mut chance = 1.0;
        loop {
            let first = match node.link {
                LightLink::Light(index) => return Some((index as usize, chance)),
                LightLink::Pair(first) => first as usize,
            };
            let [lower, upper] =
                [first, first + 1].map(|it| self.nodes[it].importance(point, normal));
            let split = Some(lower / (lower + upper)).filter(|it| it.is_finite())?;
            let is_upper = number >= split;
            let (start, share) = if is_upper { (split, 1.0 - split) } else { (0.0, split) };
            number = ((number - start) / share).min(1f32.next_down());
            chance *= share;
            node = &self.nodes[first + usize::from(is_upper)];
        }
    }

    fn build(&mut self, index: usize, leaves: &mut [LightNode]) {
        if let [leaf] = leaves {
            return self.nodes[index] = *leaf;
        }
        let centers = || leaves.iter().map(|it| it.center);
        let extent = centers().fold(Vec3::MIN, Vec3::max) - centers().fold(Vec3::MAX, Vec3::min);
        let power: f32 = leaves.iter().map(|it| it.power).sum();
        let center: Vec3 = leaves.iter().map(|it| it.center * (it.power / power)).sum();
        let radius =
            leaves.iter().map(|it| it.center.distance(center) + it.radius).fold(0.0, f32::max);
        let first = self.nodes.len();
        self.nodes[index] =
            LightNode { center, radius, power, link: LightLink::Pair(first as u32) };
        self.nodes.extend([leaves[0]; 2]);

        let axis = extent.max_position();
        let half = leaves.len() / 2;
        leaves.select_nth_unstable_by(half, |a, b| a.center[axis].total_cmp(&b.center[axis]));
        let (lower, upper) = leaves.split_at_mut(half);
        self.build(first, lower);
        self.build(first + 1, upper);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_light_in_front_is_chosen_as_often_as_its_chance_says() {
        let leaf = |index: u32| LightNode {
            center: Vec3::new(3.0, 7.0, 11.0).map(|it| (it * index as f32 % 23.0) - 8.5),
            radius: 0.4,
            power: 1.0 + (index % 5) as f32,
            link: LightLink::Light(index),
        };
        let tree = LightTree::new((0..21).map(leaf).collect()).unwrap();
        let mut found = [(0.0, 0.0); 21];
        let draws = 1 << 16;
        for draw in 0..draws {
            let number = (draw as f32 + 0.5) / draws as f32;
            if let Some((index, chance)) = tree.choose(Vec3::ZERO, Vec3::Y, number) {
                found[index] = (found[index].0 + 1.0 / draws as f32, chance);
            }
        }
        for (index, (share, chance)) in (0..).zip(found) {
            assert_eq!(share > 0.0, leaf(index).center.y > 0.0, "{index}");
            assert!((share - chance).abs() < 1e-4, "{share} for {chance}");
        }
    }
}
