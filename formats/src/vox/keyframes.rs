//! Finding a frame of an animation among a node's keyframes.

use dot_vox::Dict;

/// A node at one frame: a keyframe, and how far it has come towards the next.
pub(super) struct Sample<'a, T> {
    pub(super) from: &'a T,
    pub(super) to: &'a T,
    /// The frames since the first, and the frames between the two.
    pub(super) progress: [u32; 2],
    /// The frame of the node's last keyframe.
    pub(super) last: u32,
}

/// Before its first keyframe and after its last, a node holds that keyframe, unless its `attributes`
/// say that it loops. `number` gives a keyframe's frame.
pub(super) fn sample<'a, T>(
    keyframes: &'a [T],
    number: impl Fn(&T) -> Option<u32>,
    attributes: &Dict,
    frame: u32,
) -> Option<Sample<'a, T>> {
    let mut keyframes = Vec::from_iter(keyframes.iter().map(|it| (number(it).unwrap_or(0), it)));
    keyframes.sort_by_key(|&(frame, _)| frame);
    keyframes.dedup_by_key(|&mut (frame, _)| frame);
    let first = keyframes.first()?.0;
    let last = keyframes.last()?.0;
    let frame = match attributes.get("_loop").is_some_and(|value| value == "1") {
        true if frame > last => first + (frame - first) % (last - first + 1),
        _ => frame.clamp(first, last),
    };
    let place = keyframes.partition_point(|&(start, _)| start <= frame) - 1;
    let (start, from) = keyframes[place];
    let (end, to) = keyframes.get(place + 1).copied().unwrap_or((start, from));
    Some(Sample { from, to, progress: [frame - start, (end - start).max(1)], last })
}
