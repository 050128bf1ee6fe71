//! Takes each function of a module through the engine, and keeps the record that the user asked for.

use std::collections::BTreeMap;

use super::dag::Id;
use super::write::Edit;
use super::{Cycle, Engine, dot, read, validate, write};
use crate::ir::{Domain, Rewrite, Span};
use crate::syntax::ll::{Module, Outline, Role};
use crate::syntax::{Diagnostic, Parsed, Source};

const FOLDING: &str = "(constant folding)";

#[derive(Clone, Copy, Default)]
pub struct Requests {
    pub trace: bool,
    pub claims: bool,
    pub graphs: bool,
}

/// A place in the input.
pub struct Site {
    pub function: String,
    pub span: Span,
}

#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    pub functions: usize,
    /// Before and after.
    pub instructions: [usize; 2],
    pub firings: BTreeMap<String, usize>,
    /// Each firing's rule and type.
    pub trace: Vec<(Site, String, String)>,
    /// What the target lacks and no rule could remove.
    pub leftovers: Vec<(Site, String)>,
    /// Why rules that matched did not fire.
    pub unproved: Vec<String>,
    /// Each changed block's label, and the claim that it is right.
    pub claims: Vec<(Site, String, Rewrite)>,
    /// In Graphviz's language, before and after.
    pub graphs: [String; 2],
}

impl Engine<'_> {
    /// Leaves as they are the functions whose names are not wanted.
    pub fn rewrite(
        &mut self,
        file: &Source,
        is_wanted: impl Fn(&str) -> bool,
        requests: Requests,
    ) -> Parsed<Rewritten> {
        let module = Module::read(file);
        if let Some((_, fault)) = module.faults.first() {
            return Err(fault.clone());
        }
        if file.text.trim().is_empty() {
            return Err(Diagnostic::error(Span::default(), "this file is empty"));
        }
        if self.dag.big_endian != module.big_endian {
            (self.instances, self.definitions, self.dag) = Default::default();
            self.dag.big_endian = module.big_endian;
        }
        let mut run = Run { file, requests, done: Rewritten::default(), copied: 0, declarations: BTreeMap::new() };
        for name in module.definitions.keys().filter(|name| is_wanted(name)) {
            run.function(self, name, &mut Outline::of(&module, name, &mut Domain::default())?)?;
        }
        let Run { mut done, copied, mut declarations, .. } = run;
        done.text.push_str(&file.text[copied..]);
        declarations.retain(|name, _| !module.declares(name));
        done.text.extend(declarations.values().map(|declaration| format!("\ndeclare {declaration}\n")));
        done.graphs = done.graphs.map(|clusters| format!("digraph {{\n{clusters}}}\n"));
        done.unproved = std::mem::take(&mut self.unproved);
        Ok(done)
    }
}

struct Run<'r> {
    file: &'r Source,
    requests: Requests,
    done: Rewritten,
    /// How much of the input has gone to the output.
    copied: usize,
    declarations: BTreeMap<String, String>,
}

impl Run<'_> {
    fn function(&mut self, engine: &mut Engine, name: &str, outline: &mut Outline) -> Parsed<()> {
        let (text, key) = (&self.file.text, self.done.functions);
        engine.dag.clear();
        let reading = read::read(outline, &mut engine.dag)?;
        let site =
            |statement: u32| Site { function: name.to_owned(), span: outline.statements[statement as usize].span };
        let draw = |engine: &Engine, graph: &mut String| {
            graph.extend(self.requests.graphs.then(|| dot::function(&engine.dag, name, key, text, outline, &reading)));
        };
        let mut before = if self.requests.claims { engine.dag.copy_nodes() } else { Vec::new() };
        draw(engine, &mut self.done.graphs[0]);

        let endless = |engine: &Engine, Cycle { rules, place }: Cycle| {
            let names: indexmap::IndexSet<String> =
                rules.iter().map(|&rule| format!("`{}`", engine.rules[rule].name)).collect();
            let names = names.into_iter().collect::<Vec<_>>().join(", ");
            Diagnostic::error(site(place.statement).span, format!("these rules go on firing here without end: {names}"))
                .hint("one undoes another, or makes its own source; a `When:` can tell them apart")
        };
        engine.transform().map_err(|cycle| endless(engine, cycle))?;
        draw(engine, &mut self.done.graphs[1]);
        for id in if engine.target.is_some() { engine.leftovers() } else { Vec::new() } {
            self.done.leftovers.push((site(engine.dag[id].place.statement), engine.dag.describe(id)));
        }
        engine.spell().map_err(|cycle| endless(engine, cycle))?;

        for event in engine.events.drain(..) {
            let rule = event.rule.map_or(FOLDING, |rule| &engine.rules[rule].name);
            match self.done.firings.get_mut(rule) {
                Some(count) => *count += 1,
                None => drop(self.done.firings.insert(rule.to_owned(), 1)),
            }
            if self.requests.trace {
                self.done.trace.push((site(event.statement), rule.to_owned(), engine.dag.tables[event.ty].to_string()));
            }
        }
        for (block, claim) in
            validate::claims(&mut engine.dag, &mut before, |id: Id| text[reading.given[&id].range()].to_owned())
        {
            let label = outline.blocks[block as usize].0.start;
            self.done.claims.push((
                site(label as u32),
                outline.statements[label].name.as_deref().unwrap_or("").to_owned(),
                claim,
            ));
        }

        let written = write::write(text, outline, &reading, &engine.dag)?;
        let all = outline.statements.iter().filter(|statement| statement.role == Role::Instruction).count();
        let modelled = reading.lines.iter().filter(|line| line.node.is_some()).count();
        self.done.functions += 1;
        self.done.instructions[0] += all;
        self.done.instructions[1] += all - modelled + written.instructions;
        self.declarations.extend(written.declarations);
        self.apply(written.edits);
        Ok(())
    }

    fn apply(&mut self, edits: Vec<Edit>) {
        for (span, new) in edits {
            // A label that is put in may fall within the indentation of a line that is taken out.
            self.done.text.extend([&self.file.text[self.copied..span.start.max(self.copied)], &new]);
            self.copied = self.copied.max(span.end);
        }
    }
}
