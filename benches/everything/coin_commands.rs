//! The coin files, and the jobs that make, solve and grade them. The peer reads the same file with polars or NumPy, solves
//! it with numba and writes a CSV. It finds no moves and checks no labels, even where gigalife does.

use crate::{
    command::{CommandJob, Recipe, job, recipe},
    scale::Scale,
};

/// The files that `coin_files.py` makes.
const FILES: [&str; 22] = [
    "plain.csv",
    "quoted.csv",
    "cents.csv",
    "plain.csv.gz",
    "plain.csv.zst",
    "lists.csv",
    "judge.txt",
    "objects.jsonl",
    "objects.json",
    "integers.npy",
    "huge.npy",
    "floats-64.npy",
    "by-columns.npy",
    "snappy.parquet",
    "zstd.parquet",
    "gzip.parquet",
    "brotli.parquet",
    "lz4.parquet",
    "columns.parquet",
    "short.parquet",
    "long.parquet",
    "one.npy",
];
/// These have a model's answers beside the coins.
const ANSWER_FILES: [&str; 3] = ["answers.csv", "answers.jsonl", "answers.parquet"];

fn arrays(scale: Scale) -> u64 {
    scale.amount(13, 500_009)
}

pub fn recipes(scale: Scale) -> Vec<Recipe> {
    let script = "python3 \"$PROJECT/benches/coin_files.py\"";
    let files = FILES.iter().chain(&ANSWER_FILES);
    files.map(|file| recipe(*file, format!("{script} {} {file}", arrays(scale)))).collect()
}

pub fn jobs(scale: Scale) -> Vec<CommandJob> {
    let solve = |words: String| {
        job(format!("coins solve {words}"), format!("gigalife coins solve {words}"))
            .beside_python("polars_solve")
    };
    let mut jobs = vec![];
    for file in FILES {
        let from = if file == "judge.txt" { " --from judge" } else { "" };
        jobs.push(solve(format!("{file}{from} -o out.csv")));
    }
    for flags in
        ["-o out.jsonl", "-o out.parquet", "--to bool -o out.txt", "--summary", "--only second -o out.csv"]
    {
        jobs.push(solve(format!("plain.csv {flags}")));
    }
    for flags in
        ["--first-move", "--moves", "--with-coins", "--method dp", "--method linear", "--method parity"]
    {
        jobs.push(solve(format!("plain.csv {flags} -o out.csv")));
    }
    for file in ANSWER_FILES {
        jobs.push(solve(format!("{file} --check winner=says --keep says -o out.csv")));
        jobs.push(solve(format!("{file} --check winner=says --check moves=plays --summary --by length")));
    }
    for extension in ["csv", "jsonl", "npy", "parquet"] {
        let line = format!("gigalife coins random --arrays {} --length 47 -o out.{extension}", arrays(scale));
        jobs.push(job(format!("coins random to {extension}"), line));
    }
    jobs
}
