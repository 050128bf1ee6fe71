//! The `opt` and `llc` commands in a lit test's `RUN:` lines. The file may be a stranger's, so no line is run as it
//! stands: only those two programs are, with arguments that name no file and load no code.

use crate::ir::Span;
use crate::syntax::{Diagnostic, Parsed, Source};

const MARKER: &str = "RUN:";
const COMPILERS: [&str; 2] = ["opt", "llc"];
/// They hand a module on as it is.
const CONDUITS: [&str; 3] = ["cat", "llvm-as", "llvm-dis"];
/// They only say whether the module is printed, or what is printed beside it.
const OF_PRINTING: [&str; 5] = ["S", "disable-output", "debug", "debug-only", "stats"];
const RUNS_CODE: [&str; 5] =
    ["load", "load-pass-plugin", "exec-on-ir-change", "print-changed-diff-path", "print-changed-dot-path"];
const STOPS_EARLY: [&str; 3] = ["stop-after", "stop-before", "run-pass"];
/// The release whose LangRef is modelled, as Debian names its programs.
const RELEASE_SUFFIX: &str = "-22";

/// For each line that names a compiler, a command that takes the module on standard input, or why there is none.
pub fn commands(file: &Source) -> Vec<Parsed<String>> {
    let mut commands: Vec<Parsed<String>> = Vec::new();
    for (span, line) in run_lines(file) {
        let names_compiler =
            line.split(|it: char| it.is_whitespace() || it == '|').any(|word| compiler(word).is_some());
        let command =
            command(&line).map_err(|cause| Diagnostic::unsupported(span, format!("a `RUN:` line that {cause}")));
        let is_new = |new: &String| commands.iter().flatten().all(|old| old != new);
        if names_compiler && command.as_ref().map_or(true, is_new) {
            commands.push(command);
        }
    }
    if commands.is_empty() {
        commands.push(Err(Diagnostic::unsupported(Span::default(), "a file with no `RUN:` line for `opt` or `llc`")));
    }
    commands
}

/// A line that ends in a backslash goes on in the next.
fn run_lines(file: &Source) -> Vec<(Span, String)> {
    let (mut lines, mut end, mut goes_on): (Vec<(Span, String)>, _, _) = (Vec::new(), 0, false);
    for line in file.text.split_inclusive('\n') {
        end += line.len();
        let Some((_, rest)) = line.split_once(MARKER) else { continue };
        let start = end - rest.len() - MARKER.len();
        let text = rest.trim().trim_end_matches('\\');
        match lines.last_mut().filter(|_| goes_on) {
            Some((_, earlier)) => earlier.push_str(text),
            None => lines.push((Span { start, end: start + MARKER.len() }, text.to_owned())),
        }
        goes_on = rest.trim().ends_with('\\');
    }
    lines
}

/// `opt` or `llc`, if the word is one of those, perhaps with a release's number.
fn compiler(word: &str) -> Option<&'static str> {
    let name = word.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end_matches('-');
    COMPILERS.into_iter().find(|own| *own == name)
}

/// The words of each program in the line's first pipeline.
fn stages(line: &str) -> Option<Vec<Vec<String>>> {
    let (mut texts, mut quote) = (vec![String::new()], None);
    for (at, letter) in line.char_indices() {
        match (quote, letter) {
            (None, _) if [";", "&&", "||"].iter().any(|end| line[at..].starts_with(end)) => break,
            (None, '|') => {
                texts.push(String::new());
                continue;
            }
            (None, '\'' | '"') => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            _ => {}
        }
        texts.last_mut()?.push(letter);
    }
    texts.iter().map(|text| shlex::split(text)).collect()
}

fn command(line: &str) -> Result<String, String> {
    let stages = stages(line).ok_or("has an open quote")?;
    if !stages[0].iter().any(|word| word.trim_start_matches('<') == "%s") {
        return Err("does not start from the file itself".to_owned());
    }
    let mut pipeline = Vec::new();
    for (program, words) in stages.iter().map_while(|stage| stage.split_first()) {
        match compiler(program) {
            Some(name) => {
                let mut stage = vec![installed(program)];
                stage.extend(arguments(words)?);
                stage.extend((name == "opt").then(|| "-S".to_owned()));
                pipeline.push(shlex::try_join(stage.iter().map(String::as_str)).map_err(|_| "holds a null byte")?);
                if name == "llc" {
                    break;
                }
            }
            None if CONDUITS.contains(&program.as_str()) => {}
            None if pipeline.is_empty() => return Err(format!("starts with `{program}`")),
            None => break,
        }
    }
    if pipeline.is_empty() { Err("runs no compiler on the file".to_owned()) } else { Ok(pipeline.join(" | ")) }
}

/// Those that bear on the result.
fn arguments(words: &[String]) -> Result<Vec<String>, String> {
    let (mut kept, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let redirection = word.trim_start_matches(['1', '2', '&']);
        let flag = word.trim_start_matches('-');
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let is_output = word.starts_with('-') && name == "o";
        match () {
            _ if ["<", "%s", "<%s", "-"].contains(&word.as_str()) || OF_PRINTING.contains(&name) => {}
            _ if [">", ">>", ">&"].contains(&redirection) || is_output && value.is_empty() => drop(words.next()),
            _ if redirection.starts_with('>') || is_output => {}
            _ if STOPS_EARLY.contains(&name) || name == "filetype" && value != "asm" => {
                return Err(format!("prints no assembly, with `{word}`"));
            }
            _ if RUNS_CODE.contains(&name)
                || word.contains(['%', '/'])
                || word.contains("..")
                || word.starts_with('@') =>
            {
                return Err(format!("needs another file or program, in `{word}`"));
            }
            _ => kept.push(word.clone()),
        }
    }
    Ok(kept)
}

/// As on `PATH`, where Debian's has its release's number.
fn installed(program: &str) -> String {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let names = [program.to_owned(), format!("{program}{RELEASE_SUFFIX}")];
    let found = std::env::split_paths(&folders).find_map(|folder| names.iter().rfind(|it| folder.join(it).is_file()));
    found.unwrap_or(&names[0]).clone()
}
