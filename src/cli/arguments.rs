//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use regex_lite::Regex;

use crate::batch::Options;

/// Proves compiler rewrites at every width, or shows the smallest counterexample.
#[derive(Parser)]
#[command(
    name = "foldproof",
    after_help = "Exit status: 0 all proved; 1 something refuted; else 2 bad input or usage; else 3 something undecided, unsupported or vacuous."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Prove the rules in .opt files, and the @src/@tgt pairs in .ll files
    Verify(Verify),
    /// Check each function of one LLVM module against its namesake in another
    Validate(Validate),
    /// Run proved rules on an LLVM module: combine it and, for a target, legalise it
    Rewrite(Rewrite),
    /// Interpret a function, or both sides of a rule
    Run(Run),
    /// Write a rule at chosen types as LLVM IR, or its query as SMT-LIB
    Export(Export),
}

#[derive(Args)]
pub struct Verify {
    /// Files, folders, or - for standard input [default: the built-in library]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Lift each .ll pair, and its constants, from the width it is written at to all widths
    #[arg(long)]
    pub all_widths: bool,
    #[command(flatten)]
    pub checking: Checking,
}

#[derive(Args)]
pub struct Validate {
    #[arg(value_name = "BEFORE.ll")]
    pub before: PathBuf,
    #[arg(value_name = "AFTER.ll")]
    pub after: PathBuf,
    #[command(flatten)]
    pub checking: Checking,
}

#[derive(Args)]
pub struct Rewrite {
    /// A module, or - for standard input
    #[arg(value_name = "IN.ll")]
    pub input: PathBuf,
    /// Where to write the module [default: standard output]
    #[arg(long, short, value_name = "OUT.ll")]
    pub output: Option<PathBuf>,
    /// Prove these rules, a file or a folder, and combine with them in place of the library's
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,
    /// Combine with the library's rules too, after those of --rules
    #[arg(long, requires = "rules")]
    pub with_library: bool,
    /// Legalise for a built-in target, such as generic64 or generic32, or for a .toml file
    #[arg(long, value_name = "NAME")]
    pub target: Option<PathBuf>,
    /// Show which rule fired where
    #[arg(long)]
    pub trace: bool,
    /// Show how often each rule fired
    #[arg(long)]
    pub stats: bool,
    /// Prove each rewritten block against its original
    #[arg(long)]
    pub validate: bool,
    /// Draw the DAG as it was read, for Graphviz
    #[arg(long, value_name = "FILE.dot")]
    pub dot_before: Option<PathBuf>,
    /// Draw the DAG as the rules left it, for Graphviz
    #[arg(long, value_name = "FILE.dot")]
    pub dot_after: Option<PathBuf>,
    #[command(flatten)]
    pub checking: Checking,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Checking {
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// Rules or functions to check at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Time for each rule or function [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Memory for each solver process [default: 400]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(32..))]
    memory: Option<u64>,
    /// Check only the rules or functions whose names match
    #[arg(long, value_name = "REGEX")]
    pub filter: Option<Regex>,
    /// Assume that no input is undef
    #[arg(long)]
    no_undef: bool,
    /// Use Z3 alone, at each width: the baseline of the benchmark
    #[arg(long, hide = true)]
    only_z3: bool,
}

impl Checking {
    pub fn options(&self) -> Options {
        let usual = Options::default();
        Options {
            timeout: self.timeout.unwrap_or(usual.timeout),
            undef: !self.no_undef,
            jobs: self.jobs.map_or(usual.jobs, usize::from),
            memory_mb: self.memory.unwrap_or(usual.memory_mb),
            only_z3: self.only_z3,
            ..usual
        }
    }
}

/// Picks one case of a rule.
#[derive(Args)]
pub struct Instance {
    /// Fix a width, a lane count or a set's member, as in N=32 or op=add
    #[arg(long, value_name = "NAME=VALUE", value_parser = binding, value_delimiter = ',')]
    pub at: Vec<(String, String)>,
    /// Lift a .ll pair to all widths first, as `verify --all-widths` does
    #[arg(long)]
    pub all_widths: bool,
}

#[derive(Args)]
pub struct Run {
    /// A .ll or .opt file, or - for standard input
    pub file: PathBuf,
    /// A function's name, a rule's name, or :LINE for the rule that starts there
    #[arg(value_name = "FUNCTION")]
    pub name: String,
    /// A number, true, false, nan, inf, undef or poison; lanes are joined by commas
    #[arg(value_name = "ARG", allow_hyphen_values = true)]
    pub args: Vec<String>,
    #[command(flatten)]
    pub instance: Instance,
    /// What undef, freeze, NaNs and callees yield, in the order asked [default: 0, and calls return]
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    pub choose: Vec<String>,
    /// The same for a rule's target
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    pub choose_target: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    /// An @src/@tgt pair, for LLVM or Alive2
    Ll,
    /// SMT-LIB, in which `unsat` means that the rule is right
    #[value(alias = "smt", alias = "smtlib")]
    Smt2,
}

#[derive(Args)]
pub struct Export {
    /// A .opt or .ll file, or - for standard input
    pub path: PathBuf,
    #[arg(long, value_enum, default_value = "ll")]
    pub format: ExportFormat,
    /// Pick the rule or function by its name
    #[arg(long, value_name = "REGEX")]
    pub filter: Option<Regex>,
    #[command(flatten)]
    pub instance: Instance,
    /// Assume that no input is undef
    #[arg(long)]
    pub no_undef: bool,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 1e7);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "expected a number of seconds above 0, and at most 10000000".to_owned())
}

fn binding(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        .ok_or_else(|| "expected NAME=VALUE".to_owned())
}
