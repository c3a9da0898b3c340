//! A `problem` behind the optimisation engines' trait.
//!
//! Its state variables become a [`Space`], and its clauses and moves become a kernel's entry points. Where the clauses
//! are built from sums over a few genes each, `sums` finds those, and `tally` keeps them up to date as a search moves.
//! Whatever is reported, `confirm` evaluates again by the rules as they were written.

mod confirm;
mod drift;
mod entries;
mod footprint;
mod reading;
mod scale;
mod scorer;
mod shortfall;
mod sums;
mod tally;

use std::sync::{Arc, OnceLock};

use crate::base::{Backend, Diagnostic, Fallible, Fault, Limits};
use crate::compile::kernel::{Compiler, Kernel, Subject};
use crate::engine::problems::{
    self as engine, Alleles, Gene, Landscape, Method, Neighbourhood, Outcome, Plan, Space, Standing, Variable,
};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{FunctionId, Model, Program, RuleName};
use crate::language::value::{Domain, ModelValue, Type, Value};
pub use confirm::value_of;
use reading::ProblemText;
use scale::{Exactly, InWords, Scale};
use scorer::{MoveList, Scorer};
use sums::Sums;

/// How many problems are kept ready, because scripts call `solve` in loops.
const KEPT_PROBLEMS: usize = 16;
/// A generous bound on what a search holds for each gene: a few states, and a few copies as values.
const BYTES_PER_GENE: usize = 128;

/// The problems last searched, the most recent last.
#[derive(Default)]
pub struct ProblemCache(Vec<Arc<CompiledProblem>>);

/// A problem with its arguments, ready to be searched from any start.
pub struct CompiledProblem {
    pub space: Space,
    pub is_minimising: bool,
    pub rules: Arc<Model>,
    /// With no state variable set.
    pub model: ModelValue,
    pub program: Arc<Program>,
    kernel: Arc<Kernel>,
    /// The moves without their guards, where their ranges are the same in every state. It is filled on first use.
    fixed_moves: Option<OnceLock<Arc<MoveList>>>,
    sums: OnceLock<Option<Sums>>,
    is_interpreted: bool,
}

/// A search, whose target is still a number.
#[derive(Clone, Debug)]
pub struct Request {
    pub plan: Plan<Value>,
    /// Whether to evaluate incrementally where that is possible. If it is not said, whichever is quicker.
    pub is_incremental: Option<bool>,
}

/// Runs `$work` with `$scale` as the type that scores this problem's objective.
macro_rules! with_scale {
    ($problem:expr, $scale:ident => $work:expr) => {
        match objective_type(&$problem.program, &$problem.rules) {
            Type::Exact => {
                let $scale = Exactly::new($problem.is_minimising);
                $work
            }
            other => {
                let $scale = InWords::new(other == Type::Float, $problem.is_minimising);
                $work
            }
        }
    };
}

/// The `maximize:` or `minimize:` clause.
fn objective(rules: &Model) -> FunctionId {
    let clause = rules.clause(RuleName::Maximize).or(rules.clause(RuleName::Minimize));
    clause.expect("the checker demands an objective").function
}

/// An objective that always fails has no type of its own, and counts as an Int.
pub fn objective_type(program: &Program, rules: &Model) -> Type {
    Some(program.function(objective(rules)).result.clone()).filter(Type::is_number).unwrap_or(Type::Int)
}

impl ProblemCache {
    pub fn compile(&mut self, compiler: &Compiler, model: &ModelValue) -> Fallible<Arc<CompiledProblem>> {
        let rules = compiler.program.model(model.ty.id);
        let is_same = |kept: &Arc<CompiledProblem>| {
            Arc::ptr_eq(&kept.rules, rules) && kept.model.arguments.values == model.arguments.values
        };
        let problem = match self.0.iter().rposition(is_same) {
            Some(place) => self.0.remove(place),
            None => Arc::new(CompiledProblem::new(compiler, model)?),
        };
        if self.0.len() == KEPT_PROBLEMS {
            self.0.remove(0);
        }
        self.0.push(problem.clone());
        Ok(problem)
    }
}

impl CompiledProblem {
    fn new(compiler: &Compiler, model: &ModelValue) -> Fallible<CompiledProblem> {
        let (program, limits) = (compiler.program.clone(), &compiler.limits);
        let rules = program.model(model.ty.id).clone();
        let model = model.with_state(vec![Value::Unit; rules.state.len()]);
        let space = space_of(&program, &model, limits)?;
        limits.reserve(space.genes(), BYTES_PER_GENE)?;
        let text = ProblemText { program: &program, rules: &rules, model: &model, space: &space, limits };
        let has_fixed_moves = entries::has_fixed_moves(text);
        let purpose = if has_fixed_moves { "problem with fixed moves" } else { "problem" };
        let kernel = compiler.build(purpose, Subject::Genes(&model), || entries::all(text, has_fixed_moves))?;
        Ok(CompiledProblem {
            is_minimising: rules.clause(RuleName::Minimize).is_some(),
            fixed_moves: has_fixed_moves.then(OnceLock::new),
            sums: OnceLock::new(),
            is_interpreted: compiler.backend == Backend::Interpreter || !cfg!(feature = "native"),
            space,
            rules,
            model,
            program,
            kernel,
        })
    }

    /// The model in the state that has these genes.
    pub fn decode(&self, genes: &[Gene]) -> ModelValue {
        self.kernel.decode_state(genes)
    }

    /// The genes of each of the model's state variables that is set.
    pub fn encode(&self, model: &ModelValue) -> Vec<Option<Vec<Gene>>> {
        let gene = |item: &Value| match item {
            Value::Float(real) => (real + 0.0).to_bits(),
            other => other.as_int() as Gene,
        };
        let genes = |value: &Value| match value {
            Value::Unit => None,
            Value::Int(_) => Some(vec![gene(value)]),
            list => Some(list.items().map(|item| gene(&item)).collect()),
        };
        model.state.iter().map(genes).collect()
    }

    /// What `show:` gives for a state, if the problem has that clause.
    pub fn show(&self, genes: &[Gene], limits: &Limits) -> Option<Fallible<String>> {
        self.rules.clause(RuleName::Show).map(|_| Interpreter::new(&self.program, limits).display(&self.decode(genes)))
    }

    /// A state's text in a report.
    pub fn state_text(&self, genes: &[Gene], limits: &Limits) -> Fallible<String> {
        let state = self.decode(genes);
        self.show(genes, limits).unwrap_or_else(|| Ok(state.state_text())).map_err(|fault| in_state(fault, &state))
    }

    pub fn has_goal(&self) -> bool {
        self.rules.clause(RuleName::Goal).is_some()
    }

    /// For each state of `to`, the name of the first of the problem's own moves that leads to it from `from`.
    pub fn moves_between(&self, from: &[Gene], to: &[&[Gene]], limits: &Limits) -> Fallible<Vec<Option<String>>> {
        with_scale!(self, scale => Scorer::new(self, scale, None, limits).moves_between(from, to))
    }

    /// Gets ready for these searches, and gives how many sums and terms they will evaluate incrementally, if any.
    pub fn prepare(&self, compiler: &Compiler, requests: &[Request]) -> Fallible<Option<(usize, usize)>> {
        if !requests.iter().any(Request::wants_sums) {
            return Ok(None);
        }
        if self.sums.get().is_none() {
            let CompiledProblem { program, rules, model, space, .. } = self;
            let found = Sums::find(ProblemText { program, rules, model, space, limits: &compiler.limits }, compiler)?;
            self.sums.get_or_init(|| found);
        }
        Ok(requests.iter().find_map(|request| self.sums_for(request)).map(|sums| (sums.sums.len(), sums.terms)))
    }

    fn sums_for(&self, request: &Request) -> Option<&Sums> {
        let sums = self.sums.get()?.as_ref().filter(|_| request.wants_sums())?;
        let is_linked = |variable: &Variable| matches!(variable.alleles, Alleles::Permutation | Alleles::Subset { .. });
        let edits_one_gene = !matches!(request.plan.method, Method::Exhaustive)
            && self.rules.moves.is_empty()
            && !self.space.variables().iter().any(is_linked);
        let is_quicker = self.is_interpreted || sums.is_quicker(if edits_one_gene { 1 } else { 3 });
        request.is_incremental.unwrap_or(is_quicker).then_some(sums)
    }

    pub fn search(&self, request: &Request, threads: usize, limits: &Limits) -> Fallible<Outcome> {
        with_scale!(self, scale => {
            let scorer = || Scorer::new(self, scale, self.sums_for(request), limits);
            engine::search(&self.space, &scorer, &request.scaled(scale), threads, limits)
        })
    }

    /// As [`engine::race`].
    pub fn race(
        &self,
        requests: &[Request],
        runs: u64,
        threads: usize,
        limits: &Limits,
    ) -> (Vec<Standing>, Option<Fault>) {
        with_scale!(self, scale => {
            let scorer = |entrant: usize| Scorer::new(self, scale, self.sums_for(&requests[entrant]), limits);
            let plans: Vec<_> = requests.iter().map(|request| request.scaled(scale)).collect();
            let confirm = |outcome: &Outcome| self.confirm_outcome(outcome, limits).map(drop);
            engine::race(&self.space, &scorer, &confirm, &plans, runs, threads, limits)
        })
    }

    pub fn neighbourhood(&self, genes: &[Gene], limits: &Limits) -> Fallible<Neighbourhood> {
        with_scale!(self, scale => {
            engine::neighbourhood(&self.space, &mut Scorer::new(self, scale, None, limits), genes, limits)
        })
    }

    pub fn landscape(&self, states: u32, limits: &Limits) -> Fallible<Landscape> {
        with_scale!(self, scale => {
            engine::landscape(&self.space, &mut Scorer::new(self, scale, None, limits), states, limits)
        })
    }
}

impl std::fmt::Debug for CompiledProblem {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.model.title())
    }
}

impl Request {
    fn wants_sums(&self) -> bool {
        self.is_incremental != Some(false) && self.plan.method.traits().makes_edits
    }

    fn scaled<S: Scale>(&self, scale: S) -> Plan<S::Score> {
        let Plan { method, budget, target, time, seed, start, recording } = self.plan.clone();
        Plan { method, budget, target: target.map(|target| scale.threshold(&target)), time, seed, start, recording }
    }
}

fn in_state(fault: Fault, state: &ModelValue) -> Fault {
    if fault.is_stop() { fault } else { fault.note(format!("in the state {state}")) }
}

fn space_of(program: &Program, model: &ModelValue, limits: &Limits) -> Fallible<Space> {
    let mut variables = Vec::new();
    for variable in &program.model(model.ty.id).state {
        let domain = variable.domain.expect("a problem's variables have domains");
        let name = &variable.name;
        variables.push(match Interpreter::new(program, limits).call(domain, Vec::new(), Some(model))? {
            Value::Domain(domain) => {
                let alleles = match *domain {
                    Domain::Bits { .. } => Alleles::Ints { low: 0, high: 1 },
                    Domain::Ints { low, high, .. } => Alleles::Ints { low, high },
                    Domain::Permutations { .. } => Alleles::Permutation,
                    Domain::Subsets { universe, .. } => Alleles::Subset { universe },
                    Domain::Reals { low, high, .. } => Alleles::Reals { low, high },
                };
                (alleles, domain.length())
            }
            Value::Range(range) if range.is_empty() => {
                return Err(Diagnostic::runtime(format!("the range of `{name}` is empty")).at(variable.span));
            }
            Value::Range(range) => (Alleles::Ints { low: *range.start(), high: *range.end() }, 1),
            _ => {
                return Err(Diagnostic::runtime(format!("the domain of `{name}` cannot be searched"))
                    .at(variable.span)
                    .help(
                        "use a range, `bits`, `ints`, `permutations`, `subsets` or `reals`; \
                         to choose from a list, let the state be an index into it",
                    ));
            }
        });
    }
    Ok(Space::new(variables))
}
