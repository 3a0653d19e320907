// The vertex stage of shadows and prepasses. Bevy's own fragment stage follows it.

#import bevy_pbr::{mesh_functions, prepass_io::VertexOutput, view_transformations::position_world_to_clip}
#import budwood::vertex::{Vertex, unpack}

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    let corner = unpack(in.words);
    let position = vec4(corner.position, 1.0);
    var out: VertexOutput;
    out.world_position = mesh_functions::get_world_from_local(in.instance_index) * position;
    out.position = position_world_to_clip(out.world_position.xyz);
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#ifdef NORMAL_PREPASS_OR_DEFERRED_PREPASS
    out.world_normal = mesh_functions::mesh_normal_local_to_world(corner.normal, in.instance_index);
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = mesh_functions::get_previous_world_from_local(in.instance_index) * position;
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = in.instance_index;
#endif
    return out;
}
