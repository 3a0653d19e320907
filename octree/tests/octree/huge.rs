//! Trees that stand for more voxels than could be visited. A walk that forgets to memoise never ends.

use budwood_octree::{Blend, Error, Ray, Region, Shape, Store, Voxel};

use crate::{built, edited, ground, region, reopened, stage};

#[test]
fn an_unaligned_box_2_to_the_50_wide_fills_counts_saves_and_diffs() {
    let huge = region([-(1 << 49) - 3, 5, -77], [(1 << 49) - 3, (1 << 20) + 6, (1 << 50) - 77]);
    let volume = (1u128 << 100) * ((1 << 20) + 1);
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let filled =
        edited(&mut store, &empty, |edit| edit.fill(&Shape::cuboid(huge), ground(1)).unwrap());
    let census = filled.census().unwrap();
    assert_eq!((census.voxels(), filled.bounds().unwrap()), (volume, Some(huge)));
    assert!(census.distinct_nodes() < 27 * 51);

    let folder = tempfile::tempdir().unwrap();
    stage(&mut store, &filled);
    store.save_as(folder.path().join("huge.bud")).unwrap();
    store.check().unwrap();
    let loaded = reopened(&folder.path().join("huge.bud"));
    assert_eq!(loaded.digest().unwrap(), filled.digest().unwrap());
    assert!(loaded.diff(&filled, Region::ALL).is_empty().unwrap());

    let diff = empty.diff(&loaded, Region::ALL);
    assert_eq!(
        (diff.totals().unwrap().voxels, diff.totals().unwrap().bounds),
        (volume, Some(huge))
    );
    assert_eq!(diff.changes().map(|change| change.unwrap().region).collect::<Vec<_>>(), [huge]);
}

#[test]
fn a_huge_hollow_box_diffs_as_a_few_boxes_and_overlays() {
    let outer = region([-(1 << 40) - 1; 3], [(1 << 40) + 3; 3]);
    let inner = region(outer.min() + 1, outer.max() - 2);
    let shell = built(|edit| {
        edit.fill(&Shape::cuboid(outer), ground(1)).unwrap();
        edit.fill(&Shape::cuboid(inner), Voxel::AIR).unwrap();
    });
    let diff = built(|_| ()).diff(&shell, Region::ALL);
    let volumes: Vec<_> =
        diff.changes().take(100).map(|change| change.unwrap().region.volume()).collect();
    assert_eq!(volumes.iter().sum::<u128>(), outer.volume() - inner.volume());

    let solid = built(|edit| {
        edit.fill(&Shape::cuboid(inner), ground(1)).unwrap();
        edit.overlay(&shell, Blend::Visible).unwrap();
    });
    assert_eq!(solid.census().unwrap().voxels(), outer.volume());
}

#[test]
fn a_shape_over_the_budget_is_refused_up_front() {
    let nothing = built(|edit| {
        let shapes = [Shape::sphere([0; 3], 1e6), Shape::capsule([0; 3], [1 << 50, 1, 0], 0.0)];
        for shape in shapes {
            assert!(matches!(
                edit.fill(&shape, ground(1)),
                Err(Error::OverBudget { budget: 0x1000_0000, .. })
            ));
        }
        edit.set_budget(100);
        assert!(matches!(
            edit.fill(&Shape::sphere([0; 3], 4.0), ground(1)),
            Err(Error::OverBudget { .. })
        ));
    });
    assert_eq!(nothing.bounds().unwrap(), None);
}

#[test]
fn a_ray_that_skims_a_huge_face_ends() {
    let slab = built(|edit| {
        edit.fill(&Shape::cuboid(region([0, -9, 0], [1 << 50, 1, 1 << 50])), ground(1)).unwrap()
    });
    let ray = Ray::new([5, 1, 5], [1.0, 0.0, 0.0]).unwrap();
    assert!(matches!(slab.reader().cast(&ray), Err(Error::RayTooLong(_))));
    assert_eq!(slab.reader().cast(&ray.within(1e4)).unwrap(), None);
    assert!(slab.reader().cast(&ray.with_footprint(0.0, 1e-3)).unwrap().is_some());
}
