//! The input boards, and the jobs that read and write each format.

use crate::{
    command::{CommandJob, Recipe, job, recipe},
    scale::Scale,
};

/// The formats whose floor is to move their bytes.
const PLAIN_FORMATS: [&str; 7] = ["pgm", "npy", "json", "txt", "csv", "cells", "lif"];
const GOLLY_FORMATS: [(&str, &str); 2] = [("rle", "QuickLife"), ("mc", "HashLife")];
const COMPRESSORS: [(&str, &str); 2] = [("gz", "gzip -3"), ("zst", "zstd -1")];

pub fn recipes(scale: Scale) -> Vec<Recipe> {
    let (big, middle) = (scale.big_board(), scale.middle_board());
    let (rows, frames) = (scale.amount(101, 1_000_003), scale.amount(11, 401));
    let mut recipes = vec![
        recipe("big.pbm", format!("gigalife random {big} --seed 11 -o big.pbm")),
        recipe("other.pbm", format!("gigalife random {big} --seed 12 -o other.pbm")),
        recipe("young.pbm", format!("gigalife run --random {middle} --edges dead -g 31 -o young.pbm")),
        recipe("ash.pbm", format!("gigalife run --random {middle} --until-settled -o ash.pbm")),
        recipe(
            "patch.rle",
            format!("gigalife random {} --edges infinite -o patch.rle", scale.board(1511, 1009)),
        ),
        recipe("gun.rle", "cp \"$PROJECT/data/gosper-glider-gun.rle\" gun.rle"),
        recipe("rabbits.rle", "cp \"$PROJECT/data/rabbits.rle\" rabbits.rle"),
        recipe("breeder.lif", "cp /usr/share/golly/Patterns/Life/Breeders/breeder.lif breeder.lif"),
        recipe("young.png", "pnmtopng young.pbm > young.png"),
        recipe("plain.pbm", "pnmtoplainpnm young.pbm > plain.pbm"),
        recipe("drawing.txt", "tr .O -# < young.cells > drawing.txt"),
        recipe("floats.npy", numpy_saves("floats.npy", "board.astype(numpy.float32)")),
        recipe("fortran.npy", numpy_saves("fortran.npy", "numpy.asfortranarray(board)")),
        recipe(
            "stats.csv",
            format!("gigalife run --random 29 --rule B357/S1348 -g {rows} --stats stats.csv"),
        ),
        recipe(
            "runs.csv",
            format!("gigalife sweep --random 9 --density 0.2,0.6 --seeds {rows} -g 9 -o runs.csv"),
        ),
        recipe(
            "film.y4m",
            format!("gigalife run --random 331x211 -g {frames} --max-side 800 --frames - > film.y4m"),
        ),
    ];
    for extension in PLAIN_FORMATS {
        let file = format!("young.{extension}");
        recipes.push(recipe(&file, format!("gigalife convert young.pbm {file}")));
    }
    for (extension, _) in GOLLY_FORMATS {
        for board in ["young", "ash"] {
            let file = format!("{board}.{extension}");
            recipes.push(recipe(&file, format!("gigalife convert {board}.pbm {file} --edges infinite")));
        }
    }
    for (extension, program) in COMPRESSORS {
        let file = format!("young.txt.{extension}");
        recipes.push(recipe(&file, format!("{program} < young.txt > {file}")));
    }
    recipes
}

fn numpy_saves(file: &str, array: &str) -> String {
    let script =
        format!("import sys, numpy; board = numpy.load(sys.argv[1]); numpy.save(sys.argv[2], {array})");
    format!("python3 -c '{script}' young.npy {file}")
}

pub fn jobs(_: Scale) -> Vec<CommandJob> {
    let read = |file: &str| job(format!("read {file}"), format!("gigalife info {file}"));
    let write = |board: &str, extension: &str| {
        job(format!("write {board}.{extension}"), format!("gigalife convert {board}.pbm out.{extension}"))
    };
    let mut jobs = Vec::from(["big.pbm", "plain.pbm", "drawing.txt", "floats.npy", "fortran.npy"].map(read));
    jobs.push(read("young.png").beside("pngtopnm young.png"));
    jobs.push(write("big", "pbm"));
    for extension in PLAIN_FORMATS {
        jobs.extend([read(&format!("young.{extension}")), write("young", extension)]);
    }
    for (extension, algorithm) in GOLLY_FORMATS {
        for board in ["young", "ash"] {
            let file = format!("{board}.{extension}");
            let golly = format!("bgolly -q -q -a {algorithm} -m 0");
            jobs.push(read(&file).beside(format!("{golly} {file}")));
            let again =
                job(format!("read and write {file}"), format!("gigalife convert {file} out.{extension}"));
            jobs.push(again.beside(format!("{golly} -o out.{extension} {file} && sync out.{extension}")));
            jobs.push(write(board, extension).beside(format!("{golly} -o out.{extension} {board}.rle")));
        }
    }
    for (extension, program) in COMPRESSORS {
        let (text, output) = (format!("young.txt.{extension}"), format!("pbm.{extension}"));
        jobs.push(read(&text).beside(format!("{program} -d < {text} | gigalife info -")));
        jobs.push(write("young", &output).beside(format!("{program} < young.pbm > out && sync out")));
    }
    jobs
}
