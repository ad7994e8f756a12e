//! The architecture: each folder of `src/` uses only those that it may. Tests and comments do not count.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

/// Each folder, and the modules outside it that it may use. Each comes after all that it uses.
const FOLDERS: [(&str, &[&str]); 12] = [
    ("simd", &[]),
    ("runtime", &["simd"]),
    ("life::model", &COMPUTING),
    ("life::engine", &COMPUTING),
    ("life::format", &["simd", "runtime", "life::model"]),
    ("life::store", &["simd", "runtime", "life::model", "life::engine", "life::format"]),
    ("life::objects", &["simd", "runtime", "life::model", "life::engine", "life::store"]),
    (
        "life::simulation",
        &["runtime", "life::model", "life::engine", "life::format", "life::store", "life::objects"],
    ),
    (
        "life::picture",
        &[
            "simd",
            "runtime",
            "life::model",
            "life::engine",
            "life::format",
            "life::store",
            "life::simulation",
        ],
    ),
    ("life::job", &["simd", "runtime", "life"]),
    ("life::viewer", &["runtime", "life"]),
    ("coins", &["simd", "runtime"]),
];

/// The model and the engines know no path, file or rank, so they may use only this much of the runtime.
const COMPUTING: [&str; 11] = [
    "simd",
    "life::model",
    "runtime::compute",
    "runtime::display",
    "runtime::leb128",
    "runtime::memory",
    "runtime::message",
    "runtime::scratch::ScratchSpace",
    "runtime::splitmix",
    "runtime::spool",
    "runtime::error",
];

/// For each module of the library, the paths within the crate that it names.
fn uses() -> BTreeMap<String, BTreeSet<String>> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src/");
    let mut uses = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root) {
        let path = entry.unwrap().into_path();
        let Some(name) = path.to_str().unwrap()[root.len()..].strip_suffix(".rs") else { continue };
        let module: Vec<&str> = name.split(std::path::is_separator).filter(|&part| part != "mod").collect();
        if !["bin", "lib"].contains(&module[0]) && !module.contains(&"tests") {
            uses.insert(module.join("::"), paths_in(&fs::read_to_string(&path).unwrap(), &module));
        }
    }
    uses
}

/// The whole paths that start with `crate` or `super` in the source of `module`, up to its tests.
fn paths_in(source: &str, module: &[&str]) -> BTreeSet<String> {
    let lines =
        source.lines().take_while(|line| !line.starts_with("#[test]") && !line.starts_with("mod tests {"));
    let code: String = lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join(" ");
    let mut paths = BTreeSet::new();
    for (at, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if !code[..at].ends_with("::") {
            let own = module.iter().map(|&part| part.to_owned()).collect();
            read_tree(&code[at..], own, &mut paths);
        }
    }
    paths
}

/// Reads a path, or a tree of them as in `use`, that goes on from `path`. Returns the text after it.
fn read_tree<'a>(text: &'a str, mut path: Vec<String>, paths: &mut BTreeSet<String>) -> &'a str {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.trim_start().starts_with('}') {
            rest = read_tree(rest, path.clone(), paths);
            rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let (word, rest) =
        text.split_at(text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap());
    match word {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" | "" => {}
        _ => path.push(word.to_owned()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => read_tree(rest, path, paths),
        None => {
            paths.insert(path.join("::"));
            rest
        }
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

#[test]
fn each_folder_uses_only_those_that_it_may() {
    let mut faults = vec![];
    for (module, paths) in uses().into_iter().filter(|(module, _)| module != "life") {
        let (folder, allowed) = FOLDERS
            .into_iter()
            .find(|(folder, _)| is_within(&module, folder))
            .expect("a folder is not listed");
        for path in paths {
            // The crate's root has the runtime's public names, such as `Error`.
            let first_part = path.split("::").next().unwrap();
            let is_public_name =
                folder != "simd" && !["simd", "runtime", "life", "coins"].contains(&first_part);
            if !is_public_name && ![folder].iter().chain(allowed).any(|other| is_within(&path, other)) {
                faults.push(format!("{module} uses {path}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_parts_of_a_folder_have_no_cycle() {
    let uses = uses();
    for folder in ["life::model", "life::engine", "life::objects", "life::picture", "life::job"] {
        let part_of = |path: &str| {
            let part = path.strip_prefix(folder)?.strip_prefix("::")?.split("::").next()?;
            uses.contains_key(&format!("{folder}::{part}")).then(|| part.to_owned())
        };
        let mut left: BTreeSet<(String, String)> = BTreeSet::new();
        for (module, paths) in &uses {
            let pairs = paths.iter().filter_map(|path| part_of(module).zip(part_of(path)));
            left.extend(pairs.filter(|(user, used)| user != used));
        }
        // Takes away the uses of parts that use nothing, until only cycles are left.
        while let Some(pair) =
            left.iter().find(|(_, used)| left.iter().all(|(user, _)| user != used)).cloned()
        {
            left.remove(&pair);
        }
        assert!(left.is_empty(), "{folder}: {left:?}");
    }
}

#[test]
fn paths_are_read_from_trees_and_from_code() {
    let source = "use crate::{a::{self, B as C}, d};\n// crate::e\nfn f() { super::super::g::h(); }";
    assert!(paths_in(source, &["x", "y", "z"]).iter().eq(["a", "a::B", "d", "x::g::h"]));
}
