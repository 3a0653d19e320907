//! Budwood's growing, hash-consed voxel octree and its memory-mapped file.
