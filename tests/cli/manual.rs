//! The manual's examples, run as they are written.

use super::*;

fn pages() -> Vec<String> {
    let docs =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap().map(|file| file.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .map(|path| std::fs::read_to_string(path).unwrap());
    pages.chain([include_str!("../../README.md").to_owned()]).collect()
}

fn blocks<'p>(page: &'p str, language: &'p str) -> impl Iterator<Item = &'p str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn each_rule_in_the_manual_has_the_verdict_that_it_expects() {
    let (folder, pages) = (Folder::with(&[]), pages());
    let rules: Vec<&str> = pages.iter().flat_map(|page| blocks(page, "opt")).collect();
    rules.iter().enumerate().for_each(|(number, rule)| folder.write(&format!("in/{number}.opt"), rule));
    let run = folder.run("corpus in");
    assert!(rules.len() >= 10 && run.status == 0, "{}", run.out);
}

/// `$ cat FILE` makes a file. Any other command must print the lines that follow it; `…` stands for any text.
#[test]
fn each_transcript_is_what_the_commands_print() {
    let mut count = 0;
    for page in pages() {
        let folder = Folder::with(&[]);
        for step in blocks(&page, "console").flat_map(|block| block[2..].split("\n$ ")) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let Some(line) = command.strip_prefix("foldproof ") else {
                folder.write(command.strip_prefix("cat ").unwrap(), shown);
                continue;
            };
            let run = folder.run(line);
            let pattern = regex_lite::escape(shown.trim()).replace('…', "(?s:.*)");
            let printed = run.out + &run.err;
            assert!(
                regex_lite::Regex::new(&format!("^{pattern}$")).unwrap().is_match(printed.trim()),
                "{command}\n{printed}"
            );
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn list_shows_every_rule_with_its_coverage() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("list --format markdown").out, include_str!("../../docs/library.md"));
    let [recorded, proved] = ["", "--prove"].map(|flag| folder.run(&format!("list --filter ^expand/add {flag}")).out);
    assert!(recorded == proved && recorded.contains("every N"), "{recorded}{proved}");
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let folder = Folder::with(&[]);
    assert!(folder.run("completions bash").out.contains("--write-baseline"));
    assert_eq!(folder.run("man pages").status, 0);
    assert!(
        folder.read("pages/foldproof.1").contains("gate") && folder.read("pages/foldproof-gate.1").contains("since")
    );
}
