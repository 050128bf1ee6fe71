//! A model of an obligation, as the inputs and choices that the interpreter asks for.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::world;
use crate::encode::{Given, Obligation, Question};
use crate::eval::{self, Datum, World};
use crate::ir::{ChoiceId, Scalar, Side};
use crate::prove::reduce::choices::Witness;
use crate::term::{Assignment, Program, Term};

/// By site and width. Any other choice is zero.
pub type Table = FxHashMap<(ChoiceId, u32), BigUint>;

pub struct Scene {
    pub inputs: Vec<Vec<Datum>>,
    pub answers: Vec<(Datum, Scalar)>,
    /// What the callees do.
    pub callees: Table,
    pub world: World,
    /// That, and what the target chooses.
    pub first_use: Table,
    pub second_use: Option<Table>,
}

impl Scene {
    pub fn of(obligation: &Obligation, witness: &Witness) -> Scene {
        let mut values = Values::new(obligation, &witness.model);
        let inputs = obligation.inputs.iter().map(|lanes| lanes.iter().map(|lane| values.datum(lane)).collect());
        let answers = obligation.answers.iter().map(|answer| (values.datum(&answer.given), answer.scalar.clone()));
        let (inputs, answers): (_, Vec<_>) = (inputs.collect(), answers.collect());
        let mut callees: Table = obligation.returns.iter().map(|&(site, var)| values.entry(site, var)).collect();
        for (answer, (datum, scalar)) in obligation.answers.iter().zip(&answers) {
            let site = answer.question.as_ref().map_or(answer.site, |question| values.site_of(question));
            callees.extend(eval::answers_for(site, datum, scalar));
        }
        let world = world::world_of(&obligation.world, &obligation.terms, &values.program);
        let first_use = values.with_targets_choices(&callees);

        let second_use = (!witness.second_use.is_empty()).then(|| {
            let var = |term: Term| obligation.terms.as_var(term).expect("a choice is a variable");
            let mut model = witness.model.clone();
            for &(first, second) in &witness.second_use {
                model.insert(var(first), witness.model.get(&var(second)).cloned().unwrap_or_default());
            }
            values.program.run_on(&model);
            values.with_targets_choices(&callees)
        });
        Scene { inputs, answers, callees, world, first_use, second_use }
    }
}

struct Values<'o> {
    obligation: &'o Obligation,
    program: Program,
}

impl<'o> Values<'o> {
    fn new(obligation: &'o Obligation, model: &Assignment) -> Values<'o> {
        let givens = obligation.inputs.iter().flatten().chain(obligation.answers.iter().map(|answer| &answer.given));
        let mut roots: Vec<Term> = givens.flat_map(Given::terms).collect();
        roots.extend(obligation.listed_reads.iter().flat_map(|read| read.given.terms().chain([read.bits])));
        roots.extend(obligation.returns.iter().chain(&obligation.aliases).map(|(_, var)| var));
        roots.extend(obligation.choices_of(Side::Target).map(|choice| choice.var));
        let questions = obligation.answers.iter().filter_map(|answer| answer.question.as_ref());
        roots.extend(questions.flat_map(|question| &question.args).flat_map(|(lane, _)| [lane.bits, lane.poison]));
        roots.extend(world::terms_of(&obligation.world));
        let mut program = Program::new(&obligation.terms, &roots);
        program.run_on(model);
        Values { obligation, program }
    }

    fn entry(&self, site: ChoiceId, var: Term) -> ((ChoiceId, u32), BigUint) {
        ((site, self.obligation.terms.bits(var)), self.program.value(var).clone())
    }

    fn site_of(&self, question: &Question) -> ChoiceId {
        let lanes = question
            .args
            .iter()
            .map(|(lane, scalar)| ((!self.program.holds(lane.poison)).then(|| self.program.value(lane.bits)), scalar));
        eval::site_of_query(&question.callee, lanes).lane(question.lane)
    }

    fn datum(&self, given: &Given) -> Datum {
        let value = |term: Term| self.program.value(term).clone();
        match given.others {
            _ if self.program.holds(given.poison) => Datum::Poison,
            _ if !self.program.holds(given.undef) => Datum::Bits(value(given.bits)),
            Some([second, third]) => Datum::one_of([given.bits, second, third].map(value).into()),
            None => Datum::Undef,
        }
    }

    fn with_targets_choices(&self, callees: &Table) -> Table {
        let (obligation, mut table) = (self.obligation, callees.clone());
        let chosen = obligation.choices_of(Side::Target).map(|choice| (choice.site, choice.var));
        table.extend(obligation.aliases.iter().copied().chain(chosen).map(|(site, var)| self.entry(site, var)));
        for read in &obligation.listed_reads {
            if let Datum::OneOf(values) = self.datum(&read.given) {
                let index = values.iter().position(|value| value == self.program.value(read.bits)).unwrap_or(0);
                table.insert((read.site, eval::index_width(values.len())), index.into());
            }
        }
        table
    }
}
