//! Tables against a `BTreeMap`.

use std::collections::BTreeMap;

use budwood_octree::{Contents, Record, Store};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{Key, Row, Table, pages};
use crate::error::Result;

/// A name and some bytes.
#[derive(Clone, Debug, PartialEq)]
struct Blob(String, usize);

impl Row for Blob {
    fn key(&self) -> Key {
        self.0.as_bytes().into()
    }

    fn encode(&self) -> Result<Vec<u8>> {
        Ok(format!("{} {}", self.0, "x".repeat(self.1)).into())
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let (name, padding) = str::from_utf8(bytes).unwrap().split_once(' ').unwrap();
        Ok(Self(name.into(), padding.len()))
    }
}

type Plain = BTreeMap<String, Blob>;

fn saved(table: &Table<Blob>) -> Record {
    pages::update(None, table.updates_since(&Table::default()).unwrap()).unwrap().unwrap()
}

#[test]
fn edits_saves_and_differences_agree_with_a_plain_map() {
    for seed in 0..12 {
        let random = &mut SmallRng::seed_from_u64(seed);
        // Long names make narrow pages, and so deep trees.
        let name = |number: u32| {
            format!("{number}{}", "-".repeat(number as usize % 5 * seed as usize * 30))
        };
        let mut table = Table::default();
        let mut plain = Plain::new();
        let mut staged = table.clone();
        let mut root = None;
        let mut revisions = vec![(table.clone(), plain.clone())];
        for _ in 0..40 {
            let removals = random.random_range(0.0..1.0);
            for _ in 0..[1, 5, 400][random.random_range(0..3)] {
                let name = name(random.random_range(0..900));
                if random.random_bool(removals) {
                    table.remove(&name).unwrap();
                    plain.remove(&name);
                } else {
                    let size =
                        if random.random_bool(0.02) { 5000 } else { random.random_range(0..99) };
                    table.insert(Blob(name.clone(), size)).unwrap();
                    plain.insert(name.clone(), Blob(name, size));
                }
            }
            root = pages::update(root, table.updates_since(&staged).unwrap()).unwrap();
            let reopened =
                root.clone().map(|root| Table::open(root, table.len())).unwrap_or_default();
            for table in [&table, &reopened] {
                assert_eq!(table.len(), plain.len());
                assert!(table.iter().map(Result::unwrap).eq(plain.values()));
                let prefix = random.random_range(0..99).to_string();
                let found = table.starting_with(prefix.as_bytes().into()).map(Result::unwrap);
                assert!(found.eq(plain.values().filter(|blob| blob.0.starts_with(&prefix))));
                assert!((0..900).map(name).all(|it| table.get(&it).unwrap() == plain.get(&it)));
            }

            let (earlier, was) = &revisions[random.random_range(0..revisions.len())];
            let mut names: Vec<_> = was.keys().chain(plain.keys()).collect();
            names.sort();
            names.dedup();
            let expected = names.into_iter().map(|name| [was.get(name), plain.get(name)]);
            let expected: Vec<_> = expected.filter(|[old, new]| old != new).collect();
            assert_eq!(table.changes_since(earlier).unwrap(), expected);

            if random.random_bool(0.2) {
                table = reopened;
            }
            staged = table.clone();
            revisions.push((table.clone(), plain.clone()));
        }
    }
}

#[test]
fn a_large_row_is_not_written_again_for_a_new_neighbour() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::default();
    table.insert(Blob("large".into(), 1 << 20)).unwrap();
    let mut store = Store::new();
    store.set_section(1, Some(saved(&table)));
    store.save_as(folder.path().join("a.bud")).unwrap();
    for name in ["larger", "a", "largeish"] {
        let earlier = table.clone();
        table.insert(Blob(name.into(), 9)).unwrap();
        let updates = table.updates_since(&earlier).unwrap();
        store.set_section(1, pages::update(store.section(1).cloned(), updates).unwrap());
        store.commit().unwrap();
    }
    assert!(store.file_bytes().unwrap() < Some(1100 << 10));
}

#[test]
fn a_page_that_is_linked_twice_or_cut_short_is_an_error() {
    let mut table = Table::default();
    (0..200).for_each(|number| table.insert(Blob(number.to_string(), 50)).unwrap());
    let root = saved(&table).load().unwrap();
    let fails = |page| Table::<Blob>::open(Record::new(page), 200).iter().any(|row| row.is_err());
    assert!(!fails(root.clone()));
    assert!(fails(Contents {
        links: vec![root.links[0].clone(); root.links.len()],
        ..root.clone()
    }));
    for length in 0..root.bytes.len() {
        assert!(fails(Contents { bytes: root.bytes[..length].into(), ..root.clone() }));
    }
}
