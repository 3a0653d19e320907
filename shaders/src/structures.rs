//! The structures that the host and the kernels share.

use crate::mirror::structures;

structures! {
    /// The rows of a picture, or the rays of a list, that one dispatch covers. The push constants.
    pub struct Batch {
        /// The first row, a multiple of [`TILE_SIDE`](crate::layout::TILE_SIDE). Buffers of pixels start at this row.
        pub first: u32,
        /// The number of rows or rays.
        pub count: u32,
        /// The rows that go to the film, from and up to, counted from `first`. The others are drawn
        /// only as their neighbours. For the kernels that scale, the rows of the frame to write.
        pub kept: [u32; 2],
        /// Where rays pass, from the centres of their pixels.
        pub jitter: [f32; 2],
        /// The row of the film that the first of the kept rows goes to.
        pub film_row: u32,
        /// How many samples the film has already, or in motion a number that counts the frames.
        pub sample_index: u32,
        /// The row of the radiances and the probes that the first row goes to.
        pub output_row: u32,
        /// The side of the square of pixels that share a probe: 4 at low quality, 2 in motion, and otherwise 1.
        pub probe_stride: u32,
        /// The queue whose jobs the dispatch takes.
        pub queue: u32,
        /// What the width of those rays gains over a unit of distance.
        pub cone_angle: f32,
        /// 1 if a sample does not count once a ray has made a request.
        pub is_exact: u32,
        /// 1 if no ray follows those of the queue. For a blur, 1 if it goes down.
        pub is_last: u32,
        /// For bloom: the picture's width and height.
        pub extent: [u32; 2],
        /// Where on the lens the rays start, from the eye.
        pub eye_shift: [f32; 3],
        /// For bloom: the side of the square of pixels that has one glare.
        pub glare_side: u32,
        /// For bloom: one of the `SOURCE_` constants.
        pub source: u32,
        /// For bloom: 1 if blue is the first byte of a colour.
        pub is_bgra: u32,
        /// 1 if the paths of probes ask for the deferred nodes that they hit.
        pub probes_ask: u32,
        /// 1 if only those pixels are traced whose rays made a request in the last submission.
        pub is_retry: u32,
    }

    /// A root of 4 x 4 x 4 nodes with coordinates of its own, for one range of distances.
    pub struct Window {
        /// The unit cell that holds the anchor.
        pub anchor: [i32; 3],
        /// The logarithm of the side of each of the root's cells, in units. It is even.
        pub shift: i32,
        /// Where the anchor is in that cell.
        pub anchor_fraction: [f32; 3],
        /// This window's units in a base unit: 1, or a smaller power of two.
        pub scale: f32,
        /// The low corner of a box that holds all that is visible.
        pub low: [i32; 3],
        /// The entry of the root of all visible voxels.
        pub visible_root: u32,
        /// The high corner of that box.
        pub high: [i32; 3],
        /// The entry of the root of the ground alone.
        pub ground_root: u32,
        /// The distance at which rays enter this window, in base units.
        pub near: f32,
        /// The distance at which rays leave this window, in base units.
        pub far: f32,
        /// The side of a unit cell, in voxels.
        pub unit: f32,
        /// 1 if no window follows.
        pub last: u32,
        /// The first texel of its boxes and figures, and the one after the last.
        pub boxes: [u32; 2],
        /// Its place among the windows.
        pub index: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// A camera.
    pub struct View {
        /// The direction through the picture's centre.
        pub forward: [f32; 3],
        /// The width of a pixel at distance 0: nonzero just if the camera is orthographic.
        pub pixel_width: f32,
        /// The change of direction, or if orthographic of origin, for a pixel to the right.
        pub right: [f32; 3],
        /// What the width of a pixel gains over a unit of distance.
        pub pixel_angle: f32,
        /// The same as `right`, for a pixel down.
        pub down: [f32; 3],
        /// Descent stops at cells of at most this many pixels: 1, or 0 for no level of detail.
        pub finest_pixels: f32,
        /// The eye, relative to `eye_cell`.
        pub eye: [f32; 3],
        /// 1 if the beams have been traced.
        pub has_beams: u32,
        /// The eye's cell, relative to the anchor.
        pub eye_cell: [i32; 3],
        /// Pads the next field to its alignment in GLSL.
        pub gap: u32,
        /// The picture's width and height.
        pub size: [u32; 2],
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// All that shading needs besides the materials.
    pub struct Lighting {
        /// The unit vector towards what casts shadows: the sun or the moon.
        pub key: [f32; 3],
        /// The factor on radiance before tone mapping.
        pub exposure: f32,
        /// The anchor's coordinates, under [`GRAIN_MASK`](crate::layout::GRAIN_MASK).
        pub grain: [i32; 3],
        /// The packed open voxel that the eye is in, or 0.
        pub medium: u32,
        /// The unit vector towards the sun.
        pub sun: [f32; 3],
        /// The part of the way to full haze that lies between the real eye and [`View::eye`].
        pub haze_start: f32,
        /// The light of the sun or the moon.
        pub key_light: [f32; 3],
        /// The part of that way that a base unit adds.
        pub haze_rate: f32,
        /// The radiance of the sky straight above.
        pub zenith: [f32; 3],
        /// The side of a base unit, in voxels.
        pub base_unit: f32,
        /// The radiance of the sky at the horizon.
        pub horizon: [f32; 3],
        /// The alpha of the sky.
        pub sky_alpha: f32,
        /// The radiance of the sky straight below.
        pub nadir: [f32; 3],
        /// The index of the material that stands for all higher ids too.
        pub last_material: u32,
        /// What the air gains towards the sun.
        pub glow: [f32; 3],
        /// How bright the stars are.
        pub stars: f32,
        /// What an open surface gets from all around when it faces up.
        pub from_above: [f32; 3],
        /// The length of shadow rays, in voxels.
        pub shadow_reach: f32,
        /// The same as `from_above`, when it faces down.
        pub from_below: [f32; 3],
        /// The time in seconds.
        pub time: f32,
        /// 1 for haze in place of the sky.
        pub is_interior: u32,
        /// 1 if colours drift in wide patches, as suits a generated world.
        pub is_mottled: u32,
        /// Where the anchor is under the clouds, in their widths.
        pub cloud_offset: [f32; 2],
        /// The anchor's cell, from the corner of the range of block light.
        pub glow_anchor: [i32; 3],
        /// 1 if there is any block light.
        pub has_glow: u32,
        /// The anchor's cell, from the origin of the lamps and lights.
        pub lamp_anchor: [i32; 3],
        /// The index of the first [`PointLight`].
        pub first_light: u32,
        /// The low corner of the range of the lamps, from their origin.
        pub lamps_low: [f32; 3],
        /// How many lights from the first may have sharp shadows.
        pub sharp_lights: u32,
        /// The high corner of that range.
        pub lamps_high: [f32; 3],
        /// The share of the sky's light that the air around the eye has.
        pub openness: f32,
        /// The red of each of a relief's colours, from the lowest.
        pub ramp_red: [f32; 4],
        /// Their green.
        pub ramp_green: [f32; 4],
        /// Their blue.
        pub ramp_blue: [f32; 4],
        /// The anchor's height as a part of the relief's, what a voxel adds to that, and the steepening; or 0.
        pub relief: [f32; 3],
        /// The part of the sun's light that a thick cloud takes.
        pub cloud_shade: f32,
        /// The strength of bloom.
        pub bloom: f32,
        /// Pads the next field to its alignment in GLSL.
        pub gap: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A sphere around some lamps or lights.
    pub struct LightNode {
        /// Its centre.
        pub center: [f32; 3],
        /// Its radius.
        pub radius: f32,
        /// The light that they give from afar, times the square of the distance.
        pub power: f32,
        /// The index of the first of its two nodes, or under a `LINK_` flag that of its one lamp or light.
        pub link: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A box of glowing voxels.
    pub struct Lamp {
        /// Its centre.
        pub center: [f32; 3],
        /// Its material.
        pub material: u32,
        /// The step from there to the middle of one face.
        pub x: [f32; 3],
        /// A bit for each face that is not covered, numbered as in [`Surface`].
        pub faces: u32,
        /// The step to a second.
        pub y: [f32; 3],
        /// How far in front of a face a shadow ray ends.
        pub lift: f32,
        /// The step to a third.
        pub z: [f32; 3],
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// A point or spot light.
    pub struct PointLight {
        /// Where it is.
        pub position: [f32; 3],
        /// The square of its radius.
        pub softness: f32,
        /// Its colour, times its intensity.
        pub color: [f32; 3],
        /// The cosine of the angle from its direction at which it has faded out.
        pub edge: f32,
        /// The unit vector that it points along.
        pub direction: [f32; 3],
        /// The cosine of the angle at which it begins to fade.
        pub core: f32,
        /// Gives the structure the size of a [`Lamp`].
        pub padding: [f32; 4],
    }

    /// What a debug view shows.
    pub struct Inspection {
        /// One of the `SHOW_` constants.
        pub subject: u32,
        /// The level of the smallest of the root's cubes.
        pub first_level: u32,
        /// How many cubes there are.
        pub cubes: u32,
    }

    /// The images that a picture is scaled to.
    pub struct Frame {
        /// At a distance `d` along the view, in base units, depth is `(x * d + y) / (z * d + w)`.
        pub projection: [f32; 4],
        /// The images' width and height, in pixels.
        pub size: [u32; 2],
        /// The size of the colours that are scaled to them.
        pub colors_size: [u32; 2],
        /// 1 if blue is the first byte of a colour, and red the third.
        pub is_bgra: u32,
        /// The depth of the sky: 0 or 1.
        pub far_depth: f32,
        /// With [`Switch::Fades`](crate::Switch::Fades), the share of its old colour that a pixel keeps.
        pub kept_share: f32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// The frame that the history is of, as seen from this one.
    pub struct Past {
        /// The direction through its centre.
        pub forward: [f32; 3],
        /// The number of [`Change`]s since.
        pub changes: u32,
        /// Gives a point's place across it in widths, from its centre; in perspective, at a depth of 1.
        pub right: [f32; 3],
        /// The number of [`Mover`]s since.
        pub movers: u32,
        /// The same as `right`, for the place down it in heights.
        pub down: [f32; 3],
        /// This frame's exposure, over that one's.
        pub exposure_gain: f32,
        /// From its eye to this one's, in base units.
        pub eye_shift: [f32; 3],
        /// Pads the next field to its alignment in GLSL.
        pub first_gap: u32,
        /// From its anchor to this one's, in base units.
        pub anchor_shift: [f32; 3],
        /// Pads the next field to its alignment in GLSL.
        pub second_gap: u32,
        /// The size of its history of light, at which it was traced.
        pub size: [u32; 2],
        /// The size of its history of colour.
        pub colors_size: [u32; 2],
        /// The most frames that those of colour and of light may count for: 0 for one that is missing.
        pub limits: [f32; 2],
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A box in which something has changed since the last frame, in base units from the eye.
    pub struct Change {
        /// Its low corner.
        pub low: [f32; 3],
        /// The frames over which it is too slight to tell: 0 for an edit, and more for a slow figure.
        pub frames: f32,
        /// Its high corner.
        pub high: [f32; 3],
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// A figure that has changed since the last frame. They are in order of `figure`.
    pub struct Mover {
        /// The first row of the affine map that takes a point on it, from the eye, to where that was.
        pub x: [f32; 4],
        /// The second row.
        pub y: [f32; 4],
        /// The third row.
        pub z: [f32; 4],
        /// Its first texel.
        pub figure: u32,
        /// The most frames that the history of its pixels may count for.
        pub limit: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// Where a pixel's surface was in the last frame.
    pub struct Motion {
        /// From where it is now, in widths and heights of the picture.
        pub offset: [f32; 2],
        /// Its distance from the eye then.
        pub past_distance: f32,
        /// A byte each for the most frames that its colour and its light may keep, and then its figure's tag.
        pub trust: u32,
    }

    /// The ambient light that a traced pixel has gathered over the frames.
    pub struct LightHistory {
        /// Three mantissas of nine bits under their exponent.
        pub light: u32,
        /// Its frames in 32nds, and in the high half its figure's tag.
        pub details: u32,
        /// As in [`Probe`].
        pub plane: f32,
        /// As in [`Probe`].
        pub facing: u32,
    }

    /// The exposed colour that a pixel has gathered over the frames.
    pub struct ColorHistory {
        /// Four half floats: the colour, multiplied by its alpha, and that.
        pub color: [u32; 2],
        /// The least distance around it.
        pub distance: f32,
        /// The weight of its samples.
        pub weight: f32,
    }

    /// What is seen in a mirror, or behind glass or water. Each colour is three half floats. It takes
    /// the place of its ray's [`Surface`].
    pub struct LayerLight {
        /// As in [`Radiance`], and then the voxels that the ray has gone in the first surface's own medium.
        pub direct: [u32; 2],
        /// What `direct` gains for the light that the layer's shadow ray carries.
        pub sunlit: [u32; 2],
        /// As in [`Radiance`].
        pub ambient: [u32; 2],
        /// The distance from the first surface in base units, or [`MAX_DISTANCE`](crate::layout::MAX_DISTANCE).
        pub depth: f32,
        /// As in [`Probe`].
        pub facing: u32,
    }

    /// What the water and glass so far have done to a layer's ray. Its colours are packed as in [`LightHistory`].
    pub struct Passage {
        /// The part of the light from farther on that gets through.
        pub transmitted: u32,
        /// The part of the ambient light that they send back.
        pub scattered: u32,
        /// How far the ray's origin is from the first surface, along its way, in its window's units.
        pub travelled: f32,
        /// How much of that is in the first surface's own medium.
        pub own_depth: f32,
        /// The packed voxel that the ray enters where its medium ends.
        pub beyond: u32,
        /// The face by which it does.
        pub face: u32,
        /// Its distance from there.
        pub exit: f32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// How a voxel looks.
    pub struct Material {
        /// Its linear colour.
        pub albedo: [f32; 3],
        /// One of the `KIND_` constants.
        pub kind: u32,
        /// The light that it gives off, in multiples of its colour.
        pub emission: f32,
        /// 0 for a mirror, 1 for matt.
        pub roughness: f32,
        /// The part of the light that it reflects head on, if it is no metal.
        pub reflectance: f32,
        /// How much of it reflects as a metal does, in its own colour.
        pub metalness: f32,
        /// The part of the light from behind that its surface stops.
        pub opacity: f32,
        /// The rate at which each voxel of depth stops the rest.
        pub attenuation: f32,
        /// The seconds between the peaks of its emission, or 0 if that is steady.
        pub period: f32,
        /// Its detail, and [`MATERIAL_AIMED`](crate::layout::MATERIAL_AIMED).
        pub flags: u32,
    }

    /// A ray to cast.
    pub struct Query {
        /// The voxel of its origin, relative to the anchor.
        pub cell: [i32; 3],
        /// The voxels that stop it: one of the `STOP_` constants.
        pub stop: u32,
        /// Where the origin is in that voxel, from 0 up to but not including 1.
        pub fraction: [f32; 3],
        /// Pads it to an entry.
        pub after_fraction: u32,
        /// Its direction.
        pub direction: [f32; 3],
        /// Pads it to an entry. The four below have one of their own, so that reading them does not
        /// hold the ray in registers.
        pub after_direction: u32,
        /// The distance to start at.
        pub near: f32,
        /// The distance to stop at.
        pub far: f32,
        /// Its width at its origin, for level of detail.
        pub width: f32,
        /// What its width gains over a unit of distance.
        pub angle: f32,
    }

    /// What a ray hit.
    pub struct Surface {
        /// The unit cell, in its window's coordinates, or its figure's. So are the face and normal.
        pub cell: [i32; 3],
        /// The packed voxel, and the fields that the `SURFACE_` constants place.
        pub details: u32,
        /// The distance along the ray.
        pub t: f32,
        /// The fields that the `FORM_` constants place. A picture of cubes alone has neither this nor `normal`.
        pub form: u32,
        /// The unit normal in three signed halves, unless a face of the cell was hit.
        pub normal: [u32; 2],
    }

    /// A ray that leaves a surface, in its window's units.
    pub struct SecondaryRay {
        /// The unit cell of its origin.
        pub cell: [i32; 3],
        /// The high bits of two floats: ten of its width at its origin, under 22 of its range.
        pub extent: u32,
        /// For each axis, 16 bits of its origin's place in that cell, under 16 of its direction.
        pub course: [u32; 3],
        /// The light that it carries, or for a layer's ray its medium and flags.
        pub payload: u32,
    }

    /// The head of a queue. It starts with the arguments of an indirect dispatch that takes its jobs.
    pub struct Queue {
        /// The workgroups along x.
        pub columns: u32,
        /// The workgroups along y.
        pub rows: u32,
        /// The workgroups along z: 1.
        pub layers: u32,
        /// The number of jobs.
        pub count: u32,
    }

    /// The light that a pixel receives, each colour as four half floats.
    pub struct Radiance {
        /// The part that is known, and the pixel's alpha.
        pub direct: [u32; 2],
        /// The part that is yet to be multiplied by the pooled probes, and for a layered pixel the
        /// distance to what it chiefly shows, over that to its surface; or else 0. It is -1 in a quad
        /// that was shaded as one.
        pub ambient: [u32; 2],
    }

    /// A pixel's sample of the light around its surface.
    pub struct Probe {
        /// Four half floats: that light, and once it is pooled, the root mean square of its luminance.
        pub light: [u32; 2],
        /// Where the face's plane is along its axis, in base units from the anchor. On smooth
        /// ground, the distance from the eye.
        pub plane: f32,
        /// The face of a block, `FACE_MISS`, or the packed normal of smooth ground under [`PROBE_SMOOTH`](crate::layout::PROBE_SMOOTH).
        pub facing: u32,
    }

    /// The work of one submission.
    pub struct Counters {
        /// Empty cells crossed.
        pub steps: u32,
        /// Entries read.
        pub loads: u32,
        /// Secondary rays sent. They are always counted.
        pub rays: u32,
        /// [`Request`]s made, of which the first [`MAX_REQUESTS`](crate::layout::MAX_REQUESTS) follow.
        pub requests: u32,
        /// The sum of the square roots of some pixels' luminances, before exposure.
        pub brightness: u32,
        /// The number of those pixels.
        pub metered: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A place at which a ray has hit a node that is deferred.
    pub struct Request {
        /// The unit cell.
        pub cell: [i32; 3],
        /// The index of its window.
        pub window: u32,
    }
}
