//! A voxel engine: one unbounded, memory-mapped world octree, ray cast by Vulkan compute.
