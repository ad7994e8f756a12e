//! The help, the manual page, and the transcripts that the README and the docs show.

use std::fs;

use crate::shell::{Folder, PROJECT};

#[test]
fn every_command_has_examples_a_manual_section_and_completions() {
    let folder = Folder::new();
    let (page, completions) = (folder.run("gigalife man"), folder.run("gigalife completions fish"));
    let overviews = folder.run("gigalife --help; gigalife coins --help");
    for command in [
        "run",
        "random",
        "convert",
        "info",
        "census",
        "identify",
        "sweep",
        "search",
        "diff",
        "paste",
        "view",
        "render",
        "plot",
        "bench",
        "completions",
        "coins solve",
        "coins random",
    ] {
        let help = folder.run(&format!("gigalife {command} --help"));
        assert!(help.contains("Example"), "{command}");
        assert!(overviews.contains(help.lines().next().unwrap()), "{command} is described as\n{help}");
        assert!(page.contains(&format!(".SH \"GIGALIFE {}\"", command.to_uppercase())), "{command}");
    }
    assert!(page.contains(r"\-\-checkpoint\-every") && completions.contains("checkpoint-every"));
}

#[test]
fn a_flag_that_does_not_apply_is_accepted_and_not_listed() {
    let folder = Folder::new();
    let help = folder.run("gigalife random --help; gigalife plot --help");
    assert!(
        help.contains("--density")
            && !["--from", "--size", "--kernel"].iter().any(|flag| help.contains(flag))
    );
    folder.run("gigalife random 9 --size 9 --kernel portable -o a.pbm; gigalife run a.pbm --stats s.csv");
    assert!(folder.run("gigalife plot s.csv --kernel portable -j 1 -o -").contains("<svg"));
}

#[test]
fn formats_that_are_only_read_are_not_offered_for_output() {
    let help = Folder::new().gigalife("convert --help");
    assert_eq!(
        ["macrocell", "life105", "png"].map(|name| help.matches(&format!(" {name}")).count()),
        [2, 1, 1],
        "{help}"
    );
}

/// In a `console` block, `$` starts a command and the lines below are its output. A line that ends in
/// `...` stands for any that starts so.
#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn the_console_examples_print_what_they_show() {
    let docs = fs::read_dir(format!("{PROJECT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in docs
        .chain([format!("{PROJECT}/README.md").into()])
        .filter(|path| path.extension().is_some_and(|kind| kind == "md"))
    {
        let (folder, text) = (Folder::new(), fs::read_to_string(&page).unwrap());
        folder.run("cp -R \"$PROJECT/data\" .");
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let printed = String::from_utf8(folder.attempt(&format!("({command}) 2>&1")).stdout).unwrap();
            let fits = |(shown, printed): (&str, &str)| {
                shown.strip_suffix("...").map_or(shown == printed, |start| printed.starts_with(start))
            };
            let is_right = shown.lines().count() == printed.lines().count()
                && shown.lines().zip(printed.lines()).all(fits);
            assert!(is_right, "{}: {command} printed\n{printed}", page.display());
            commands += 1;
        }
    }
    assert!(commands > 3);
}
