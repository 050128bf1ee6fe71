//! Prints whole functions at fixed types. A rewrite becomes an `@src`/`@tgt` pair that LLVM and Alive2 read.

use super::interface::{Interface, Passed};
use super::print::{Operand, Printed, Printer, join, literal};
use crate::ir::{Body, Exit, Flags, InputKind, Node, Op, Rewrite, Side, Type, Value};

/// A precondition becomes an assumption of the source, and a symbolic constant a `noundef` parameter.
pub fn print(rewrite: &Rewrite) -> Printed<String> {
    let is_described = |node: &Node| matches!(&node.op, Op::Call(it) if it.partly_known || it.is_limited);
    if rewrite.memory.as_ref().is_some_and(|memory| !memory.promises_nothing() || rewrite.contains(&is_described)) {
        return Err("a function's globals and promises about memory cannot be printed".to_owned());
    }
    let mut printer = Printer::new(rewrite.big_endian);
    printer.keeps_poison = true;
    if rewrite.big_endian {
        printer.text.push_str("target datalayout = \"E\"\n\n");
    }
    printer.function(rewrite, Side::Source)?;
    printer.text.push('\n');
    printer.function(rewrite, Side::Target)?;
    Ok(printer.module())
}

impl Printer {
    /// The functions so far, and what they call.
    pub fn module(&self) -> String {
        let declarations: String =
            self.declarations.values().map(|declaration| format!("\ndeclare {declaration}")).collect();
        format!("{}\n{declarations}", self.text.trim_end()).trim_end().to_owned() + "\n"
    }

    pub fn definition(&mut self, name: &str, interface: &Interface, body: &Body) -> Printed<()> {
        self.names = (0..body.blocks.len()).map(|block| format!("b{block}")).collect();
        let operand = |it: &Passed| Operand { ty: it.ty.clone(), text: self.register(Some(&it.name)) };
        let inputs = Vec::from_iter(interface.parameters.iter().map(operand));
        let extension = |it: &Passed| it.extension.map_or(String::new(), |extension| format!("{} ", extension.word()));
        let parameters = interface.parameters.iter().zip(&inputs).map(|(it, operand)| {
            format!("{} {}{}{}", it.ty, if it.is_noundef { "noundef " } else { "" }, extension(it), operand.text)
        });
        let (result, attributes) =
            (&interface.result, String::from_iter(interface.attributes.iter().map(|it| format!("{it} "))));
        self.line(format_args!(
            "define {}{} @{name}({}) {attributes}{{",
            extension(result),
            result.ty,
            join(parameters)
        ));
        self.blocks(body, &inputs, &result.ty, None).map(|()| self.text.push('\n'))
    }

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
        self.blocks(body, &inputs, &result, rewrite.precondition.filter(|_| side == Side::Source))
    }

    fn blocks(&mut self, body: &Body, inputs: &[Operand], result: &Type, precondition: Option<Value>) -> Printed<()> {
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
                values.push(self.node(node, &args, inputs, name)?);
            }
            if let Some(precondition) = precondition {
                self.call("llvm.assume", Flags::empty(), &Type::Void, &[values[precondition.0].clone()], "");
            }
            match &block.exit {
                Exit::Return(results) if results.is_empty() => self.line(format_args!("  ret void")),
                Exit::Return(results) => {
                    let returned =
                        self.bundle(result, &results.iter().map(|value| values[value.0].clone()).collect::<Vec<_>>());
                    self.line(format_args!("  ret {returned}"));
                }
                Exit::Jump(next) => self.line(format_args!("  br label %b{}", next.0)),
                Exit::Switch { on, cases, default } if values[on.0].ty == Type::int(1) && cases.len() == 1 => {
                    let [then, otherwise] =
                        if cases[0].0.bit(0) { [&cases[0].1, default] } else { [default, &cases[0].1] };
                    self.line(format_args!("  br {}, label %b{}, label %b{}", values[on.0], then.0, otherwise.0));
                }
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
