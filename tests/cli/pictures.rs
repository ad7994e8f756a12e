//! `gigalife render`, `run --frames` and `gigalife plot`.

use std::{collections::HashSet, io::Cursor, process::Command};

use crate::shell::{Folder, PROGRAM};

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!\n";

/// A width, and the greys row by row.
#[derive(Debug, PartialEq)]
struct Image(usize, Vec<u8>);

fn with_glider() -> Folder {
    let folder = Folder::new();
    folder.write("glider.rle", GLIDER);
    folder
}

impl Folder {
    fn png(&self, name: &str) -> Image {
        let mut reader = png::Decoder::new(Cursor::new(self.read(name))).read_info().unwrap();
        let mut greys = vec![0; reader.output_buffer_size().unwrap()];
        Image(reader.next_frame(&mut greys).unwrap().width as usize, greys)
    }

    /// The frames as the file has them, in RGBA.
    fn gif_frames(&self, name: &str) -> Vec<gif::Frame<'static>> {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        options.read_info(Cursor::new(self.read(name))).unwrap().into_iter().map(Result::unwrap).collect()
    }

    /// What a player shows after each frame.
    fn gif(&self, name: &str) -> Vec<Image> {
        let frames = self.gif_frames(name);
        let width = usize::from(frames[0].width);
        let mut shown = vec![0; frames[0].buffer.len() / 4];
        let draw = |frame: &gif::Frame| {
            assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
            let [left, top, columns] = [frame.left, frame.top, frame.width].map(usize::from);
            for (index, pixel) in frame.buffer.chunks(4).enumerate().filter(|(_, pixel)| pixel[3] != 0) {
                shown[(top + index / columns) * width + left + index % columns] = pixel[0];
            }
            Image(width, shown.clone())
        };
        frames.iter().map(draw).collect()
    }

    fn render(&self, arguments: &str) -> Image {
        self.gigalife(&format!("render {arguments} -o out.png"));
        self.png("out.png")
    }
}

/// Rows of `o` and `.` between slashes, each `zoom` pixels a side.
fn drawn(picture: &str, zoom: usize) -> Image {
    let pixels = |row: &str| {
        row.chars().flat_map(|cell| vec![if cell == 'o' { 0 } else { 255 }; zoom]).collect::<Vec<_>>()
    };
    Image(
        picture.find('/').unwrap() * zoom,
        picture.split('/').flat_map(|row| pixels(row).repeat(zoom)).collect(),
    )
}

#[test]
fn small_boards_are_enlarged_and_cropped() {
    let folder = with_glider();
    assert_eq!(folder.render("glider.rle"), drawn(".o./..o/ooo", 16));
    assert_eq!(folder.render("glider.rle --max-side 7"), drawn(".o./..o/ooo", 2));
    assert_eq!(folder.render("glider.rle --crop -1,1,3x3"), drawn(".../.oo/...", 16));
    assert_eq!(
        folder.render("glider.rle --size 5x5 --crop 2,0,3x4 --max-side 4"),
        drawn(".../o../.o./oo.", 1)
    );
    folder.write("none.rle", "x = 0, y = 0\n!\n");
    folder.write("none.json", "[]");
    assert_eq!([folder.render("none.rle"), folder.render("none.json")], [drawn("./", 16), drawn("./", 16)]);
}

#[test]
fn large_boards_are_shaded_alike_however_they_are_read() {
    let folder = with_glider();
    folder.gigalife("random 4001x3003 --density 0.03 -o ash.pbm");
    folder.gigalife("convert ash.pbm ash.pbm.zst");
    let image = folder.render("ash.pbm --max-side 41");
    assert_eq!((image.0, image.1.len()), (41, 41 * 31));
    assert!(image.1.iter().all(|grey| (140..=155).contains(grey)));
    for way in [
        "ash.pbm -j 1 --kernel portable",
        "ash.pbm -j 5 --memory 18M --io map",
        "ash.pbm.zst",
        "ash.pbm --edges infinite",
    ] {
        assert!(folder.render(&format!("{way} --max-side 41")) == image, "{way}");
    }
}

#[test]
fn lone_cells_show_across_the_whole_plane() {
    let (folder, end) = (with_glider(), 1i64 << 62);
    folder.write("far.lif", format!("#Life 1.06\n{end} -{end}\n-{end} {end}\n"));
    assert_eq!(folder.render("far.lif --max-side 2"), Image(2, vec![255, 178, 178, 255]));
}

#[test]
fn the_terminal_view_is_as_fine_as_fits() {
    let folder = with_glider();
    assert_eq!(folder.gigalife("render glider.rle"), "┌──────┐\n│  ██  │\n│    ██│\n│██████│\n└──────┘\n");
    assert_eq!(folder.gigalife("render glider.rle --max-side 5"), "┌───┐\n│ ▀▄│\n│▀▀▀│\n└───┘\n");
    assert_eq!(folder.gigalife("render glider.rle --max-side 4"), "┌──┐\n│⠬⠆│\n└──┘\n");
    folder.gigalife("random 1000x1000 --density 0.03 -o ash.pbm");
    assert_eq!(folder.gigalife("render ash.pbm --max-side 6"), "┌────┐\n│░░░░│\n│░░░░│\n└────┘\n");
}

#[test]
fn render_refuses_damage_and_bad_flags() {
    let folder = with_glider();
    folder.gigalife("random 100x100 -o board.pbm");
    let mut bytes = folder.read("board.pbm");
    bytes[5000] ^= 0x80;
    folder.write("board.pbm", bytes);
    folder.refuses("render board.pbm -o out.png", 1, "checksum");
    folder.refuses("render board.pbm -o out.png --crop 90,0,20x20", 2, "--crop");
    folder.refuses("render board.pbm -o board.pbm", 2, ".png");
    folder.render("board.pbm --crop 0,0,20x20");
}

#[test]
fn a_reader_that_leaves_is_no_failure() {
    let folder = with_glider();
    folder.gigalife("random 4000x4000 -o soup.pbm");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(PROGRAM)
        .args(["render", "-o", "-"])
        .arg(folder.path("soup.pbm"))
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn frames_are_the_boards_and_pictures_of_their_generations() {
    let folder = with_glider();
    let run = |flags: &str| folder.gigalife(&format!("run --random 70x50 {flags}"));
    for frames in ["{:03}.png", "{}.pbm", "all.gif"] {
        run(&format!("-g 25 --frames-every 10 --crop 3,4,60x40 --max-side 30 --frames {frames}"));
    }
    let animation = folder.gif("all.gif");
    assert_eq!(animation.len(), 4);
    for (generation, frame) in [0, 10, 20, 25].into_iter().zip(animation) {
        run(&format!("-g {generation} -o whole.pbm"));
        folder.gigalife("convert whole.pbm part.pbm --crop 3,4,60x40");
        assert!(folder.read(&format!("{generation}.pbm")) == folder.read("part.pbm"));
        assert!(
            folder.png(&format!("{generation:03}.png")) == frame
                && frame == folder.render("part.pbm --max-side 30")
        );
    }
}

#[test]
fn a_gif_of_the_plane_holds_every_frame_in_one_view() {
    let folder = with_glider();
    folder.gigalife("run glider.rle -g 8 --frames-every 4 --frames near.gif --max-side 10");
    let expected =
        [".o.../..o../ooo../...../.....", "...../..o../...o./.ooo./.....", "...../...../...o./....o/..ooo"];
    assert_eq!(folder.gif("near.gif"), expected.map(|picture| drawn(picture, 2)));

    // The glider gets to (102, 102), so a pixel ends up as 8x8 cells.
    folder.gigalife("run glider.rle -g 400 --frames-every 40 --frames far.gif --max-side 13");
    for (index, frame) in folder.gif("far.gif").into_iter().enumerate() {
        folder.gigalife(&format!("run glider.rle -g {} -o then.rle", 40 * index));
        assert_eq!(frame, folder.render("then.rle --crop 0,0,104x104 --max-side 13"));
    }
}

#[test]
fn a_frame_of_a_gif_holds_only_what_has_changed() {
    let folder = Folder::new();
    let run = |pattern: &str| {
        folder.gigalife(&format!("run --pattern {pattern} --size 200x100 --at 10,20 -g 2 --frames a.gif"));
        let describe = |frame: &gif::Frame| {
            let opaque_pixels = frame.buffer.chunks(4).filter(|pixel| pixel[3] != 0).count();
            ([frame.left, frame.top, frame.width, frame.height], opaque_pixels)
        };
        folder.gif_frames("a.gif").iter().map(describe).collect::<Vec<_>>()
    };
    // By default a GIF has at most 800 pixels a side, so a cell is 4 by 4.
    let (whole, blinker, nothing) = (([0, 0, 800, 400], 320_000), ([40, 76, 12, 12], 64), ([0, 0, 1, 1], 0));
    assert_eq!(run("3o!"), [whole, blinker, blinker]);
    assert_eq!(run("block"), [whole, nothing, nothing]);
}

#[test]
fn a_gif_keeps_its_rate_of_frames() {
    let folder = with_glider();
    for (flag, delays) in
        [("", [6; 3]), ("--fps 50", [2; 3]), ("--fps 30", [3, 4, 3]), ("--fps 0.5", [200; 3])]
    {
        folder.run(&format!("gigalife run glider.rle -g 2 --frames a.gif {flag}"));
        assert!(folder.gif_frames("a.gif").iter().map(|frame| frame.delay).eq(delays), "{flag}");
    }
}

#[test]
fn a_stream_has_the_frames_of_the_gif_with_even_sides() {
    let folder = with_glider();
    for (board, [width, height]) in
        [("--random 71x51", [72, 52]), ("glider.rle", [96, 96]), ("--random 300x20", [100, 8])]
    {
        let run = format!("gigalife run {board} -g 12 --frames-every 5 --max-side 100 --fps 12.5");
        let stream = folder.bytes(&format!("{run} --frames - 2> summary; {run} --frames a.gif > /dev/null"));
        assert!(folder.text("summary").contains("population"));
        let mut expected =
            format!("YUV4MPEG2 W{width} H{height} F12500:1000 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n")
                .into_bytes();
        for Image(columns, greys) in folder.gif("a.gif") {
            let grey =
                |x: usize, y: usize| *greys.get(y * columns + x).filter(|_| x < columns).unwrap_or(&255);
            expected.extend(b"FRAME\n");
            expected.extend((0..width * height).map(|index| grey(index % width, index / width)));
            expected.extend(vec![128; width * height / 2]);
        }
        assert!(stream == expected, "{board}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_makes_a_movie_of_the_stream() {
    let folder = Folder::new();
    let run = "gigalife run --random 70x50 -g 9 --max-side 140";
    let ffmpeg = format!("{run} --frames - 2> /dev/null | ffmpeg -v error -i -");
    folder
        .run(&format!("{run} --frames a.gif; {ffmpeg} -pix_fmt gray -f rawvideo greys.raw; {ffmpeg} a.mp4"));
    let greys: Vec<u8> = folder.gif("a.gif").into_iter().flat_map(|Image(_, greys)| greys).collect();
    assert!(folder.read("greys.raw") == greys);
    let facts = folder
        .run("ffprobe -v error -show_entries stream=width,r_frame_rate,nb_frames,pix_fmt -of csv a.mp4");
    assert_eq!(facts.replace("yuvj", "yuv"), "stream,140,yuv420p,30/1,10\n");
}

#[test]
fn bad_frames_are_refused_before_the_run() {
    let folder = with_glider();
    for (frames, status, cause) in [
        ("frame.png", 2, "{}"),
        ("{}.jpg", 2, ".png"),
        ("{}.gif", 2, "GIF"),
        ("{:x}.png", 2, "{:06}"),
        ("movie.mp4", 2, "--frames - | ffmpeg -i - movie.mp4"),
        ("all.gif --fps 60", 2, "--fps"),
        ("- --fps 0", 2, "--fps"),
        ("- --fps nan", 2, "--fps"),
        ("{}.png --fps 10", 2, "--fps"),
        ("- -o -", 2, "same stream"),
        ("- --stats -", 2, "same stream"),
        (if cfg!(unix) { "/dev/stdout --census -" } else { "- --census -" }, 2, "same stream"),
        ("- -o end.rle --resume", 2, "numbered PNGs"),
        ("missing/{}.png", 1, "missing"),
        ("missing/all.gif", 1, "missing"),
    ] {
        folder.refuses(&format!("run glider.rle -g 1e15 --frames {frames}"), status, cause);
    }
}

#[test]
fn a_run_that_fails_leaves_no_gif() {
    let (folder, end) = (with_glider(), 1i64 << 62);
    folder.write("edge.rle", format!("#CXRLE Pos={},0\n{GLIDER}", end - 10));
    folder.refuses("run edge.rle -g 100 --frames all.gif --crop 0,0,10x10", 1, "2^62");
}

#[test]
fn plots_choose_axes_that_suit() {
    let folder = with_glider();
    folder.gigalife("run --random 300x300 -g 3000 --stats soup.csv");
    let soup = folder.gigalife("plot soup.csv -o -");
    assert!(soup.starts_with("<svg") && soup.contains("at generation 3,000 (density 0.0"));
    assert!(soup.contains("generation (log scale)") && soup.contains("population (log scale)"));
    assert!(!folder.gigalife("plot soup.csv -o - --scale linear").contains("log scale"));
    folder.write("r.rle", "x = 3, y = 3\nb2o$2o$bo!\n");
    folder.gigalife("run r.rle -g 1103 --stats r.csv");
    let methuselah = folder.gigalife("plot r.csv -o -");
    assert!(methuselah.contains("Population 116 at generation 1,103") && !methuselah.contains("log scale"));
}

#[test]
fn odd_statistics_are_drawn_or_refused() {
    let folder = with_glider();
    for rows in
        ["0,0", "7,5", "0,3\n1,0\n2,0", "18446744073709551614,1\n18446744073709551615,18446744073709551615"]
    {
        folder.write("s.csv", format!("generation,population\n{rows}\n"));
        for scale in ["auto", "linear", "log"] {
            let svg = folder.gigalife(&format!("plot s.csv -o - --scale {scale}"));
            assert!(svg.contains("<circle") && !svg.contains("NaN"), "{rows}");
        }
    }
    folder.write("s.csv", "generation,population,density,births,deaths\n");
    folder.refuses("plot s.csv -o s.svg", 1, "no rows");
    folder.refuses("plot glider.rle -o s.svg", 1, "no header");
    folder.refuses("plot s.csv -o s.png", 2, ".svg");
}

#[test]
fn each_name_in_a_legend_has_its_own_colour() {
    let folder = Folder::new();
    for population in 1..=20 {
        folder.write(&format!("{population}.csv"), format!("generation,population\n0,0\n1,{population}\n"));
    }
    let svg = folder.run("gigalife plot *.csv -o -");
    let keys = svg.lines().filter(|line| line.contains("stroke-width=\"3\""));
    let colours: HashSet<_> = keys.map(|key| key.split_once('#').unwrap().1[..6].to_owned()).collect();
    assert_eq!(colours.len(), 20);
}
