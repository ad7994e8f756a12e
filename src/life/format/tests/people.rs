//! Any board, in any form that people draw or picture one in, reads as itself or brings a message.

use ::png::{BitDepth, ColorType};

use super::*;
use crate::runtime::io::npy::{Order, header_bytes};

type Rows = [Vec<bool>];

fn random_rows(random: &mut Dice) -> Vec<Vec<bool>> {
    let (width, height) = (random.pick(&[1, 2, 3, 10, 11, 64, 65, 150]), random.pick(&[1, 2, 3, 10, 11, 40]));
    let eighths = random.pick(&[0, 1, 4, 4, 4, 7, 8]);
    (0..height).map(|_| (0..width).map(|_| random.below(8) < eighths).collect()).collect()
}

pub(super) fn live_of(rows: &Rows) -> Live {
    let cells =
        rows.iter().zip(0..).flat_map(|(row, y)| row.iter().zip(0..).map(move |(&alive, x)| (alive, (y, x))));
    cells.filter_map(|(alive, place)| alive.then_some(place)).collect()
}

fn is_board(seen: &ReadBoard, rows: &Rows) -> bool {
    let size = Size::new(rows[0].len() as u64, rows.len() as u64);
    seen.live() == live_of(rows) && seen.size == Some(size)
}

#[test]
fn a_drawn_board_is_never_another_in_silence() {
    let bench = Bench::new(8 << 20);
    let mut random = Dice::new(15);
    let mut clear_cases = 0;
    for _ in 0..6000 {
        let rows = random_rows(&mut random);
        let (width, height) = (rows[0].len(), rows.len());
        let is_named = random.below(4) == 0;
        let dead =
            random.pick(if is_named { &['X', 'b', '1', '⬜', '.'][..] } else { &['.', '.', '-', '_', '0'] });
        let alive = random.pick(&['#', '#', 'O', 'o', '*', 'x', '@', '█', '1', '$', '+', 'A']);
        let (gap, indent) = (random.pick(&["", "", " ", "\t", ","]), random.pick(&["", "", "  ", "\t"]));
        let mut text = random.pick(&["", "", "", "Generation 1:\n", "# a comment\n"]).to_owned();
        let sizes =
            [format!("{height} {width}\n"), format!("{width},{height}\n"), format!("{height}\n{width}\n")];
        let size = sizes.get(random.below(6));
        text.extend(size.cloned());
        for row in &rows {
            let cells: Vec<_> = row.iter().map(|&cell| if cell { alive } else { dead }.to_string()).collect();
            text += &format!("{indent}{}{}", cells.join(gap), random.pick(&["\n", "\r\n"]));
        }
        // The numbers 1 and 10 above one or two columns of 0 and 1 are also rows, and nothing can tell.
        if alive == dead || width <= 2 && size.is_some_and(|size| size.bytes().all(|byte| byte < b'2')) {
            continue;
        }
        let overrides = Overrides { alive: is_named.then_some(alive), ..flags("edges=dead") };
        let result = bench.read(text.as_bytes(), &overrides);
        let warnings = bench.take_warnings();
        let is_right = result.as_ref().is_ok_and(|seen| is_board(seen, &rows));
        assert!(is_right || result.is_err(), "{text:?} with {overrides:?}");
        let is_mixed = (1..width * height).contains(&live_of(&rows).len());
        // Among zeros, `#00` and `###` may be comments.
        let may_be_comment = |row: &Vec<bool>| row[0] || !row.contains(&true);
        let has_two_readings = (dead, alive) == ('0', '#') && rows.iter().all(may_be_comment);
        if width > 2 && height > 1 && is_mixed && !has_two_readings {
            clear_cases += 1;
            assert!(is_right, "{text:?} with {:?}: {:?} {warnings}", overrides.alive, result.err());
        }
    }
    assert!(clear_cases > 2000);
}

#[test]
fn a_drawing_may_show_its_kind_after_the_sample() {
    let bench = Bench::new(8 << 20);
    let dead_rows = format!("{}\n", ".".repeat(999)).repeat(100);
    for (last, size) in [("#", Some(Size::new(999, 101))), ("O", None)] {
        let seen =
            bench.read(format!("{dead_rows}{last}{}", ".".repeat(998)).as_bytes(), &flags("")).unwrap();
        assert_eq!((seen.size, seen.live()), (size, Live::from([(100, 0)])));
    }
    let wide = format!("{}█\n", "_█".repeat(40_000)).repeat(2);
    assert_eq!(bench.read(wide.as_bytes(), &flags("")).unwrap().size, Some(Size::new(80_001, 2)));
}

/// A picture with the pixels `[alive, dead]`.
pub(super) fn png_of(rows: &Rows, kind: ColorType, pixels: [&[u8]; 2]) -> Vec<u8> {
    let mut bytes = vec![];
    let mut encoder = ::png::Encoder::new(&mut bytes, rows[0].len() as u32, rows.len() as u32);
    encoder.set_color(kind);
    encoder.set_depth(if pixels[0].len() > kind.samples() { BitDepth::Sixteen } else { BitDepth::Eight });
    if kind == ColorType::Indexed {
        encoder.set_palette(&[250, 250, 0, 0, 0, 99, 250, 250, 0][..]);
    }
    let data: Vec<_> =
        rows.iter().flatten().flat_map(|&alive| pixels[usize::from(!alive)]).copied().collect();
    encoder.write_header().unwrap().write_image_data(&data).unwrap();
    bytes
}

#[test]
fn the_darker_of_two_colours_is_alive() {
    let bench = Bench::new(8 << 20);
    let mut random = Dice::new(16);
    for _ in 0..200 {
        let rows = random_rows(&mut random);
        let (kind, pixels) = random.pick::<(_, [&[u8]; 2])>(&[
            (ColorType::Grayscale, [&[0], &[255]]),
            (ColorType::Grayscale, [&[0x7f, 0], &[0x80, 9]]),
            (ColorType::Rgb, [&[200, 0, 0], &[0, 255, 0]]),
            (ColorType::Rgba, [&[0, 0, 0, 255], &[0, 0, 0, 0]]),
            (ColorType::GrayscaleAlpha, [&[9, 255], &[0, 20]]),
            (ColorType::Indexed, [&[1], &[2]]),
        ]);
        let bytes = png_of(&rows, kind, pixels);
        assert!(is_board(&bench.read(&bytes, &flags("")).unwrap(), &rows), "{kind:?}");
        let cut = bench.read(&bytes[..bytes.len() - 14], &flags("")).unwrap_err();
        assert!(cut.to_string().contains("cut short"), "{cut}");
    }
    let white_on_clear = png_of(&[vec![true, false]], ColorType::Rgba, [&[255; 4], &[0; 4]]);
    assert!(bench.read(&white_on_clear, &flags("")).unwrap_err().to_string().contains("transparent"));
    let all_clear = png_of(&[vec![true, false]], ColorType::Rgba, [&[9, 9, 9, 0], &[0; 4]]);
    assert_eq!(bench.read(&all_clear, &flags("")).unwrap().picture(), "..");
    let two_pictures = bench.read(&all_clear.repeat(2), &flags("")).unwrap_err();
    assert!(two_pictures.to_string().contains("left over"), "{two_pictures}");
    let mut three_greys = vec![];
    ::png::Encoder::new(&mut three_greys, 3, 1)
        .write_header()
        .unwrap()
        .write_image_data(&[0, 9, 255])
        .unwrap();
    assert!(bench.read(&three_greys, &flags("")).unwrap_err().to_string().contains("more than two colours"));
}

#[test]
fn a_chunk_that_changes_no_pixel_may_be_larger_than_memory() {
    let bench = Bench::new(2 << 20);
    for name in [b"eXIf", b"iCCP", b"tEXt", b"gAMA", b"prVt"] {
        let (mut bytes, large) = (vec![], vec![b'a'; 3 << 20]);
        let mut writer = ::png::Encoder::new(&mut bytes, 2, 1).write_header().unwrap();
        writer.write_chunk(::png::chunk::ChunkType(*name), &large).unwrap();
        writer.write_image_data(&[0, 255]).unwrap();
        writer.write_chunk(::png::chunk::ChunkType(*name), &large).unwrap();
        writer.finish().unwrap();
        assert_eq!(bench.read(&bytes, &flags("")).unwrap().picture(), "o.");
    }
}

#[test]
fn an_animation_is_no_board() {
    let bench = Bench::new(8 << 20);
    for (frames, has_own_still) in [(1, false), (1, true), (2, false), (2, true)] {
        let mut bytes = vec![];
        let mut encoder = ::png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_animated(frames, 0).unwrap();
        encoder.set_sep_def_img(has_own_still).unwrap();
        let mut writer = encoder.write_header().unwrap();
        let pictures = frames + u32::from(has_own_still);
        (0..pictures).for_each(|_| writer.write_image_data(&[0, 255]).unwrap());
        writer.finish().unwrap();
        match bench.read(&bytes, &flags("")) {
            Ok(seen) => assert_eq!((pictures, &*seen.picture()), (1, "o.")),
            Err(error) => assert!(pictures > 1 && error.to_string().contains("animation"), "{error}"),
        }
    }
}

#[test]
fn a_header_and_its_rows_may_be_wider_than_the_sample() {
    let bench = Bench::new(8 << 20);
    for (corner, label, stem) in [(",", "0,", ""), ("", "", ""), ("", "", "c"), ("id,", "first,", "V")] {
        let names: Vec<_> = (0..40_000).map(|column| format!("{stem}{column}")).collect();
        let text = format!("{corner}{}\n{label}{}1\n", names.join(","), "0,".repeat(39_999));
        let seen = bench.read(text.as_bytes(), &flags("")).unwrap();
        assert_eq!((seen.size, seen.live()), (Some(Size::new(40_000, 1)), Live::from([(0, 39_999)])));
    }
}

#[test]
fn any_bool_but_zero_is_alive() {
    let bytes = [header_bytes("|b1", Order::C, "1, 11"), vec![0, 255, 1, 0, 2, 0, 0, 0, 128, 0, 7]].concat();
    assert_eq!(Bench::new(8 << 20).read(&bytes, &flags("")).unwrap().picture(), ".oo.o...o.o");
}
