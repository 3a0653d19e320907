//! What Budwood's voxels mean: palettes, generators, commands and cameras.
