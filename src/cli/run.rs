//! `run`.

use std::io::Write;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::arguments::Run;
use super::failure::Failure;
use super::select;
use crate::eval::{Datum, Ending, Freedom, Machine};
use crate::ir::{ChoiceId, Rewrite, Scalar, Side, Size, word};
use crate::report::value;
use crate::syntax::{self, Source, argument};

/// The status of a run that has undefined behaviour, or that could not be followed to its end.
const UNDEFINED: u8 = 1;
const UNFINISHED: u8 = 3;

pub fn run(arguments: Run) -> Result<u8, Failure> {
    let (file, name) = (select::load(&arguments.file)?, arguments.name.strip_prefix('@').unwrap_or(&arguments.name));
    let is_function = file.is_llvm() && !arguments.instance.all_widths;
    let rewrite = if is_function {
        select::fixed(
            &syntax::ll::function(&file, name).map_err(|fault| select::failure(&file, fault))?,
            &arguments.instance,
        )?
    } else {
        let entries = syntax::entries(&file);
        let is_at_line = |entry: &syntax::Entry| name.strip_prefix(':') == Some(&entry.line().to_string());
        let is_by_line = entries.iter().any(is_at_line);
        let is_named = |entry: &syntax::Entry| match is_by_line {
            true => is_at_line(entry),
            false => [name, &arguments.name].contains(&entry.name.as_str()),
        };
        select::instance(select::only(&entries, is_named, "give a name, or `:LINE`")?, &arguments.instance)?
    };

    if arguments.args.len() != rewrite.inputs.len() {
        let wanted: Vec<String> = rewrite.inputs.iter().map(|input| format!("{} {}", input.ty, input.name)).collect();
        return Err(Failure::Usage(format!(
            "`{name}` takes {} argument(s) ({}), not {}",
            wanted.len(),
            wanted.join(", "),
            arguments.args.len()
        )));
    }
    let inputs = rewrite.inputs.iter().zip(&arguments.args).map(|(input, text)| {
        argument::value(text, &input.ty).map_err(|cause| {
            Failure::Usage(format!("`{text}` is not a value for `{} {}`: {cause}", input.ty, input.name))
        })
    });
    let inputs: Vec<Vec<Datum>> =
        inputs.map(|lanes| Ok(lanes?.into_iter().map(datum).collect())).collect::<Result<_, Failure>>()?;

    let runner = Runner { file: &file, rewrite: &rewrite, inputs: &inputs };
    if is_function {
        return runner.side(Side::Source, &arguments.choose, "");
    }
    Ok(runner.side(Side::Source, &arguments.choose, "source: ")?.max(runner.side(
        Side::Target,
        &arguments.choose_target,
        "target: ",
    )?))
}

fn datum(lane: argument::Lane) -> Datum {
    match lane {
        argument::Lane::OneOf(values) => Datum::one_of(values),
        argument::Lane::Undef => Datum::Undef,
        argument::Lane::Poison => Datum::Poison,
    }
}

struct Runner<'r> {
    file: &'r Source,
    rewrite: &'r Rewrite,
    inputs: &'r [Vec<Datum>],
}

impl Runner<'_> {
    fn side(&self, side: Side, choices: &[String], label: &str) -> Result<u8, Failure> {
        let widest = Scalar::Int(Size::of(crate::ir::limits::WIDTH));
        let choices = choices.iter().map(|text| {
            argument::bits(text, &widest).map_err(|cause| Failure::Usage(format!("`{text}` is not a choice: {cause}")))
        });
        let (choices, mut made) = (choices.collect::<Result<Vec<BigUint>, _>>()?, FxHashMap::default());
        let mut chooser = |site: ChoiceId, freedom: Freedom, width: u32| {
            let next = choices
                .get(made.len())
                .map_or((freedom == Freedom::Returns).into(), |choice| word::truncate(choice.clone(), width));
            made.entry(site).or_insert(next).clone()
        };
        let (body, out) = (self.rewrite.body(side), &mut std::io::stdout().lock());
        let mut machine = Machine::new(body, self.inputs, self.rewrite.big_endian, &mut chooser);
        let outcome = machine.run();
        if self
            .rewrite
            .precondition
            .is_some_and(|precondition| side == Side::Source && !machine.satisfies(precondition))
        {
            writeln!(out, "the precondition does not hold")?;
        }
        for call in &outcome.calls {
            let args = call
                .args
                .iter()
                .zip(&call.types)
                .map(|(lanes, ty)| format!("{ty} {}", value::whole(&value::data(lanes), ty, None)));
            writeln!(out, "{label}call @{}({})", call.callee, args.collect::<Vec<_>>().join(", "))?;
        }
        match outcome.ending {
            Ending::Returned(values) if values.is_empty() => writeln!(out, "{label}void")?,
            Ending::Returned(values) => {
                for ((lanes, &result), name) in
                    values.iter().zip(body.blocks[machine.block.0].exit.operands()).zip(&self.rewrite.results)
                {
                    let (ty, name) =
                        (&body[result].ty, if name.starts_with('%') { format!("{name} = ") } else { String::new() });
                    writeln!(out, "{label}{name}{ty} {}", value::whole(&value::data(lanes), ty, None))?;
                }
            }
            Ending::Stopped => writeln!(out, "{label}the call does not return")?,
            Ending::Undefined(fault) => {
                writeln!(
                    out,
                    "{label}undefined behaviour at {}:{}: {}",
                    self.file.path,
                    self.file.position(fault.span.start).0,
                    fault.cause
                )?;
                return Ok(UNDEFINED);
            }
            Ending::Exhausted => {
                writeln!(out, "{label}undef is read along too many paths to follow")?;
                return Ok(UNFINISHED);
            }
        }
        Ok(0)
    }
}
