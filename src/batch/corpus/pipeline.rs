//! Takes an `opt` command apart into one command for each pass of its pipeline.

use std::io::{Error, Result};

/// These only steer the pass manager.
const IDLE: [&str; 4] = ["require", "invalidate", "verify", "print"];
const SHELL_OPERATORS: [char; 6] = ['|', '&', ';', '$', '`', '\n'];

/// One pass, inside the adaptors that it needs.
#[derive(Debug, PartialEq)]
pub struct Step {
    pub name: String,
    pub pipeline: String,
    /// It runs on a module or a part of the call graph, so one function may be right only because of another.
    pub is_interprocedural: bool,
}

/// The words of a command, without those that choose its passes.
pub struct Driver(Vec<String>);

impl Driver {
    pub fn of(command: &str) -> Result<Driver> {
        let is_plain = !command.split(['\'', '"']).step_by(2).any(|unquoted| unquoted.contains(SHELL_OPERATORS));
        let words = shlex::split(command).filter(|_| is_plain);
        let mut words = words.ok_or_else(|| Error::other("`--each-pass` needs one plain `opt` command"))?.into_iter();
        let mut kept = Vec::new();
        while let Some(word) = words.next() {
            match word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) {
                Some("passes" | "p") => drop(words.next()),
                Some("O0" | "O1" | "O2" | "O3" | "Os" | "Oz") => {}
                Some(flag) if flag.starts_with("passes=") || flag.starts_with("p=") => {}
                _ => kept.push(word),
            }
        }
        Ok(Driver(kept))
    }

    pub fn command(&self, step: &Step) -> Result<String> {
        let passes = format!("-passes={}", step.pipeline);
        shlex::try_join(self.0.iter().chain([&passes]).map(String::as_str)).map_err(Error::other)
    }
}

/// It prints the pipeline of `command`, with `default<O2>` and its like written out.
pub fn listing_command(command: &str) -> String {
    format!("{command} -print-pipeline-passes -disable-output")
}

pub fn steps(pipeline: &str) -> Vec<Step> {
    let (mut steps, mut adaptors, mut word, mut depth) = (Vec::new(), Vec::<String>::new(), String::new(), 0);
    for character in pipeline.trim().chars().chain([',']) {
        depth += i32::from(character == '<') - i32::from(character == '>');
        match character {
            '(' if depth == 0 => adaptors.push(std::mem::take(&mut word)),
            ',' | ')' if depth == 0 => {
                steps.extend(step(&std::mem::take(&mut word), &adaptors));
                adaptors.truncate(adaptors.len().saturating_sub(usize::from(character == ')')));
            }
            _ => word.push(character),
        }
    }
    steps
}

fn without_parameters(pass: &str) -> &str {
    pass.split('<').next().unwrap_or(pass)
}

fn step(pass: &str, adaptors: &[String]) -> Option<Step> {
    let name = Some(without_parameters(pass)).filter(|name| !name.is_empty() && !IDLE.contains(name))?;
    let adaptors = Vec::from_iter(adaptors.iter().map(|adaptor| without_parameters(adaptor)));
    // A function's pass needs no call graph, and an adaptor that repeats or skips passes means nothing to one alone.
    let first = adaptors.iter().position(|adaptor| *adaptor == "function");
    let needed =
        adaptors[first.unwrap_or(0)..].iter().filter(|it| ["cgscc", "function", "loop", "loop-mssa"].contains(it));
    let pipeline = needed.rev().fold(pass.to_owned(), |inner, adaptor| format!("{adaptor}({inner})"));
    Some(Step { name: name.to_owned(), pipeline, is_interprocedural: first.is_none() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pass_keeps_its_parameters_and_the_adaptors_that_it_needs() {
        let text = "ipsccp,require<globals-aa>,cgscc(devirt<4>(inline,function<eager-inv;no-rerun>(sroa<modify-cfg>,\
                    loop-mssa(licm<no-allowspeculation>)))),function(instcombine<max-iterations=1;no-verify-fixpoint>)\n";
        let found = Vec::from_iter(steps(text).into_iter().map(|it| (it.pipeline, it.is_interprocedural)));
        let expected = [
            ("ipsccp", true),
            ("cgscc(inline)", true),
            ("function(sroa<modify-cfg>)", false),
            ("function(loop-mssa(licm<no-allowspeculation>))", false),
            ("function(instcombine<max-iterations=1;no-verify-fixpoint>)", false),
        ];
        assert_eq!(found, expected.map(|(pipeline, is_interprocedural)| (pipeline.to_owned(), is_interprocedural)));
    }

    #[test]
    fn only_the_choice_of_passes_is_taken_from_a_command() {
        let step = &steps("function(gvn)")[0];
        for command in ["opt -S -O2", "opt --passes 'default<O2>' -S", "opt -S -passes='sroa<a;b>'", "opt -p=gvn -S"] {
            assert_eq!(Driver::of(command).unwrap().command(step).unwrap(), "opt -S '-passes=function(gvn)'");
        }
        assert!(Driver::of("opt -S -O2 | llvm-dis").is_err());
    }
}
