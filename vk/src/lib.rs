//! Budwood's Vulkan compute ray caster.
