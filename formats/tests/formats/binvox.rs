//! Binvox grids.

use std::collections::BTreeMap;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{assert_refused, import, import_with, voxels};

#[test]
fn runs_go_along_y_then_z_then_x() {
    let header =
        "#binvox 1\n\n# a note\n dim 5 66 70\ntranslate 1 2 -3 # another\nscale 35\ndata\n";
    let mut random = SmallRng::seed_from_u64(6);
    let mut runs = Vec::new();
    let mut expected = BTreeMap::new();
    let mut index = 0;
    while let left @ 1.. = 5 * 66 * 70 - index {
        let value = random.random_range(0..2);
        let count = random.random_range(0..=left.min(255));
        runs.extend([value, count as u8]);
        for nth in (index..index + count).filter(|_| value == 1) {
            expected.insert([nth / 70 / 66 - 2, nth % 70, nth / 70 % 66], 1);
        }
        index += count;
    }
    for header in [header.to_owned(), header.replace('\n', "\r\n")] {
        let bytes = [header.as_bytes(), &runs].concat();
        let world = import_with("a.BINVOX", bytes, |import| import.at([-2, 0, 0]));
        assert_eq!(voxels(&world), expected);
        let units = world.source_units().unwrap().unwrap();
        assert_eq!(units.position_of([0, 2, 2]).to_array(), [2.0, 3.0, -2.0]);
        assert_eq!(units.point_at([2.0, 3.0, -2.0]), [0, 2, 2].into());
    }
}

#[test]
fn a_header_must_match_its_data() {
    let whole = b"#binvox 1\ndim 2 2 2\ndata\n\x01\x03\x00\x05";
    assert_eq!(voxels(&import("a.binvox", whole)).len(), 3);
    for length in 0..whole.len() {
        assert_refused("a.binvox", &whole[..length], &[]);
    }
    assert_refused("a.binvox", &[whole, &b"\x01\x01"[..]].concat(), &["2 x 2 x 2", "holds 9"]);
    let huge = b"#binvox 1\ndim 90000 90000 90000\ndata\n\x01\xff";
    assert_refused("a.binvox", huge, &["truncated", "90000 x 90000 x 90000", "holds 255"]);
    assert_refused("a.binvox", b"#binvox 1\ndim 2 0 2\ndata\n", &["line 2", "\"0\""]);
}
