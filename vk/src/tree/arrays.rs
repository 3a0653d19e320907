//! The arrays of entries on the device: the one in use, and perhaps its successor.
//!
//! Their buffers together never exceed the budget, even while one grows.

use std::{mem, sync::Arc};

use budwood_shaders::layout::Entry;

use super::entries::ArrayId;
use crate::{
    device::{Buffer, BufferUsage, Device, Queue},
    error::Result,
};

const ENTRY_BYTES: u64 = size_of::<Entry>() as u64;
/// Uploads are submitted once so many bytes are staged. An array moves through the host in such pieces.
const PIECE_BYTES: u64 = 4 << 20;

pub(super) struct DeviceArrays {
    device: Arc<Device>,
    arrays: Vec<DeviceArray>,
    /// What is bound while there is no plan.
    empty: Arc<Buffer>,
    budget: u64,
    /// The buffers that have been let go, and that submissions in flight may still hold.
    released: Vec<Arc<Buffer>>,
    uploaded_bytes: u64,
}

struct DeviceArray {
    id: ArrayId,
    buffer: Arc<Buffer>,
    /// The bytes that hold entries.
    used: u64,
}

impl DeviceArrays {
    pub(super) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        Ok(Self {
            device: Arc::clone(device),
            arrays: Vec::new(),
            empty: Buffer::new(device, "tree", BufferUsage::Array, 0)?.into(),
            budget,
            released: Vec::new(),
            uploaded_bytes: 0,
        })
    }

    pub(super) fn buffer(&self, id: Option<ArrayId>) -> &Arc<Buffer> {
        self.arrays.iter().find(|it| Some(it.id) == id).map_or(&self.empty, |it| &it.buffer)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.arrays.iter().map(|it| it.used).sum()
    }

    pub(super) fn budget(&self) -> u64 {
        self.budget
    }

    pub(super) fn take_uploaded_bytes(&mut self) -> u64 {
        mem::take(&mut self.uploaded_bytes)
    }

    pub(super) fn remove(&mut self, id: ArrayId) {
        self.retain(|other| other != id);
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(ArrayId) -> bool) {
        self.released.extend(self.arrays.extract_if(.., |it| !is_kept(it.id)).map(|it| it.buffer));
    }

    /// The buffers that nothing needs any more, for the caller to drop before it appends again.
    pub(super) fn take_unused(&mut self) -> Vec<Arc<Buffer>> {
        Vec::from_iter(self.released.extract_if(.., |it| Arc::strong_count(it) == 1))
    }

    /// The planner sees to it that the entries of all the arrays fit the budget.
    pub(super) fn append(
        &mut self,
        queue: &mut Queue,
        id: ArrayId,
        entries: &[Entry],
    ) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(entries);
        let added = bytes.len() as u64;
        let index = self.arrays.iter().position(|it| it.id == id).unwrap_or_else(|| {
            self.arrays.push(DeviceArray { id, buffer: Arc::clone(&self.empty), used: 0 });
            self.arrays.len() - 1
        });
        let used = self.arrays[index].used;
        if used == 0 || used + added > self.arrays[index].buffer.bytes() {
            self.grow(queue, index, used + added)?;
        }
        let array = &mut self.arrays[index];
        upload(queue, &array.buffer, used, bytes)?;
        array.used += added;
        self.uploaded_bytes += added;
        Ok(())
    }

    fn capacity(&self) -> u64 {
        self.arrays.iter().filter(|it| it.used > 0).map(|it| it.buffer.bytes()).sum()
    }

    /// Gives an array room for `needed` bytes, and half as many again if the budget allows.
    fn grow(&mut self, queue: &mut Queue, index: usize, needed: u64) -> Result<()> {
        let free = self.budget.saturating_sub(self.bytes() - self.arrays[index].used + needed);
        let share = free / self.arrays.len() as u64;
        let with_room = |bytes: u64| bytes + (bytes / 2).min(share) / ENTRY_BYTES * ENTRY_BYTES;
        for other in (0..self.arrays.len()).filter(|&other| other != index) {
            let DeviceArray { buffer, used, .. } = &self.arrays[other];
            if buffer.bytes() + with_room(needed) > self.budget {
                self.resize(queue, other, with_room(*used))?;
            }
        }
        self.resize(queue, index, with_room(needed))
    }

    fn resize(&mut self, queue: &mut Queue, index: usize, bytes: u64) -> Result<()> {
        let has_room_for_both = self.capacity() + bytes <= self.budget;
        let released: u64 = self.released.iter().map(|it| it.bytes()).sum();
        if self.capacity() + released + bytes > self.budget {
            queue.run(|_| ())?;
            self.released.clear();
        }
        let array = &mut self.arrays[index];
        let old = mem::replace(&mut array.buffer, Arc::clone(&self.empty));
        if has_room_for_both {
            array.buffer = old.resized(bytes)?.into();
            queue.transfers.copy(&old, 0, &array.buffer, array.used);
            self.released.extend((array.used > 0).then_some(old));
            return Ok(());
        }
        // This stalls, but only a few times in the life of an array that nearly fills the budget.
        let pieces = download(&self.device, queue, &old, array.used)?;
        drop(old);
        array.buffer = self.empty.resized(bytes)?.into();
        let offsets = (0..).step_by(PIECE_BYTES as usize);
        offsets
            .zip(pieces)
            .try_for_each(|(offset, piece)| upload(queue, &array.buffer, offset, &piece))
    }
}

fn upload(queue: &mut Queue, to: &Arc<Buffer>, offset: u64, bytes: &[u8]) -> Result<()> {
    if queue.transfers.staged_bytes() >= PIECE_BYTES {
        queue.submit(|_| ())?;
    }
    queue.transfers.write(to, offset, bytes)
}

/// The first `bytes` of a buffer, in pieces.
fn download(
    device: &Arc<Device>,
    queue: &mut Queue,
    from: &Arc<Buffer>,
    bytes: u64,
) -> Result<Vec<Vec<u8>>> {
    let name = "tree on its way to a new buffer";
    let mapped =
        Arc::new(Buffer::new(device, name, BufferUsage::Download, bytes.min(PIECE_BYTES))?);
    let piece = |offset: u64| {
        let size = PIECE_BYTES.min(bytes - offset);
        queue.transfers.copy(from, offset, &mapped, size);
        queue.run(|_| ()).map(|()| mapped.read(size as usize).to_vec())
    };
    (0..bytes).step_by(PIECE_BYTES as usize).map(piece).collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn two_arrays_fill_the_budget_without_ever_exceeding_it_or_losing_an_entry() {
        const BUDGET: u64 = 12 << 20;
        let device = Device::new(true).unwrap();
        let mut queue = Queue::new(&device, 0).unwrap();
        let mut arrays = DeviceArrays::new(&device, BUDGET).unwrap();
        let mut random = SmallRng::seed_from_u64(3);
        let mut expected = [Vec::new(), Vec::new()];
        while arrays.bytes() < BUDGET {
            let id = usize::from(random.random_ratio(1, 4));
            let count = random.random_range(1..9000).min((BUDGET - arrays.bytes()) / ENTRY_BYTES);
            let entries: Vec<Entry> = (0..count).map(|_| random.random()).collect();
            arrays.append(&mut queue, ArrayId(id as u64), &entries).unwrap();
            expected[id].extend(entries);
            // With the buffers that pending copies still hold, and the empty one.
            assert!(device.bytes_named("tree") <= BUDGET + 256, "{}", device.bytes_named("tree"));
        }
        for (id, expected) in (0..).zip(expected) {
            let buffer = arrays.buffer(Some(ArrayId(id)));
            let bytes = size_of_val(expected.as_slice()) as u64;
            let found = download(&device, &mut queue, buffer, bytes).unwrap().concat();
            assert!(found == bytemuck::cast_slice::<_, u8>(&expected));
        }
        assert_eq!(device.log().messages(), [""; 0]);
    }
}
