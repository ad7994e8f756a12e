//! Random boards through every writer and reader, and crops of them.

use super::*;
use crate::{
    ErrorKind,
    life::model::{
        cells::RowSource,
        rule::Rule,
        size::{COORDINATE_LIMIT, Rect},
        soup::Soup,
        topology::Topology,
    },
    runtime::io::npy::{Order, header_bytes},
};

fn soup(size: Size, seed: u64, density: f64) -> Vec<u8> {
    let mut rows = vec![0; size.bytes() as usize];
    Soup { size, seed, density }.read(0, &mut rows).unwrap();
    rows
}

fn random_meta(random: &mut Dice, edges: Edges) -> Meta {
    let life_like = Rule::from_masks(random.next() as u16 & !1, random.next() as u16);
    let rule = if random.below(3) == 0 { Rule::tangled(random.next()) } else { life_like };
    Meta { rule, generation: random.next() >> random.below(64), ..Meta::new(Topology::of(edges).unwrap()) }
}

#[test]
fn bounded_boards_survive_every_format() {
    let bench = Bench::new(8 << 20);
    let sides = [1, 2, 3, 7, 8, 9, 15, 16, 17, 63, 64, 65, 129];
    for seed in 0..60 {
        let mut random = Dice::new(seed);
        let size = match seed {
            0 => Size::new(70_001, 3),
            1 => Size::new(3, 9001),
            _ => Size::new(random.pick(&sides), random.pick(&sides)),
        };
        let rows = soup(size, seed, if seed < 2 { 0.5 } else { random.pick(&[0.0, 0.02, 0.5, 0.97, 1.0]) });
        let meta = random_meta(&mut random, if seed % 2 == 0 { Edges::Dead } else { Edges::Torus });
        for extension in EXTENSIONS {
            let name = format!("a.{extension}{}", random.pick(&["", "", ".gz", ".zst"]));
            let bytes = bench.write_rows(&name, &meta, size, &rows);
            let format = Format::of_name(Path::new(&name)).unwrap();
            let keeps_all = matches!(format, Format::Pbm | Format::Rle | Format::Macrocell);
            let overrides = Overrides { size: Some(size).filter(|_| !keeps_all), ..Overrides::default() };
            let meta = if keeps_all { meta } else { Meta::new(Topology::Walled) };
            let expected = ReadBoard { meta, size: Some(size), runs: runs_in_rows(size, &rows) };
            let mut opened = vec![bench.open_file(&name, &overrides)];
            if name.ends_with(extension) {
                assert!(bytes_needed(format, size).is_none_or(|needed| needed == bytes.len() as u64));
                opened.push(bench.open_bytes(&bytes, &overrides));
            }
            for result in opened {
                let (board, found) = result.unwrap_or_else(|error| panic!("{name}, seed {seed}: {error}"));
                let _rest = bench.cx.memory.lease(bench.cx.memory.available(), "the engine").unwrap();
                assert!(found == format && bench.see(board).unwrap() == expected, "{name}, seed {seed}");
            }
            assert_eq!(bench.take_warnings(), "", "{name}, seed {seed}");
        }
    }
    assert_eq!(bench.cx.memory.available(), 8 << 20);
}

#[test]
fn boards_without_cells_survive_where_a_format_has_a_size() {
    let bench = Bench::new(8 << 20);
    for size in [Size::new(0, 0), Size::new(0, 2)] {
        for extension in EXTENSIONS {
            let name = format!("a.{extension}");
            let bytes = bench.write_rows(&name, &Meta::new(Topology::Walled), size, &[]);
            let format = Format::of_name(Path::new(&name)).unwrap();
            assert!(bytes_needed(format, size).is_none_or(|needed| needed == bytes.len() as u64));
            if format != Format::Grid {
                let seen = bench.read(&bytes, &flags("")).unwrap();
                assert_eq!(
                    (seen.size, seen.runs),
                    (Some(size).filter(|_| !format.is_pattern()), vec![]),
                    "{name}"
                );
            }
        }
    }
}

/// Clumps of cells, up to `spread` from (0, 0) and often at that very distance.
fn scattered(random: &mut Dice, clumps: usize, spread: i64) -> Live {
    let mut live = Live::new();
    for _ in 0..clumps {
        let [x, y] = [(); 2].map(|()| {
            let anywhere = random.next() as i64 % spread;
            random.pick(&[anywhere, anywhere, -spread, spread, 0])
        });
        for _ in 0..random.below(60) {
            let [y, x] = [y, x].map(|at| (at + random.below(21) as i64 - 10).clamp(-spread, spread));
            live.insert((y, x));
        }
    }
    live
}

#[test]
fn the_plane_survives_every_format() {
    let bench = Bench::new(8 << 20);
    for seed in 0..80 {
        let mut random = Dice::new(seed);
        let spread = [8, 64, 1 << 31, COORDINATE_LIMIT][seed as usize % 4];
        let live = scattered(&mut random, seed as usize / 4, spread);
        let (runs, meta) = (runs_of(live.iter().copied()), random_meta(&mut random, Edges::Infinite));
        let bounds = occupancy_of(&runs).bounds();
        for extension in if spread < 100 { &EXTENSIONS[..] } else { &["rle", "lif", "mc"] } {
            let bytes = bench.write_runs(&format!("a.{extension}"), &meta, &runs).unwrap();
            let seen = bench.read(&bytes, &flags("edges=infinite")).unwrap();
            let keeps_all = ["pbm", "rle", "mc"].contains(extension);
            let (x, y) =
                bounds.filter(|_| !keeps_all && *extension != "lif").map_or((0, 0), |at| (at.x, at.y));
            assert!(
                seen.live().iter().map(|cell| (cell.0 + y, cell.1 + x)).eq(live.clone()),
                "{extension} {seed}"
            );
            assert!(!keeps_all || bench.read(&bytes, &flags("")).unwrap().meta == meta);
            // A header cannot be wrapped, and a MAP rule alone is longer than a line.
            let is_long_header = |line: &[u8]| line.starts_with(b"x=") && !meta.rule.is_life_like();
            let mut lines = bytes.split(|&byte| byte == b'\n').filter(|line| !is_long_header(line));
            assert!(*extension != "rle" || lines.all(|line| line.len() <= 70));
            assert_eq!(bench.take_warnings(), "", "{extension} {seed}");
        }
    }
}

#[test]
fn counts_of_64_bits_survive_rle_and_are_refused_elsewhere() {
    let (bench, meta, most) = (Bench::new(8 << 20), Meta::new(Topology::Plane), COORDINATE_LIMIT);
    let runs = [Run { y: -most, x: -most, len: 1 << 59 }, Run { y: most, x: most, len: 1 }];
    assert_eq!(bench.read(&bench.write_runs("a.rle", &meta, &runs).unwrap(), &flags("")).unwrap().runs, runs);
    let far = [Run { y: 0, x: 0, len: 1 }, Run { y: 1 << 28, x: 1 << 28, len: 1 }];
    let all = EXTENSIONS.into_iter().filter(|&extension| extension != "rle").map(|one| (one, runs));
    for (extension, runs) in all.chain(["pbm", "pbm.zst", "cells", "json.gz"].map(|one| (one, far))) {
        let error = bench.write_runs(&format!("b.{extension}"), &meta, &runs).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("RLE"), "{error}");
    }
    assert_eq!(std::fs::read_dir(bench.path("")).unwrap().count(), 1);
}

#[test]
fn no_flipped_bit_or_cut_passes_for_a_checkpoint() {
    let bench = Bench::new(8 << 20);
    let meta = Meta { generation: 77, lineage: Some(0xfeed), ..Meta::new(Topology::Plane) };
    let runs = runs_of(scattered(&mut Dice::new(1), 4, 1000));
    let bytes = bench.write_runs("a.rle", &meta, &runs).unwrap();
    let whole = ReadBoard { meta, size: None, runs };
    assert_eq!(bench.read(&bytes, &flags("")).unwrap(), whole);
    let flipped = (0..8 * bytes.len()).map(|bit| {
        let mut bytes = bytes.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for damaged in flipped.chain((0..bytes.len()).map(|len| bytes[..len].to_vec())) {
        let result = bench.read(&damaged, &flags(""));
        assert!(result.ok().is_none_or(|seen| seen.meta.lineage.is_none() || seen == whole));
    }
    let edited = String::from_utf8(bytes).unwrap().replace("Gen=77", "Gen=78");
    assert!(bench.read(edited.as_bytes(), &flags("")).unwrap_err().to_string().contains("ignore_checksum"));
    assert_eq!(bench.read(edited.as_bytes(), &flags("ignore-checksum")).unwrap().meta.generation, 78);
}

#[test]
fn a_shuffled_list_is_sorted_in_little_memory() {
    let mut random = Dice::new(5);
    let cells: Vec<_> =
        (0..150_000).map(|_| (random.below(500) as i64 - 250, random.below(900) as i64)).collect();
    let lines: String = cells.iter().map(|(y, x)| format!("{x} {y}\n")).collect();
    let expected = runs_of(Live::from_iter(cells));
    for memory_bytes in [600 << 10, 64 << 20] {
        let bench = Bench::new(memory_bytes);
        let (board, _) = bench.open_bytes(format!("#Life 1.06\n{lines}").as_bytes(), &flags("")).unwrap();
        assert!(bench.cx.memory.available() > memory_bytes / 3 * 2);
        assert!(bench.see(board).unwrap().runs == expected);
    }
}

#[test]
fn a_macrocell_file_does_not_depend_on_memory_even_past_its_table() {
    let (size, meta) = (Size::new(27_000, 240), Meta::new(Topology::Torus));
    let rows = soup(size, 1, 0.1);
    let [bytes, other] =
        [4 << 20, 64 << 20].map(|memory| Bench::new(memory).write_rows("a.mc", &meta, size, &rows));
    assert!(bytes == other);
    assert!(Bench::new(5 << 20).read(&bytes, &flags("")).unwrap().runs == runs_in_rows(size, &rows));
    assert!(Bench::new(1 << 20).read(&bytes, &flags("")).unwrap_err().to_string().contains("memory_bytes"));
}

#[test]
fn arrays_of_every_type_and_order() {
    let bench = Bench::new(1 << 20);
    let x87 = [0, 0, 0, 0, 0, 0, 0, 0x80, 0xff, 0x3f, 9, 9, 9, 9, 9, 9];
    let types: [(&str, &[u8], &[u8]); 9] = [
        ("|b1", &[0], &[1]),
        (">i2", &[0; 2], &[0, 1]),
        ("<u4", &[0; 4], &[1, 0, 0, 0]),
        (">i8", &[0; 8], &1i64.to_be_bytes()),
        ("<f2", &[0, 0x80], &[0, 0x3c]),
        (">f4", &(-0f32).to_be_bytes(), &1f32.to_be_bytes()),
        ("<f8", &[0; 8], &1f64.to_le_bytes()),
        ("<f16", &[0; 16], &x87),
        (">f16", &[0; 16], &(0x3fffu128 << 112).to_be_bytes()),
    ];
    let small = types.iter().flat_map(|one| [(one, 11, 6), (one, 2, 9000)]);
    let large = [(1031, 1043), (140_003, 3), (3, 400_003)].map(|(width, height)| (&types[0], width, height));
    for ((dtype, dead, alive), width, height) in small.chain(large) {
        let size = Size::new(width, height);
        let rows = soup(size, width, 0.5);
        for by_columns in [false, true] {
            let order = if by_columns { Order::Fortran } else { Order::C };
            let mut bytes = header_bytes(dtype, order, &format!("{height}, {width}"));
            for at in 0..size.cells() {
                let (x, y) = if by_columns { (at / height, at % height) } else { (at % width, at / width) };
                let cell = rows[(y * size.row_bytes() + x / 8) as usize] >> (7 - x % 8) & 1;
                bytes.extend_from_slice(if cell == 1 { alive } else { dead });
            }
            std::fs::write(bench.path("a"), &bytes).unwrap();
            for opened in [bench.open_file("a", &flags("")), bench.open_bytes(&bytes, &flags(""))] {
                let seen = bench.see(opened.unwrap().0).unwrap();
                assert!(seen.runs == runs_in_rows(size, &rows), "{dtype} {size} {by_columns}");
            }
            bytes[128 + dead.len()..][..dead.len()].fill(2);
            let place = if by_columns { "row 1 and column 0" } else { "row 0 and column 1" };
            match bench.read(&bytes, &flags("")) {
                Ok(_) => assert_eq!(*dtype, "|b1"),
                Err(error) => assert!(error.to_string().contains(place), "{dtype}: {error}"),
            }
        }
    }
}

#[test]
fn a_crop_holds_the_cells_of_its_rectangle() {
    let (bench, size) = (Bench::new(8 << 20), Size::new(83, 50));
    let bytes = bench.write_rows("a.pbm", &Meta::new(Topology::Torus), size, &soup(size, 3, 0.6));
    let live = bench.read(&bytes, &flags("")).unwrap().live();
    let mut random = Dice::new(2);
    for _ in 0..200 {
        let (x, y) = (random.below(83), random.below(50));
        let (width, height) = (1 + random.below(83 - x), 1 + random.below(50 - y));
        let rect = Rect::new(x as i64, y as i64, width as u64, height as u64);
        let holds = |cell: &(i64, i64)| {
            (y..y + height).contains(&(cell.0 as usize)) && (x..x + width).contains(&(cell.1 as usize))
        };
        let inside: Live = live.iter().copied().filter(holds).collect();
        let cropped = |opened: Result<(Board, _)>| {
            bench.see(crop(opened.unwrap().0, rect, &bench.cx).unwrap()).unwrap()
        };
        assert_eq!(cropped(bench.open_bytes(&bytes, &flags("edges=infinite"))).live(), inside);
        let runs = runs_of(inside.iter().map(|cell| (cell.0 - rect.y, cell.1 - rect.x)));
        let expected = ReadBoard { meta: Meta::new(Topology::Walled), size: Some(rect.size()), runs };
        assert_eq!(cropped(bench.open_bytes(&bytes, &flags(""))), expected);
        assert_eq!(cropped(bench.open_file("a.pbm", &flags(""))), expected);
    }
    for rect in
        [Rect::new(-1, 0, 2, 2), Rect::new(80, 0, 4, 1), Rect::new(0, 50, 1, 1), Rect::new(0, 0, 0, 1)]
    {
        let result = crop(bench.open_file("a.pbm", &flags("")).unwrap().0, rect, &bench.cx);
        assert_eq!(result.err().map(|error| error.kind()), Some(ErrorKind::Options));
    }
}

#[test]
fn a_crop_of_a_file_does_not_verify_its_checksum() {
    let (bench, size) = (Bench::new(8 << 20), Size::new(8, 2));
    let mut bytes = bench.write_rows("a.pbm", &Meta::new(Topology::Walled), size, &[1, 2]);
    bytes[4096] = 0x81;
    std::fs::write(bench.path("a.pbm"), bytes).unwrap();
    let board = || bench.open_file("a.pbm", &flags("")).unwrap().0;
    assert!(bench.see(board()).is_err());
    let cropped = crop(board(), Rect::new(0, 0, 8, 2), &bench.cx).unwrap();
    assert!(matches!(cropped.cells, Cells::Bounded(_, Source::Anywhere(_))));
    assert_eq!(bench.see(cropped).unwrap().picture(), "o......o/......o.");
}

#[test]
fn soups_have_the_cells_that_the_manual_gives() {
    let manual = include_str!("../../../../docs/layouts.md");
    for (size, seed, density) in [(Size::new(64, 2), 0, 0.5), (Size::new(70, 2), 7, 0.3)] {
        let rows = soup(size, seed, density);
        let hex = |row: &[u8]| row.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let (first, second) = rows.split_at(rows.len() / 2);
        let line = format!("| {size} | {seed} | {density} | `{}` | `{}` |", hex(first), hex(second));
        assert!(manual.contains(&line), "{line}");
    }
}
