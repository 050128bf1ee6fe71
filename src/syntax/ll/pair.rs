//! Prints a rewrite at fixed types as an `@src`/`@tgt` pair that LLVM and Alive2 read.

use super::print::{Operand, Printed, Printer, join, literal};
use crate::ir::{Exit, Flags, InputKind, Rewrite, Side, Type};

/// A precondition becomes an assumption of the source, and a symbolic constant a `noundef` parameter.
pub fn print(rewrite: &Rewrite) -> Printed<String> {
    let mut printer = Printer::new(rewrite.big_endian);
    printer.keeps_poison = true;
    if rewrite.big_endian {
        printer.text.push_str("target datalayout = \"E\"\n\n");
    }
    printer.function(rewrite, Side::Source)?;
    printer.text.push('\n');
    printer.function(rewrite, Side::Target)?;
    let declarations: String =
        printer.declarations.values().map(|declaration| format!("\ndeclare {declaration}")).collect();
    Ok(format!("{}{declarations}", printer.text).trim_end().to_owned() + "\n")
}

impl Printer {
    fn function(&mut self, rewrite: &Rewrite, side: Side) -> Printed<()> {
        let body = rewrite.body(side);
        self.names = (0..body.blocks.len()).map(|block| format!("b{block}")).collect();
        let inputs: Vec<Operand> = rewrite
            .inputs
            .iter()
            .map(|input| Operand { ty: input.ty.clone(), text: self.register(Some(&input.name)) })
            .collect();
        let parameters = inputs.iter().zip(&rewrite.inputs).map(|(operand, input)| {
            format!("{} {}{}", operand.ty, if input.kind == InputKind::Value { "" } else { "noundef " }, operand.text)
        });
        let result = result_type(rewrite);
        self.line(format_args!(
            "define {result} @{}({}) {{",
            if side == Side::Source { "src" } else { "tgt" },
            join(parameters)
        ));

        let mut values: Vec<Operand> = Vec::new();
        for (number, block) in body.blocks.iter().enumerate() {
            if body.blocks.len() > 1 {
                self.line(format_args!("b{number}:"));
            }
            for node in &body.nodes[block.nodes.clone()] {
                let args: Vec<Operand> = node.args.iter().map(|arg| values[arg.0].clone()).collect();
                let is_named = node.name.is_some()
                    && !node.args.is_empty()
                    && node.op.nested().is_none()
                    && !node.flags.contains(Flags::TOTAL);
                let name = is_named.then(|| self.register(node.name.as_deref()));
                values.push(self.node(node, &args, &inputs, name)?);
            }
            if let Some(precondition) = rewrite.precondition.filter(|_| side == Side::Source) {
                self.call("llvm.assume", Flags::empty(), &Type::Void, &[values[precondition.0].clone()], "");
            }
            match &block.exit {
                Exit::Return(results) if results.is_empty() => self.line(format_args!("  ret void")),
                Exit::Return(results) => {
                    let returned =
                        self.bundle(&result, &results.iter().map(|value| values[value.0].clone()).collect::<Vec<_>>());
                    self.line(format_args!("  ret {returned}"));
                }
                Exit::Jump(next) => self.line(format_args!("  br label %b{}", next.0)),
                Exit::Switch { on, cases, default } => {
                    let cases: String = cases
                        .iter()
                        .map(|(value, next)| format!(" {}, label %b{}", literal(value, &values[on.0].ty), next.0))
                        .collect();
                    self.line(format_args!("  switch {}, label %b{} [{cases} ]", values[on.0], default.0));
                }
                Exit::Unreachable => self.line(format_args!("  unreachable")),
            }
        }
        self.line(format_args!("}}"));
        Ok(())
    }
}

fn result_type(rewrite: &Rewrite) -> Type {
    let returned = [&rewrite.source, &rewrite.target].into_iter().find_map(|body| {
        body.blocks.iter().find_map(|block| match &block.exit {
            Exit::Return(values) => Some(values.iter().map(|&value| body[value].ty.clone()).collect::<Vec<_>>()),
            _ => None,
        })
    });
    match returned.unwrap_or_default().as_slice() {
        [] => Type::Void,
        [only] => only.clone(),
        several => Type::Struct(several.to_vec()),
    }
}
