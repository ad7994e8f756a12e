//! As much of `sh -e` as most tests need, for a system without it.
//!
//! It knows quotes, `$PROJECT`, `$PWD`, a `*` in the names that `cp` copies, `;`, line breaks, `|`, `|| true`, `<`, `>`, `2>`, `2>&1`,
//! and the commands of [`built_in`]. The commands of a pipeline run one after the other. All else is refused.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::windows::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Output, Stdio},
    thread,
};

use super::{NULL_DEVICE, PROGRAM, PROJECT};

#[derive(Debug, PartialEq)]
enum Token {
    Word(String),
    Operator(&'static str),
}

fn tokens(folder: &Path, line: &str) -> Vec<Token> {
    let (mut tokens, mut word, mut quote, mut rest) = (vec![], None::<String>, None, line);
    // After a cross build, the project's path lacks its drive.
    let project = std::path::absolute(PROJECT).unwrap();
    let variables = [("$PROJECT", project.to_str().unwrap()), ("$PWD", folder.to_str().unwrap())];
    while let Some(letter) = rest.chars().next() {
        let operator = ["2>&1", "2>", "||", ";", "\n", "|", "<", ">"]
            .into_iter()
            .find(|name| quote.is_none() && rest.starts_with(name) && !(letter == '2' && word.is_some()));
        let variable = variables.iter().find(|(name, _)| quote != Some('\'') && rest.starts_with(name));
        let mut taken = letter.len_utf8();
        if let Some(operator) = operator {
            tokens.extend(word.take().map(Token::Word));
            tokens.push(Token::Operator(operator));
            taken = operator.len();
        } else if let Some((name, value)) = variable {
            word.get_or_insert_default().push_str(value);
            taken = name.len();
        } else {
            match (quote, letter) {
                (None, ' ') => tokens.extend(word.take().map(Token::Word)),
                (None, '\'' | '"') => (quote, word) = (Some(letter), word.or(Some(String::new()))),
                (Some(open), _) if open == letter => quote = None,
                (None, '$' | '&' | '(' | '`' | '\\') | (Some('"'), '$' | '`' | '\\') => {
                    panic!("{line} needs a Unix shell")
                }
                _ => word.get_or_insert_default().push(letter),
            }
        }
        rest = &rest[taken..];
    }
    tokens.extend(word.map(Token::Word));
    tokens
}

/// One command, with the files of its streams.
#[derive(Default)]
struct Call<'a> {
    words: Vec<&'a str>,
    stdin: Option<PathBuf>,
    stdout: Option<PathBuf>,
    stderr: Option<PathBuf>,
    joins_stderr: bool,
}

impl<'a> Call<'a> {
    fn parse(folder: &Path, mut tokens: &'a [Token]) -> Self {
        let mut call = Self::default();
        while let Some(first) = tokens.split_off_first() {
            let stream = match first {
                Token::Word(word) => {
                    call.words.push(word);
                    continue;
                }
                Token::Operator("2>&1") if call.stdout.is_none() => {
                    call.joins_stderr = true;
                    continue;
                }
                Token::Operator("<") => &mut call.stdin,
                Token::Operator(">") => &mut call.stdout,
                Token::Operator("2>") => &mut call.stderr,
                Token::Operator(other) => panic!("{other} needs a Unix shell here"),
            };
            let Some(Token::Word(name)) = tokens.split_off_first() else { panic!("{first:?} needs a name") };
            *stream = Some(if name == "/dev/null" { NULL_DEVICE.into() } else { folder.join(name) });
        }
        call
    }

    /// Its input is `stdin` unless it names a file, and its outputs are pipes likewise.
    fn command(&self, folder: &Path, stdin: Stdio) -> Command {
        assert_eq!(self.words[0], "gigalife", "it needs a Unix shell");
        let sink = |path: &Option<PathBuf>| match path {
            None => Stdio::piped(),
            // Wine cannot hand that device to a child.
            Some(path) if path == Path::new(NULL_DEVICE) => tempfile::tempfile().unwrap().into(),
            Some(path) => File::create(path).unwrap().into(),
        };
        let stdin = self.stdin.as_ref().map_or(stdin, |path| File::open(path).unwrap().into());
        let mut command = Command::new(PROGRAM);
        command.args(&self.words[1..]).current_dir(folder);
        command.stdin(stdin).stdout(sink(&self.stdout)).stderr(sink(&self.stderr));
        command
    }

    fn run(&self, folder: &Path, input: Vec<u8>) -> Output {
        if self.words[0] != "gigalife" {
            let mut stdout =
                built_in(folder, &self.words).unwrap_or_else(|error| panic!("{:?}: {error}", self.words));
            if let Some(path) = &self.stdout {
                fs::write(path, std::mem::take(&mut stdout)).unwrap();
            }
            return Output { stdout, ..success() };
        }
        let mut child = self.command(folder, Stdio::piped()).spawn().unwrap();
        if let Some(mut pipe) = child.stdin.take() {
            // The command need not read it all.
            thread::spawn(move || pipe.write_all(&input));
        }
        let mut output = child.wait_with_output().unwrap();
        if self.joins_stderr {
            output.stdout.append(&mut output.stderr);
        }
        output
    }
}

/// Returns what the command prints.
fn built_in(folder: &Path, words: &[&str]) -> io::Result<Vec<u8>> {
    let path = |name: &&str| folder.join(name);
    match words {
        ["cat", name] => return fs::read(path(name)),
        ["echo", words @ ..] => return Ok((words.join(" ") + "\n").into()),
        ["cp", from, to] if from.contains('*') => {
            let from = path(from);
            let needs_dot = from.ends_with("*.*");
            assert!(needs_dot || from.ends_with("*"), "{words:?} needs a Unix shell");
            for entry in from.parent().unwrap().read_dir()? {
                let file = entry?.path();
                if !needs_dot || file.extension().is_some() {
                    fs::copy(&file, path(to).join(file.file_name().unwrap()))?;
                }
            }
        }
        ["cp", from, to] => drop(fs::copy(path(from), path(to))?),
        ["ln", from, to] => fs::hard_link(path(from), path(to))?,
        ["mv", from, to] => fs::rename(path(from), path(to))?,
        ["rm", "-f", names @ ..] => {
            names.iter().map(path).filter(|file| file.exists()).try_for_each(fs::remove_file)?
        }
        ["rm", names @ ..] => names.iter().map(path).try_for_each(fs::remove_file)?,
        ["rmdir", name] => fs::remove_dir(path(name))?,
        ["mkdir", "-p", names @ ..] | ["mkdir", names @ ..] => {
            names.iter().map(path).try_for_each(fs::create_dir_all)?
        }
        _ => panic!("{words:?} needs a Unix shell"),
    }
    Ok(vec![])
}

fn success() -> Output {
    Output { status: ExitStatus::from_raw(0), stdout: vec![], stderr: vec![] }
}

pub fn command(folder: &Path, command: &str) -> Command {
    let tokens = tokens(folder, command);
    let call = Call::parse(folder, &tokens);
    assert!(!call.joins_stderr, "{command} needs a Unix shell");
    call.command(folder, Stdio::null())
}

pub fn run(folder: &Path, line: &str) -> Output {
    let mut all = success();
    for statement in tokens(folder, line).split(|token| matches!(token, Token::Operator(";" | "\n"))) {
        let forgiven = statement.strip_suffix(&[Token::Operator("||"), Token::Word("true".into())]);
        let mut piped = vec![];
        for call in forgiven.unwrap_or(statement).split(|token| *token == Token::Operator("|")) {
            let output = Call::parse(folder, call).run(folder, piped);
            all.stderr.extend(output.stderr);
            (piped, all.status) = (output.stdout, output.status);
        }
        all.stdout.extend(piped);
        if forgiven.is_some() {
            all.status = success().status;
        } else if !all.status.success() {
            break;
        }
    }
    all
}
