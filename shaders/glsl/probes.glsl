// Reading each pixel's probe.

#include "view.glsl"

EARLIER(BINDING_PROBES, EarlierProbesBlock, earlier_probes);

Probe probe_of(uvec2 pixel) {
    return read_Probe(earlier_probes, output_index(pixel));
}
