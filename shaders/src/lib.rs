//! Budwood's GLSL, its SPIR-V, and the layouts that it shares with the host.
