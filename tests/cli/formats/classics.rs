//! The patterns in `data/` do what they are known for.

use crate::shell::Folder;

#[test]
fn each_has_its_known_fate() {
    let folder = Folder::new();
    // A generation, and the population and the box's width and height then.
    for (name, generation, population, size) in [
        ("acorn", 5206, 633, Some((2325, 2497))),
        ("r-pentomino", 1103, 116, Some((501, 525))),
        ("diehard", 129, 2, None),
        ("diehard", 130, 0, None),
        ("rabbits", 17331, 1744, None),
        ("glider", 400, 5, Some((3, 3))),
        ("lightweight-spaceship", 400, 9, Some((5, 4))),
        ("gosper-glider-gun", 300, 36 + 10 * 5, None),
    ] {
        folder.write(
            "a.rle",
            std::fs::read(format!("{}/data/{name}.rle", env!("CARGO_MANIFEST_DIR"))).unwrap(),
        );
        let summary = folder.summary(&format!("gigalife run a.rle -g {generation}"));
        let bounds = &summary["bounds"];
        assert_eq!(summary["population"], population, "{name}");
        assert!(
            size.is_none_or(|(width, height)| bounds["width"] == width && bounds["height"] == height),
            "{name}"
        );
    }
}
